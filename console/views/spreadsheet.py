"""CSV and XLSX in which a partner's text stays text."""

import csv
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from io import StringIO
from typing import IO

lazy from xlsxwriter import Workbook

from crossdock.errors import CrossdockError
from crossdock.transforms.formats import not_a_formula

MOST_XLSX_ROWS = 100_000
EXACT_DIGITS = 15  # a spreadsheet rounds a number that has more
FIRST_YEAR = 1901  # and has no earlier dates that every program agrees on
COLUMN_WIDTH = 19


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """Every cell is quoted, so that a spreadsheet which splits at semicolons finds no new cell in one."""
    text = StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([not_a_formula(_text(cell)) for cell in row] for row in rows)
    return text.getvalue()


def require_room_in_xlsx(count: int) -> None:
    if count > MOST_XLSX_ROWS:
        raise CrossdockError(f"an XLSX export holds up to {MOST_XLSX_ROWS:,} documents: filter them, or export CSV")


def write_xlsx(rows: Iterable[Sequence[object]], file: IO[bytes]) -> None:
    """The first row has the headings. Each cell has its value's type, so no text is taken for a number or a formula."""
    with Workbook(file, {"constant_memory": True, "remove_timezone": True}) as book:
        sheet, number, width = book.add_worksheet(), 0, 1
        formats = ("@", "#,##0.00##", "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss")
        text, amount, day, moment = (book.add_format({"num_format": one}) for one in formats)
        heading = book.add_format({"bold": True})
        for number, row in enumerate(rows):
            width = len(row)
            for column, value in enumerate(row):
                match value:
                    case None:
                        pass
                    case bool():
                        sheet.write_boolean(number, column, value)
                    case Decimal() if len(value.as_tuple().digits) <= EXACT_DIGITS:
                        sheet.write_number(number, column, value, amount)
                    case date() if value.year >= FIRST_YEAR:
                        sheet.write_datetime(number, column, value, moment if isinstance(value, datetime) else day)
                    case _:
                        sheet.write_string(number, column, _text(value), text if number else heading)
        sheet.set_column(0, width - 1, COLUMN_WIDTH)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, number, width - 1)


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%dT%H:%M:%SZ}"
    return "" if value is None else f"{value:f}" if isinstance(value, Decimal) else str(value)
