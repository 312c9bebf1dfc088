"""A spec's `figures`: what a bill states of its sums beside its data. They are read for the arithmetic alone."""

from collections.abc import Callable
from functools import partial
from typing import Any

from crossdock.files.yaml_file import PlacedError, Table
from crossdock.mapping.definition import Field, field_at, resolve_fields
from crossdock.mapping.fields import Data, Read, compile_alone, compile_object
from crossdock.mapping.scope import Scope


class _Figure[T]:
    """Read when it is first asked for, since most bills add up without it."""

    def __init__(self, name: str, absent: T) -> None:
        self.name, self._absent = name, absent

    def __set_name__(self, owner: type, attribute: str) -> None:
        self._attribute = attribute

    def __get__(self, figures: Figures, owner: type) -> T:
        read = figures.readers.get(self.name)
        value = figures.__dict__[self._attribute] = (read and read(figures.root)) or self._absent
        return value


class Figures:
    """An item of a list has an `amount`, and may have a `code`, a `currency` or a `currencyRole`."""

    credit = _Figure[str | None]("credit", None)  # has a value if the bill credits, which `copy` does not say
    currency = _Figure[str | None]("currency", None)  # of the amounts that state none
    part_currencies = _Figure[list[str]]("partCurrencies", [])  # where the data has no key for them
    currency_roles = _Figure[list[Data]]("currencyRoles", [])  # the `currency` that each `code` stands for
    totals = _Figure[list[Data]]("totals", [])  # `total` and `grossTotal`, each time that they are stated
    gross_totals = _Figure[list[Data]]("grossTotals", [])
    prepayments = _Figure[list[Data]]("prepayments", [])
    tax_totals = _Figure[list[Data]]("taxTotals", [])
    line_total = _Figure[str | None]("lineTotal", None)
    before_payments = _Figure[str | None]("beforePayments", None)  # the rest of it has been paid, unlisted
    net_total = _Figure[str | None]("netTotal", None)  # before taxes
    other_charges = _Figure[list[Data]]("otherCharges", [])  # each may be a charge of its own, or a sum of others

    def __init__(self, readers: dict[str, Read], root: Any) -> None:
        self.readers, self.root = readers, root


NONE = Figures({}, None)
_FIGURES = {name: one for name, one in vars(Figures).items() if isinstance(one, _Figure)}
_NAMES = [one.name for one in _FIGURES.values()]
_TEXTS = ("credit", "currency")
_AMOUNTS = ("lineTotal", "netTotal", "beforePayments")
_OPTIONAL = ("taxTotals", "otherCharges", "beforePayments")  # if one cannot be read, the bill only fails to add up


def compile_figures(spec: Table, data: tuple[Field, ...], scope: Scope) -> Callable[[Any], Figures]:
    """From the root of a document. Where a site reads the currency from somewhere else, its word stands."""
    fields = resolve_fields(spec["figures"], spec) if spec.get("figures") else ()
    for field in fields:
        _require_usable(field)
    stated, own = field_at(fields, "currency"), field_at(data, "currency")
    if stated and not (own and {*stated.paths} <= {*own.paths}):
        fields = tuple(field for field in fields if field is not stated)
    readers = {field.name: _reader(field, scope) for field in fields}
    absent = {attribute: getattr(NONE, attribute) for attribute, one in _FIGURES.items() if one.name not in readers}
    return partial(type("SpecFigures", (Figures,), absent), readers)


def _reader(field: Field, scope: Scope) -> Read:
    if field.name in _OPTIONAL:
        return compile_alone(field, scope)
    read = compile_object((field,), scope, "figures.")
    return lambda root: read(root)[field.name]


def _require_usable(field: Field) -> None:
    if field.name not in _NAMES:
        raise PlacedError(field.place, f"there is no figure {field.name!r}: use {', '.join(_NAMES)}")
    if field.name == "partCurrencies":
        if field.take != "all" or field.type:
            raise PlacedError(field.place, "this figure is a list of codes, with `take: all` and no `type`")
        return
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
