"""XLSX. A cell is given as the text that its value and its format stand for."""

import re
import warnings
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import partial
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from openpyxl import load_workbook  # type: ignore[import-untyped]
from openpyxl.cell.read_only import ReadOnlyCell  # type: ignore[import-untyped]
from openpyxl.utils.escape import unescape  # type: ignore[import-untyped]
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser  # type: ignore[import-untyped]
from openpyxl.xml.functions import fromstring  # type: ignore[import-untyped]

from crossdock.syntax.document_size import LINES, check_bytes, check_count
from crossdock.syntax.envelope import ReadOptions, UnreadableError
from crossdock.syntax.tables.cells import UNCALCULATED
from crossdock.syntax.tables.grid import MOST_COLUMNS, Grid
from crossdock.syntax.tables.number_formats import text_of

_LONGEST_CELL = 32_767  # as in Excel
_LONGEST_FORMAT = 500  # about twice what Excel allows
_STYLES = "xl/styles.xml"
_NOT_CALCULATED = re.compile(rb'fullCalcOnLoad="(?:1|true)"')


class _Parser(WorkSheetParser):  # type: ignore[misc]
    """openpyxl's public reader of large sheets tells neither of hidden rows nor of formulas that have no result."""

    zero_is_no_result = False

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell: dict[str, Any] = super().parse_cell(element)
        lacks_result = (cell["value"] is None and element.get("t") != "str") or (
            self.zero_is_no_result and cell["value"] == 0
        )
        if lacks_result and element.find(FORMULA_TAG) is not None:
            cell["value"] = UNCALCULATED
        return cell


class _Size:
    """A small file can put one long text in every cell, or each cell far from the last."""

    def __init__(self, options: ReadOptions) -> None:
        self._options, self._cells, self._characters = options, 0, 0

    def add(self, row: dict[int, str]) -> None:
        self._cells += max(row)
        self._characters += sum(map(len, row.values()))
        check_count("the XLSX", "cells", self._cells, self._options, LINES * 2)
        check_bytes("the text in the XLSX", self._characters, self._options)


def grids_of(data: bytes, options: ReadOptions) -> list[Grid]:
    try:
        with ZipFile(BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            _check_size(archive, options)
            _check_formats(archive)
            # Programs that write a formula without working it out give 0, and ask for it to be calculated.
            uncalculated = bool(_NOT_CALCULATED.search(archive.read("xl/workbook.xml")))
            book = load_workbook(BytesIO(data), read_only=True, data_only=True, keep_links=False)
            size, fonts = _Size(options), {at for at, font in enumerate(book._fonts) if font.strike}
            struck_styles = {at for at, style in enumerate(book._cell_styles) if style.fontId in fonts}
            return [_grid(book, sheet, uncalculated, struck_styles, size) for sheet in book.worksheets]
    except UnreadableError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged part
        raise UnreadableError(f"the XLSX is damaged or cut short ({type(error).__name__})") from None


def _check_size(archive: ZipFile, options: ReadOptions) -> None:
    """`zipfile` gives no more of a member than the directory states."""
    entries = archive.infolist()
    if sum(entry.file_size for entry in entries) > options.container_bytes:
        limit = f"the limit of {options.container_bytes:,} bytes (limits.container_bytes)"
        raise UnreadableError(f"the XLSX inflates past {limit}")
    tags = 0
    for entry in entries:
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise UnreadableError(f"the XLSX is compressed by the zip method {entry.compress_type}, which is not read")
        with archive.open(entry) as part:
            for chunk in iter(partial(part.read, 1 << 20), b""):
                if b"<!ENTITY" in chunk:
                    raise UnreadableError("the XLSX declares XML entities, which are not read")
                tags += chunk.count(b"<")
                check_count("the XLSX", "XML tags", tags, options, LINES * 2)


def _check_formats(archive: ZipFile) -> None:
    """openpyxl's time goes by the square of a number format's length."""
    for element in fromstring(archive.read(_STYLES)).iter() if _STYLES in archive.namelist() else ():
        if len(element.get("formatCode", "")) > _LONGEST_FORMAT:
            raise UnreadableError(f"the XLSX has a number format of more than {_LONGEST_FORMAT} characters")


def _grid(book: Any, sheet: Any, uncalculated: bool, struck_styles: set[int], size: _Size) -> Grid:
    rows: dict[int, list[str]] = {}
    struck = set()
    with sheet._get_source() as source:
        formats = {"date_formats": book._date_formats, "timedelta_formats": book._timedelta_formats}
        parser = _Parser(source, sheet._shared_strings, data_only=True, epoch=book.epoch, **formats)
        parser.zero_is_no_result = uncalculated
        for number, cells in parser.parse():
            if filled := dict(_filled(sheet, cells)):
                size.add(filled)
                if struck_styles and any(
                    cell["style_id"] in struck_styles for cell in cells if cell["data_type"] == "n" and cell["value"]
                ):
                    struck.add(number)
                rows[number] = [filled.get(column, "") for column in range(1, min(max(filled), MOST_COLUMNS + 1) + 1)]
    hidden = (int(number) for number, row in parser.row_dimensions.items() if row.get("hidden") in ("1", "true"))
    return Grid(
        rows=rows,
        sheet=sheet.title,
        hidden=frozenset(hidden if sheet.sheet_state == "visible" else rows),
        struck=frozenset(struck),
    )


def _filled(sheet: Any, cells: list[dict[str, Any]]) -> Iterator[tuple[int, str]]:
    for cell in cells:
        match cell["value"]:
            case None:
                continue
            case bool(flag):
                text = str(flag).upper()
            case int(number) | float(number):
                text = text_of(number, ReadOnlyCell(sheet, **cell).number_format or "")
            case date() | time() as moment:
                text = _moment(moment)
            case timedelta() as span:
                text = str(span)
            case other:
                text = _text(str(other))
        if text:
            yield cell["column"], text


def _text(written: str) -> str:
    if len(written) > _LONGEST_CELL:
        raise UnreadableError(f"the XLSX has a cell of more than {_LONGEST_CELL:,} characters")
    if "_x" in written:  # an escape may be half of a character
        written = unescape(written).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return written.replace("\r\n", "\n").replace("\0", "").strip()


def _moment(moment: date | time) -> str:
    if isinstance(moment, datetime):
        moment = (moment + timedelta(seconds=0.5)).replace(microsecond=0)
        return moment.isoformat().removesuffix("T00:00:00")
    return moment.isoformat("seconds" if moment.second else "minutes") if isinstance(moment, time) else str(moment)
