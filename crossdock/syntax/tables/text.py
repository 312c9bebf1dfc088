"""The text of a document that came in a table: its header and its rows, a line each, as plain CSV."""

import csv
from collections.abc import Iterable
from functools import lru_cache
from operator import itemgetter

from crossdock.syntax.tables.dates import date_readings
from crossdock.syntax.tables.numbers import PLAIN, number_in, shortest
from crossdock.syntax.tables.table import column_key


def line_of(cells: list[str]) -> str:
    line = ",".join(cells)
    if line.count(",") == len(cells) - 1 and '"' not in line and line.isprintable():
        return line
    plain = (" ".join(cell.split()) for cell in cells)
    return ",".join('"' + cell.replace('"', '""') + '"' if "," in cell or '"' in cell else cell for cell in plain)


def cells_in(lines: str) -> list[list[str]]:
    return list(csv.reader(lines.split("\n"))) if '"' in lines else [line.split(",") for line in lines.split("\n")]


def joined(texts: Iterable[str]) -> str | None:
    """One file of these documents, unless their headers differ."""
    parts = [text.partition("\n") for text in texts]
    if len(set(map(itemgetter(0), parts))) > 1:
        return None
    return "\n".join([parts[0][0], *map(itemgetter(2), parts), ""])


def canonical_form(text: str) -> str:
    """What stays when a table is saved another way: no order of rows or columns, and no spelling of a value."""
    header, _, body = text.partition("\n")
    order = _in_order(header)
    rows = ["".join([f"{key}={_value(row[at])}\x1d" for key, at in order if row[at]]) for row in cells_in(body)]
    return "\x1c".join(sorted(rows))


@lru_cache(maxsize=64)
def _in_order(header: str) -> list[tuple[str, int]]:
    return sorted((column_key(name), at) for at, name in enumerate(cells_in(header)[0]))


@lru_cache(maxsize=4096)
def _value(cell: str) -> str:
    if PLAIN.fullmatch(cell):
        return shortest(cell).lstrip("0")
    if cell[0].isalpha() and not (cell[-1].isdigit() and " " in cell):  # unlike USD 12.00 and May 1, 2026
        return cell.casefold()
    if (number := number_in(cell)) and len(values := set(number.readings.values())) == 1:
        return shortest(values.pop()).lstrip("0")
    if len(days := set(date_readings(cell).values())) == 1:
        day, _, time = days.pop().partition("T")
        return f"{day} {time.rstrip('0:')}"
    return " ".join(cell.casefold().split())
