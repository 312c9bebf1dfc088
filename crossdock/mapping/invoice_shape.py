"""What a spec must give if it says `shape: invoice`."""

from crossdock.bills.facts import NEVER_PAYABLE
from crossdock.files.yaml_file import Place, PlacedError
from crossdock.mapping.definition import Field, field_at
from crossdock.mapping.fields import Data

REQUIRED = ("invoiceNumber", "invoiceDate", "kind", "currency", "total")
KINDS = ("invoice", "credit", "correction", "cancellation", *NEVER_PAYABLE)
UNCOUNTED = "uncounted"
# The arithmetic rests on these, so a spec with this shape must give them as numbers.
AMOUNTS = ("total", "grossTotal", "prepaid", "lines.amount", "lines.charges.amount", "charges.amount", "taxes.amount")
LISTS = ("lines", "charges", "taxes", "lines.charges", "lines.taxes")
NUMBERS = ("lines.quantity", "lines.unitPrice", "lines.pricePer")


def require(fields: tuple[Field, ...], place: Place) -> None:
    for name in REQUIRED:
        field = field_at(fields, name)
        if field is None or field.fields is not None:
            raise PlacedError(place, f"{name!r} is not a value under `fields`")
        if field.is_list or field.type == "integer":
            raise PlacedError(field.place, "an invoice needs one value here, as text")
        if name == "kind" and (odd := field.meanings - {*KINDS}):
            raise PlacedError(field.place, f"{min(odd)!r} is not a kind of invoice: use {', '.join(KINDS)}")
    for field in _given(fields, LISTS):
        if not field.is_list or field.sources:
            raise PlacedError(field.place, "an invoice needs a list of objects here, with `each` and `fields`")
    for names, types in ((AMOUNTS, ("amount",)), (NUMBERS, ("amount", "decimal"))):
        for field in _given(fields, names):
            stated = [source.type for source in field.sources] + ([field.type] if field.default else [])
            if not field.is_value or any(kind not in types for kind in stated):
                raise PlacedError(field.place, f"an invoice needs one value here, with `type: {types[-1]}`")


def blanks(fields: tuple[Field, ...]) -> dict[str, Data]:
    """An empty item of each list that the arithmetic may add to. A line's will do where the invoice's has no fields."""
    found: dict[str, Data] = {}
    for name in ("charges", "taxes"):
        inner = next((field.fields for field in _given(fields, (name, f"lines.{name}")) if field.fields), ())
        found[name] = {field.name: [] if field.is_list else None for field in inner}
    return found


def _given(fields: tuple[Field, ...], names: tuple[str, ...]) -> list[Field]:
    return [field for name in names if (field := field_at(fields, name))]
