"""Programs that are not Python's to install: from PATH, or else once from conda-forge into the user's cache."""

import asyncio
import shutil
from pathlib import Path
from tempfile import mkdtemp

import platformdirs
import structlog
lazy import rattler

from crossdock.errors import CrossdockError

log = structlog.get_logger()

TEMPORAL = ("temporal", "temporalio-cli>=1.7,<2")


async def find_or_install(program: str, package: str, *, shared: bool = False) -> Path:
    found = shutil.which(program)
    return Path(found) if found else await install(program, package, shared=shared)


async def install(program: str, package: str, *, shared: bool = False) -> Path:
    """`shared` is for a program that another user must run, and uses the machine's cache."""
    cache = (platformdirs.site_cache_path if shared else platformdirs.user_cache_path)("crossdock", ensure_exists=True)
    link = cache / program
    if not link.exists():
        log.info("installing from conda-forge, this once", package=package, into=str(cache))
        prefix = Path(mkdtemp(prefix=f"{program}-", dir=cache))
        await asyncio.to_thread(prefix.chmod, 0o755)
        try:
            await _fetch(package, prefix, cache)
        except Exception as error:  # rattler's errors share no base class
            shutil.rmtree(prefix)
            raise CrossdockError(f"`{program}` is not on PATH, and installing {package} failed: {error}") from None
        # The link comes last, so that an install which was interrupted is never used.
        (prefix / "link").symlink_to(prefix / "bin" / program)
        (prefix / "link").replace(link)
    return link.resolve()


async def _fetch(package: str, prefix: Path, cache: Path) -> None:
    gateway = rattler.Gateway(cache_dir=cache / "index")
    records = await rattler.solve(
        ["conda-forge"], [package], gateway=gateway, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)
