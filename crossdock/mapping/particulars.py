"""What a clerk looks a document up by, read from a mapped object: its invoice date and its references."""

from collections.abc import Iterator

from crossdock.mapping.definition import Field
from crossdock.mapping.fields import Data
from crossdock.mapping.ties import Path, items_at, values_at
from crossdock.ties import Particulars

# Each is the name of a field, and also the `type` of a reference.
_NAMED = ("purchaseOrder", "proNumber", "billOfLading")
_BY_CODE = {"PO": "purchaseOrder", "ON": "purchaseOrder", "CN": "proNumber", "BM": "billOfLading"}


class ParticularsReader:
    def __init__(self, fields: tuple[Field, ...]) -> None:
        everywhere = list(_paths(fields))
        self._lists = [path for path, field in everywhere if field.name == "references" and field.fields]
        self._values = [path for path, field in everywhere if field.name in _NAMED and not field.fields]

    def read(self, data: Data) -> Particulars:
        named: dict[str | None, list[str]] = {}
        for path in self._values:
            named.setdefault(path[-1], []).extend(values_at(data, path))
        for path in self._lists:
            for reference in items_at(data, path) if data.get(path[0]) else ():
                if value := isinstance(reference, dict) and reference.get("value"):
                    kind = reference.get("type") or _BY_CODE.get(str(reference.get("code")))
                    named.setdefault(str(kind), []).append(str(value))
        date, total, currency = data.get("invoiceDate"), data.get("total"), data.get("currency")
        return Particulars(
            date and str(date),
            None if total is None else str(total),
            currency and str(currency),
            [value for values in named.values() for value in values],
            *[", ".join(dict.fromkeys(named.get(name, ()))) or None for name in _NAMED],
        )


def _paths(fields: tuple[Field, ...], within: Path = ()) -> Iterator[tuple[Path, Field]]:
    for field in fields:
        yield (*within, field.name), field
        yield from _paths(field.fields or (), (*within, field.name))
