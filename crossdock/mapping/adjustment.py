"""A spec's `adjustment`: what a bill says that it does to an earlier one. It is read for the rules, and is not data."""

from collections.abc import Callable
from typing import Any

from crossdock.bills.facts import Purpose, Said
from crossdock.files.yaml_file import PlacedError, Table
from crossdock.mapping.definition import resolve_fields
from crossdock.mapping.fields import compile_object
from crossdock.mapping.scope import Scope

PURPOSES = (Purpose.REPLACES, Purpose.ADDS, Purpose.REMINDS, Purpose.UNCLEAR)
_NOTHING = Said()


def compile_adjustment(spec: Table, scope: Scope) -> Callable[[Any], Said]:
    """From the root of a document."""
    if not spec.get("adjustment"):
        return lambda _: _NOTHING
    fields = resolve_fields(spec["adjustment"], spec)
    for field in fields:
        if field.name not in Said._fields or not field.is_value or field.required:
            raise PlacedError(field.place, "`adjustment` takes two optional values: `purpose` and `original`")
        if field.name == "purpose":
            if not all(source.codes and source.unknown == "ignore" for source in field.sources):
                raise PlacedError(field.place, "give each path `codes`, and `unknown: ignore`")
            if odd := field.meanings - {*PURPOSES}:
                raise PlacedError(field.place, f"{min(odd)!r} is not a purpose: use {', '.join(PURPOSES)}")
    read = compile_object(fields, scope, "adjustment.")

    def said(root: Any) -> Said:
        found = read(root)
        purpose = found.get("purpose")
        return Said(purpose and Purpose(purpose), found.get("original"))

    return said
