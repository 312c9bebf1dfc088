"""Mapped data of any shape, as facts and tables that a person can read."""

import re
from typing import Any, NamedTuple

MOST_ROWS = 50
MOST_COLUMNS = 10
LONGEST_CELL = 200
# An address reads as one thing.
_ADDRESS = ("street", "city", "state", "postalCode", "country")


class Table(NamedTuple):
    name: str
    columns: list[str]
    rows: list[dict[str, str]]
    total: int


class Summary(NamedTuple):
    facts: dict[str, str]
    tables: list[Table]


def summarise(data: dict[str, Any]) -> Summary:
    summary = Summary({}, [])
    for name, value in _with_units(data).items():
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            summary.tables.append(_table(name, value))
        elif name != "segments" and (text := _text(value)):
            summary.facts[name] = text
    summary.tables.sort(key=lambda table: table.name != "lines")
    return summary


def _table(name: str, items: list[dict[str, Any]]) -> Table:
    rows = [_row(item) for item in items[:MOST_ROWS]]
    columns = [column for column in {key: None for row in rows for key in row} if any(row.get(column) for row in rows)]
    return Table(name, columns[:MOST_COLUMNS], rows, len(items))


def _row(item: dict[str, Any]) -> dict[str, str]:
    if "city" in item and "address" not in item:
        address = [item.get(part) for part in _ADDRESS]
        item = {name: value for name, value in item.items() if name not in _ADDRESS} | {"address": address}
    return {name: _text(value) for name, value in _with_units(item).items()}


def _with_units(item: dict[str, Any]) -> dict[str, Any]:
    """A weight and its unit read as one thing."""
    units = {name: unit for name in item if (unit := "unit" if name == "quantity" else f"{name}Unit") in item}
    joined = {name: {name: item[name], unit: item[unit]} for name, unit in units.items()}
    return {name: value for name, value in (item | joined).items() if name not in units.values()}


def _text(value: Any) -> str:
    if isinstance(value, dict):
        named = value.get("type") and "code" in value  # a code says no more than its name does
        parts = value | {"type": spaced(str(value["type"])), "code": None} if named else value
        text = " ".join(filter(None, map(_text, parts.values())))
    elif isinstance(value, list):
        text = ", ".join(filter(None, map(_text, value[:MOST_ROWS])))
    else:
        text = "" if value is None else str(value)
    return text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + "…"


def spaced(name: str) -> str:
    """`invoiceNumber` or `no_route`, as words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower()
