"""A copy of the settings that a running site applied last, which commands use after a bad edit."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from zipfile import BadZipFile, ZipFile

from crossdock.files.site_folder import CONFIG_FILE, DATA, LAST_GOOD, SPECS
from crossdock.mapping.catalog import spec_files
from crossdock.mapping.lookups import lookup_files
from crossdock.transforms.catalog import transform_files

type Contents = dict[str, bytes]  # by path in the site


def settings_files(root: Path) -> list[Path]:
    files = (spec_files(root / SPECS), lookup_files(root), transform_files(root))
    return [root / CONFIG_FILE, *(path for some in files for path in some.values())]


def read_files(root: Path) -> Contents:
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in settings_files(root)}


def keep(root: Path, contents: Contents) -> None:
    """One file, replaced in one step. Only its owner can read it, since crossdock.yaml may hold secrets."""
    if contents == _kept(root):
        return
    (root / DATA).mkdir(mode=0o700, exist_ok=True)
    with NamedTemporaryFile(dir=root / DATA, prefix=".", delete_on_close=False) as draft:
        with ZipFile(draft, "w") as archive:
            for name, content in contents.items():
                archive.writestr(name, content)
        draft.close()
        Path(draft.name).replace(root / DATA / LAST_GOOD)


def is_current(root: Path) -> bool | None:
    """Whether the files are as the copy has them, or None if there is no copy."""
    if (kept := _kept(root)) is None:
        return None
    with suppress(OSError):
        return kept == read_files(root)
    return False


@contextmanager
def unpacked(root: Path) -> Iterator[Path]:
    with TemporaryDirectory(prefix="crossdock-") as folder, ZipFile(root / DATA / LAST_GOOD) as archive:
        archive.extractall(folder)
        yield Path(folder)


def _kept(root: Path) -> Contents | None:
    with suppress(OSError, BadZipFile), ZipFile(root / DATA / LAST_GOOD) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
    return None
