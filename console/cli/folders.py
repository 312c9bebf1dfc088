"""The files that a folder on the command line stands for."""

import os
from collections.abc import Iterator


def files_within(folder: str) -> Iterator[str]:
    """All that are not hidden, at any depth, in the order of their names."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (f"{parent}{os.sep}{name}".removeprefix("./") for name in sorted(files) if not name.startswith("."))
