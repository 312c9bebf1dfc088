"""The columns that a spec reads, worked out from its fields."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from crossdock.files.yaml_file import PlacedError, Table
from crossdock.mapping.cell_values import DATES, NUMBERS
from crossdock.mapping.definition import Field, Source, SpecFile, field_at
from crossdock.mapping.fields import placed
from crossdock.mapping.tables.paths import ITSELF, choices, columns_in
from crossdock.syntax.tables.layout import Layout
from crossdock.syntax.tables.table import column_key

_PARTS = ("lines.amount", "lines.charges.amount", "charges.amount", "taxes.amount", "lines.taxes.amount")


class Reading(NamedTuple):
    field: str  # as a dotted path
    column: str
    source: Source | None  # None: it only chooses rows


def readings(fields: Iterable[Field], prefix: str = "", entered: tuple[str, ...] = ()) -> Iterator[Reading]:
    for field in fields:
        name = prefix + field.name
        with placed(field.place):
            tests = (test for path in field.paths for choice in choices(path) for test in choice.conditions)
            yield from (Reading(name, column, None) for test in tests for column in test.names)
        if field.fields is not None:
            inner = tuple(column for path in field.paths for column in columns_in(path))
            yield from (Reading(name, column, None) for column in inner)
            yield from readings(field.fields, name + ".", inner if field.paths else entered)
        for source in field.sources:
            columns = entered if source.path == ITSELF else columns_in(source.path)
            yield from (Reading(name, column, source) for column in columns)


def layout_of(file: SpecFile, table: Table, fields: tuple[Field, ...], found: list[Reading]) -> Layout:
    def columns(*names: str) -> tuple[str, ...]:
        return tuple(one.column for name in names for one in found if one.field == name and one.source)

    def keys(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(column_key, names))

    def typed(kinds: tuple[str, ...]) -> frozenset[str]:
        return frozenset(keys(one.column for one in found if one.source and one.source.type in kinds))

    if file.document == "*":
        raise PlacedError(table.place_of("standard"), "a table's spec needs a `document`, which its routes name")
    rows = file.table
    stated = [rows.group_by] if isinstance(rows.group_by, str) else rows.group_by
    group_by = [
        columns(name) or (name,) for name in (["invoiceNumber"] if stated is None and file.shape else stated or ())
    ]
    split_by = rows.split_by if rows.split_by is not None else "shipmentId" if field_at(fields, "shipmentId") else ""
    needs = [*group_by, *(columns(field.name) for field in fields if field.required)]
    if file.shape:
        needs.append(columns("total", "grossTotal", *_PARTS, "lines.unitPrice"))
    return Layout(
        document=file.document,
        needs=tuple(dict.fromkeys(filter(None, needs))),
        columns=frozenset(keys([*(one.column for one in found), *(name for names in group_by for name in names)])),
        group_by=tuple(map(keys, group_by)),
        split_by=keys(columns(split_by) or (split_by,)) if split_by else (),
        dates=typed(DATES),
        numbers=typed(NUMBERS),
        totals=keys(columns("total", "grossTotal")) if file.shape else (),
        amounts=frozenset(keys(columns(*_PARTS)) if file.shape else ()),
        money=frozenset(keys(columns("total", "grossTotal", *_PARTS, "lines.unitPrice")) if file.shape else ()),
        sheet=rows.sheet,
        date_format=file.formats.get("date"),
        decimal_mark=file.formats.get("decimal"),
    )
