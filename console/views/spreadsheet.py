"""CSV in which a partner's text stays text."""

import csv
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from io import StringIO

from crossdock.transforms.formats import not_a_formula


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """Every cell is quoted, so that a spreadsheet which splits at semicolons finds no new cell in one."""
    text = StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%dT%H:%M:%SZ}"
    text = "" if value is None else f"{value:f}" if isinstance(value, Decimal) else str(value)
    return not_a_formula(text)
