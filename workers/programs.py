"""Programs that are not Python's to install: from PATH, or else once from conda-forge into the user's cache."""

import asyncio
import re
import shutil
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

import platformdirs
import structlog
lazy import rattler

from crossdock.errors import CrossdockError

log = structlog.get_logger()

type Check = Callable[[Path], bool]

OLDEST_SERVER, TOO_NEW = (1, 31), (2, 0)


def _has_a_suitable_server(program: Path) -> bool:
    """By the server inside it, since conda-forge's build gives the command's own version as 0.0.0."""
    with suppress(OSError, subprocess.SubprocessError):
        said = subprocess.run([program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=30).stdout
        if found := re.search(rb"\(server (\d+)\.(\d+)", said, re.IGNORECASE):
            return OLDEST_SERVER <= (int(found[1]), int(found[2])) < TOO_NEW
    return False


TEMPORAL = ("temporal", "temporalio-cli>=1.7,<2", _has_a_suitable_server)


async def find_or_install(program: str, package: str, suits: Check = Path.exists, *, shared: bool = False) -> Path:
    if found := shutil.which(program):
        if await asyncio.to_thread(suits, Path(found)):
            return Path(found)
        log.warning("a program on PATH is passed over for its version", program=found, needed=package)
    return await install(program, package, suits, shared=shared)


async def install(program: str, package: str, suits: Check = Path.exists, *, shared: bool = False) -> Path:
    """`shared` is for a program that another user must run, and uses the machine's cache."""
    cache = (platformdirs.site_cache_path if shared else platformdirs.user_cache_path)("crossdock", ensure_exists=True)
    link = cache / program
    if not await asyncio.to_thread(suits, link):
        log.info("installing from conda-forge, this once", package=package, into=str(cache))
        prefix = Path(mkdtemp(prefix=f"{program}-", dir=cache))
        await asyncio.to_thread(prefix.chmod, 0o755)
        try:
            await _fetch(package, prefix, cache)
        except Exception as error:  # rattler's errors share no base class
            shutil.rmtree(prefix)
            raise CrossdockError(
                f"no suitable `{program}` is on PATH, and installing {package} failed: {error}"
            ) from None
        if not await asyncio.to_thread(suits, prefix / "bin" / program):
            shutil.rmtree(prefix)
            raise CrossdockError(f"the `{program}` that {package} installs does not run here: put one on PATH")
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
