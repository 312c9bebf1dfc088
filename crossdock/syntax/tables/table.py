"""A table, and how the names of its columns are compared."""

import re
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize

from msgspec import Struct

from crossdock.syntax.tables.currencies import CURRENCY_IN_NAME, split_note

_NOT_A_LETTER = re.compile(r"[\W_]+")


class Table(Struct, kw_only=True):
    """Each row has a cell for each column. No cell has blanks around it, and no row is empty."""

    columns: list[str]
    rows: list[list[str]]
    row_numbers: list[int]  # as a spreadsheet shows them
    title: list[str] = []  # the rows above the header, each as a line
    sheet: str = ""
    hidden: frozenset[int] = frozenset()  # the numbers of rows that a spreadsheet does not show
    struck: frozenset[int] = frozenset()  # and of those with a number that is struck through
    charset: str = "utf-8"
    separator: str = ""  # a workbook has none
    missing_cells: dict[int, int] = {}  # how many, by the number of each row that is shorter than the header
    ends_openly: bool = False  # no line end follows the last row, so its last cell may be cut short

    def index(self, name: str) -> int | None:
        key = column_key(name)
        return next((at for at, column in enumerate(self.columns) if column_key(column) == key), None)

    def first_of(self, names: Iterable[str]) -> int | None:
        return next((at for at in map(self.index, names) if at is not None), None)

    def all_of(self, names: Iterable[str]) -> list[int]:
        keys = set(map(column_key, names))
        return [at for at, column in enumerate(self.columns) if column_key(column) in keys]

    def place(self, row_number: int) -> str:
        return f"row {row_number}" + (f" of the sheet {self.sheet!r}" if self.sheet else "")


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """`Invoice #`, `INVOICE_NUMBER` and `invoiceNumber` have one key, and so have `Total` and `Total (EUR)`."""
    bare = CURRENCY_IN_NAME.sub("", normalize("NFKC", split_note(name)[0]))
    return _NOT_A_LETTER.sub("", bare.casefold().replace("#", "number").replace("%", "percent"))
