"""How a bill that was sent again differs from the first."""

from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

from msgspec import Struct
from msgspec.json import decode
from sqlalchemy import Connection

from crossdock.records.documents import Stored, by_ids

MOST = 50


class Difference(Struct):
    path: str
    first: Any
    second: Any


def against_first(connection: Connection, row: Stored) -> list[Difference]:
    related = by_ids(connection, [row.related_to]) if row.related_to else []
    if not (related and related[0].data and row.data):
        return []
    return list(islice(_walk("", decode(related[0].data), decode(row.data)), MOST))


def _walk(path: str, first: Any, second: Any) -> Iterator[Difference]:
    if isinstance(first, dict) and isinstance(second, dict):
        for name in first | second:
            yield from _walk(f"{path}.{name}" if path else name, first.get(name), second.get(name))
    elif isinstance(first, list) and isinstance(second, list):
        for index, pair in enumerate(zip_longest(first, second)):
            yield from _walk(f"{path}[{index}]", *pair)
    elif first != second:
        yield Difference(path, first, second)
