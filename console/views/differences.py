"""How one mapped object differs from another: a re-bill from the first bill, or one version from the next."""

from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

from msgspec import Struct
from msgspec.json import decode

MOST = 50


class Difference(Struct):
    path: str
    first: Any
    second: Any


def between(first: bytes | None, second: bytes | None) -> list[Difference]:
    return list(islice(_walk("", decode(first), decode(second)), MOST)) if first and second else []


def _walk(path: str, first: Any, second: Any) -> Iterator[Difference]:
    if isinstance(first, dict) and isinstance(second, dict):
        for name in first | second:
            yield from _walk(f"{path}.{name}" if path else name, first.get(name), second.get(name))
    elif isinstance(first, list) and isinstance(second, list):
        for index, pair in enumerate(zip_longest(first, second)):
            yield from _walk(f"{path}[{index}]", *pair)
    elif first != second:
        yield Difference(path, first, second)
