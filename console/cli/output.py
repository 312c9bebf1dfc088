"""Printing. Whatever a partner wrote reaches a terminal as text, never as a control sequence."""

import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from operator import attrgetter

from msgspec.json import encode

from console.cli import progress


def plain(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}Z"
    text = "" if value is None else str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def say(*lines: object) -> None:
    if _is_terminal():
        progress.end()
    sys.stdout.write("".join(plain(line) + "\n" for line in lines))


def complain(line: object) -> None:
    progress.end()
    sys.stdout.flush()
    sys.stderr.write(plain(line) + "\n")


def write(data: bytes) -> None:
    stream([data])


def json_lines(records: Iterable[object]) -> None:
    stream(encode(record) + b"\n" for record in records)


def stream(pieces: Iterable[bytes]) -> None:
    if not _is_terminal():
        sys.stdout.buffer.writelines(pieces)
        return
    for piece in pieces:
        progress.end()
        sys.stdout.buffer.write(piece)
        sys.stdout.buffer.flush()


@cache
def _is_terminal() -> bool:
    return sys.stdout.isatty()


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> None:
    """Columns that line up. The last may be long, and is not cut."""
    cells = [[plain(value) or "-" for value in row] for row in rows]
    if not cells:
        say(empty)
        return
    cells.insert(0, [heading.upper() for heading in headings])
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    say(*("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in cells))


def columns(names: Sequence[str], records: Iterable[object], empty: str) -> None:
    """A table of these attributes."""
    table(names, map(attrgetter(*names), records), empty)


def facts(pairs: dict[str, object]) -> None:
    width = max(map(len, pairs))
    say(*(f"{name:<{width}}  {plain(value)}" for name, value in pairs.items() if value not in (None, "")))
