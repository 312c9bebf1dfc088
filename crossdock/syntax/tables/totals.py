"""Rows that sum up the others."""

import re

from crossdock.syntax.tables.numbers import CURRENCY, number_in

_WORD = r"(?:grand |sub[- ]?|invoice |report )?totals?|sum|summe|gesamt(?:summe|betrag)?|zwischensumme|totaal|totale"
_LABEL = re.compile(rf"(?:{_WORD})(?: due| amount)? ?:?", re.IGNORECASE)
_LONGER_LABEL = re.compile(rf"(?:{_WORD})[ :(].*|.* (?:{_WORD}):?", re.IGNORECASE)
_CURRENCY = re.compile(CURRENCY)


def is_label(cell: str) -> bool:
    return _LABEL.fullmatch(cell) is not None


def is_long_label(cell: str) -> bool:
    """Also such as `Total for January` and `INV-1 Total`."""
    return is_label(cell) or (" " in cell and _LONGER_LABEL.fullmatch(cell) is not None)


def is_totals_row(row: list[str]) -> bool:
    """It begins with a word such as Total, and has only numbers after that."""
    label, *rest = filter(None, row)
    if is_label(label):
        return has_only_numbers(rest)
    return is_long_label(label) and not all(row) and has_only_numbers(rest)


def has_only_numbers(cells: list[str]) -> bool:
    return all(not cell or cell[0] in "#=" or number_in(cell) or _CURRENCY.fullmatch(cell) for cell in cells)
