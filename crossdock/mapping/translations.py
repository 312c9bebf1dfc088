"""A spec's `lookup` fields: the partner's codes made ours on the way in, and ours made the partner's on the way out.

On the way in this comes last. Business keys and the comparison of bills use what the partner wrote, so no edit to a
table can make a document look like another, or unlike itself.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from crossdock.errors import CrossdockError
from crossdock.files.yaml_file import PlacedError
from crossdock.mapping.definition import Field, LookupEntry, twins
from crossdock.mapping.fields import Data
from crossdock.mapping.lookups import Lookups, MissingRowError, NoRowError

# The records keep these beside the mapped object, and total by them.
_RECORDED = (("kind",), ("currency",))


class Translation(NamedTuple):
    path: tuple[str, ...]  # to the objects that have the field
    field: Field
    lookup: LookupEntry
    stand_ins: tuple[str, ...]  # fields beside it that hold the partner's code as it is


def translations_of(fields: tuple[Field, ...], path: tuple[str, ...] = ()) -> Iterator[Translation]:
    for field in fields:
        yield from translations_of(field.fields or (), (*path, field.name))
        if field.lookup:
            if (*path, field.name) in _RECORDED:
                raise PlacedError(field.place, f"`{field.name}` takes `codes`, and no `lookup`")
            plain = {other.name for other in fields if not other.lookup}
            yield Translation(path, field, field.lookup, tuple(name for name in twins(field, fields) if name in plain))


def check(translations: tuple[Translation, ...], lookups: Lookups) -> None:
    for one in translations:
        try:
            _columns(one, lookups)
        except CrossdockError as error:
            raise PlacedError(one.field.place, str(error)) from None


def inbound(data: Data, translations: tuple[Translation, ...], lookups: Lookups) -> list[str]:
    """Changes the data, leaving null for each code that it cannot translate. Gives a finding for each of those."""
    findings: list[str] = []
    for one in translations:
        for holder in _holders(data, one.path):
            holder[one.field.name] = _translated(holder.get(one.field.name), one, lookups, findings, backwards=False)
    return list(dict.fromkeys(findings))


def outbound(data: Data, translations: tuple[Translation, ...], lookups: Lookups) -> list[str]:
    """Several codes may share one account, so where the code is given too, the account is not looked up."""
    findings: list[str] = []
    for one in translations:
        for holder in _holders(data, one.path):
            ours = None if any(map(holder.get, one.stand_ins)) else holder.get(one.field.name)
            holder[one.field.name] = _translated(ours, one, lookups, findings, backwards=True)
    return list(dict.fromkeys(findings))


def _translated(value: Any, one: Translation, lookups: Lookups, findings: list[str], *, backwards: bool) -> Any:
    if isinstance(value, list):
        return [_translated(item, one, lookups, findings, backwards=backwards) for item in value]
    if value is None:
        return None
    key, wanted = _columns(one, lookups)[:: -1 if backwards else 1]
    try:
        return lookups[one.lookup.table].value({key: str(value)}, wanted)
    except NoRowError as error:
        if one.lookup.unknown == "fail" or not isinstance(error, MissingRowError):
            findings.append(f"{'.'.join((*one.path, one.field.name))}: {error}")
        return value if one.lookup.unknown == "keep" else None


def _columns(one: Translation, lookups: Lookups) -> tuple[str, str]:
    table = lookups[one.lookup.table]
    key = one.lookup.key or table.columns[0]
    value = one.lookup.value or table.first_beside([key])
    return table.columns[table.place_of(key)], table.columns[table.place_of(value)]


def _holders(node: Any, path: tuple[str, ...]) -> Iterator[Data]:
    if isinstance(node, list):
        for item in node:
            yield from _holders(item, path)
    elif isinstance(node, dict):
        yield from _holders(node.get(path[0]), path[1:]) if path else [node]
