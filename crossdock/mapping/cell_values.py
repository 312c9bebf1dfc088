"""A cell read as a field's type."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from crossdock.mapping.values import FLAGS, Convert, MisreadError
from crossdock.syntax.issues import Fault
from crossdock.syntax.tables import cells

MONEY = ("amount", *FLAGS)
NUMBERS = (*MONEY, "decimal", "integer")
DATES = ("date", "datetime")
_NO_DATE = ("-", "n/a", "na", "null", "none", "tbd")


@lru_cache(maxsize=256)
def conversion(kind: str, convert: Convert, date_format: str | None, decimal_mark: str | None) -> Convert:
    read: Callable[[str], str]
    if kind in DATES:
        read, fault = partial(cells.date, date_format=date_format), Fault.INVALID_DATE
    else:
        read, fault = partial(cells.number, decimal_mark=decimal_mark, is_money=kind in MONEY), Fault.INVALID_NUMBER

    @lru_cache(maxsize=4096)
    def converted(cell: str) -> Any:
        if kind in DATES and cell.casefold() in _NO_DATE:
            return None
        try:
            return convert(read(cell))
        except cells.CellError as error:
            raise MisreadError(fault, str(error)) from None

    return converted
