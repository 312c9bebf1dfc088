"""Files that appear whole or not at all, and are still there after a power cut."""

import os
import shutil
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from secrets import token_hex
from typing import IO


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync_folder(folder.parent)


def create(path: Path, content: IO[bytes], mode: int = 0o666) -> bool:
    """Write a new file. False, with nothing changed, if there is one of that name already."""
    make_folder(path.parent)
    draft = path.with_name(f".{token_hex(8)}.part")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=mode)) as file:
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())
        os.link(draft, path)  # unlike a rename, this never replaces
    except FileExistsError:
        return False
    finally:
        draft.unlink(missing_ok=True)
        sync_folder(path.parent)
    return True


def replace(path: Path, content: bytes, mode: int = 0o666) -> None:
    """Write a file, or the one that a link leads to. `mode` is for a new file: one that is there keeps its own.

    It keeps its owner too, so that the site can still read what root has edited.
    """
    path = path.resolve()
    draft, is_there = path.with_name(f".{token_hex(8)}.draft"), path.exists()
    try:
        create(draft, BytesIO(content), 0o600 if is_there else mode)
        if is_there:
            with suppress(PermissionError):  # only root may give a file away
                os.chown(draft, path.stat().st_uid, path.stat().st_gid)
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
