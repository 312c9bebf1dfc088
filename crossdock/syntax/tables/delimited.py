"""CSV, whichever sign separates its cells."""

import csv
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from io import BytesIO, StringIO
from itertools import islice

from crossdock.syntax import charsets
from crossdock.syntax.document_size import DOCUMENTS, LINES, check_bytes, check_count
from crossdock.syntax.envelope import ReadOptions, UnreadableError
from crossdock.syntax.format_detection import chunks_of
from crossdock.syntax.tables.grid import HEADER_ROWS, Grid, header_among

SEPARATORS = ",;\t|"
_SAMPLE = 64_000
_STATED = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_INVISIBLE = re.compile("[\0\ufeff\u200b\u200e\u200f\u2060]")
_KEPT_AS_TEXT = re.compile(r'="(.*)"|\'([-+=@\d].*)', re.DOTALL)  # how exports keep a spreadsheet from a cell
_BLANKS_AFTER_QUOTE = re.compile(r'(?<=[^"\s,;|])" +(?=[,;|\t\r\n]|\Z)')


def grid_of(data: bytes, keys: Collection[str], options: ReadOptions) -> Grid:
    check_bytes("the table", len(data), options)
    text, charset = _decoded(data, options)
    text, separator = _separated(text, keys)
    check_count("the table", "rows", max(text.count("\n"), text.count("\r")), options, DOCUMENTS * 2)
    check_count("the table", "cells", text.count(separator), options, LINES * 2)
    rows, number = {}, 0
    has_guards = '="' in text or "'" in text
    try:
        for number, cells in enumerate(_rows(_BLANKS_AFTER_QUOTE.sub('"', text), separator, strict=True), 1):
            if any(row := list(map(str.strip, cells))):
                rows[number] = list(map(_unguarded, row)) if has_guards else row
    except csv.Error as error:
        problem = "is cut short, or a quote is not closed" if "end of data" in str(error) else f"is not CSV ({error})"
        raise UnreadableError(f"the table {problem}, in row {number + 1}") from None
    is_open = number in rows and not text.endswith(("\n", "\r"))
    return Grid(rows=rows, charset=charset, separator=separator, ends_openly=is_open)


def first_rows(head: bytes, keys: Collection[str], options: ReadOptions) -> list[list[str]]:
    """From the start of a file that may be no table at all."""
    whole_lines = head[: max(head.rfind(b"\n"), head.rfind(b"\r")) + 1]
    return _sample(*_separated(_decoded(whole_lines or head, options)[0], keys))


def _decoded(data: bytes, options: ReadOptions) -> tuple[str, str]:
    text, charset = charsets.decode(b"".join(chunks_of(BytesIO(data), _SAMPLE)), options.encoding or "utf-8")
    return _INVISIBLE.sub("", text).rstrip("\x1a"), charset


def _separated(text: str, keys: Collection[str]) -> tuple[str, str]:
    """The separator is the one that gives the expected columns, or else rows as long as their header."""
    if stated := _STATED.match(text):
        return text[stated.end() :], stated[1] if stated[1] not in '"\r' else ","

    def fit(separator: str) -> tuple[int, bool, int, int]:
        rows = _sample(text, separator)
        start, named = header_among(rows, keys)
        width = len(rows[start]) if rows else 0
        return named, width > 1, sum(len(row) == width for row in rows[start:]), width

    return text, max(SEPARATORS, key=fit)


def _sample(text: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        stripped = (list(map(str.strip, row)) for row in _rows(text[:_SAMPLE], separator, strict=False))
        rows.extend(islice(filter(any, stripped), HEADER_ROWS))
    return rows


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    return csv.reader(StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=strict)


def _unguarded(cell: str) -> str:
    found = _KEPT_AS_TEXT.fullmatch(cell)
    return (found[1] or found[2] or "") if found else cell
