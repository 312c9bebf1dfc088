"""What the commands that look at files share: the site, if there is one, and a file read with its progress shown."""

import os
import sys
from collections.abc import Iterator
from functools import cache, partial
from io import BufferedReader, FileIO
from pathlib import Path

from msgspec.structs import replace

from console.cli import output, progress
from console.cli.options import HERE, configured
from crossdock.files.site_folder import CONFIG_FILE, SPECS
from crossdock.syntax.envelope import ReadOptions, Received, UnreadableError
from crossdock.syntax.reader import read
lazy from crossdock.config.site import Config
lazy from crossdock.intake.offline import Examiner
lazy from crossdock.mapping.catalog import Catalog
lazy from crossdock.syntax.members import Member


def config_at(site: Path, partner: str | None) -> Config | None:
    """None is needed, unless a site or a partner is named. A folder with only specs will do for a site."""
    if not partner and not (site / CONFIG_FILE).exists() and (site == HERE or (site / SPECS).is_dir()):
        return None
    return configured(site, partner)


@cache
def examiner_at(site: Path, partner: str | None) -> Examiner:
    config = config_at(site, partner)
    return Examiner(Catalog.of_site(site / SPECS) if config or site != HERE else Catalog(), config, partner)


def read_options_at(site: Path, partner: str | None) -> ReadOptions:
    """For a command that needs no spec unless its file is a table."""
    config = config_at(site, partner)
    options = config.read_options(partner) if config else ReadOptions()
    return replace(options, layouts=lambda: (examiner_at(site, partner).read_options.layouts or list)())


class _Watched(BufferedReader):
    """A file, or standard input, that notes how much of it has been read."""

    def __init__(self, file: Path) -> None:
        super().__init__(FileIO(sys.stdin.fileno(), closefd=False) if str(file) == "-" else FileIO(file))
        self._what, self._done, self._size = f"Reading {output.plain(file.name)}", 0, os.fstat(self.fileno()).st_size

    def read(self, size: int | None = -1, /) -> bytes:
        progress.note(self._what, self._done, self._size)
        data = super().read(size)
        self._done += len(data)
        return data


def read_file(file: Path, options: ReadOptions) -> Iterator[Received | UnreadableError]:
    try:
        stream = _Watched(file)
    except OSError as error:
        yield UnreadableError(f"cannot be opened: {error.strerror}")
        return
    with stream:
        yield from read(stream, options, partial(_note_attachment, file))


def _note_attachment(file: Path, member: Member, _: object) -> None:
    """On standard error, so that standard output has only documents and errors."""
    if member.kind == "attachment" and member.name:
        output.complain(f"{file}: {member.name}: an attachment ({member.media_type}, {member.size:,} bytes)")
