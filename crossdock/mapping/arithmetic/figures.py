"""A spec's `figures`: what a bill states of its sums beside its data. They are read for the arithmetic alone."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from crossdock.files.yaml_file import PlacedError, Table
from crossdock.mapping.definition import Field, field_at, resolve_fields
from crossdock.mapping.fields import Data, compile_object
from crossdock.mapping.scope import Scope


class Figures(Struct, frozen=True, rename="camel", gc=False):
    """An item of a list has an `amount`, and may have a `code`, a `currency` or a `currencyRole`."""

    credit: str | None = None  # has a value if the bill credits, which a `kind` such as `copy` does not say
    currency: str | None = None  # of the amounts that state none, where the total may be in another
    currency_roles: list[Data] = []  # the `currency` that each `code` stands for
    totals: list[Data] = []  # `total` and `grossTotal`, each time that they are stated
    gross_totals: list[Data] = []
    prepayments: list[Data] = []
    tax_totals: list[Data] = []
    line_total: str | None = None
    net_total: str | None = None  # before taxes
    other_charges: list[Data] = []  # with a `kind`. Each may be a charge of its own, or a sum of others


NONE = Figures()
_NAMES = dict(zip(Figures.__struct_encode_fields__, Figures.__struct_fields__, strict=True))
_TEXTS = ("credit", "currency")
_AMOUNTS = ("lineTotal", "netTotal")


def compile_figures(spec: Table, scope: Scope) -> Callable[[Any], Figures]:
    """From the root of a document."""
    if not spec.get("figures"):
        return lambda _: NONE
    fields = resolve_fields(spec["figures"], spec)
    for field in fields:
        _require_usable(field)
    read = compile_object(fields, scope, "figures.")

    def figures(root: Any) -> Figures:
        found = read(root)
        return Figures(**{_NAMES[name]: one for name, one in found.items()}) if any(found.values()) else NONE

    return figures


def _require_usable(field: Field) -> None:
    if field.name not in _NAMES:
        raise PlacedError(field.place, f"there is no figure {field.name!r}: use {', '.join(_NAMES)}")
    if field.name in (*_TEXTS, *_AMOUNTS):
        if not field.is_value or field.type != ("amount" if field.name in _AMOUNTS else None):
            kind = "`type: amount`" if field.name in _AMOUNTS else "no `type`"
            raise PlacedError(field.place, f"this figure is one value, with {kind}")
        return
    value = field_at(field.fields or (), "amount")
    if not field.each or (field.name != "currencyRoles" and not (value and value.is_value and value.type == "amount")):
        raise PlacedError(
            field.place, "this figure is a list: give it `each`, and a field `amount` with `type: amount`"
        )
