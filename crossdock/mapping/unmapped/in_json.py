"""What is left of a JSON document."""

import json
import re
from collections.abc import Hashable, Iterator
from typing import Any

from crossdock.mapping.definition import Field
from crossdock.mapping.key_paths import KeyPaths, Node, Trail, qualifiers
from crossdock.mapping.scope import Cell
from crossdock.mapping.unmapped.tracing import Follow, Left, Used, compile_trace
from crossdock.syntax.envelope import Document
from crossdock.syntax.known_names import TEST_MARKS, is_secret, names_a_secret

_PATHS = KeyPaths()
_BARE_KEY = re.compile(r'[^.\[\]"|\s]+')


class _KeyTracer:
    """A value is known by the keys and positions that lead to it."""

    def enter(self, path: str) -> tuple[Follow[Node], _KeyTracer]:
        choices = [(choice, _PATHS.compile(choice)) for choice in path.split(" | ")]

        def follow(start: Node) -> list[tuple[Node, list[Hashable]]]:
            return [
                (found, list(qualifiers(choice, start, found))) for choice, find in choices for found in find(start)
            ]

        return follow, self

    def cell(self, path: str) -> tuple[Follow[str], Cell]:
        nodes = self.enter(path)[0]

        def follow(start: Node) -> list[tuple[str, list[Hashable]]]:
            return [(text, [*chosen_by, node[1]]) for node, chosen_by in nodes(start) if (text := _PATHS.text(node))]

        return follow, Cell(path, follow, 0, str)


class JsonValues:
    def __init__(self, fields: tuple[Field, ...]) -> None:
        self._trace = compile_trace(fields, _KeyTracer())

    def left_in(self, document: Document, nesting: int) -> Iterator[Left]:
        root = _PATHS.open(document.text)
        used: Used = {(name,) for name in TEST_MARKS} if document.group.interchange.test else {("test",)}
        self._trace(root, used)
        return _left(*root, "", False, used)


def _left(value: Any, trail: Trail, path: str, secret: bool, used: Used) -> Iterator[Left]:
    if trail in used:
        return
    if isinstance(value, dict):
        secret = secret or (bool(trail) and any(map(names_a_secret, value.values())))
        for key, inner in value.items():
            step = key if _BARE_KEY.fullmatch(key) else json.dumps(key, ensure_ascii=False)
            yield from _left(
                inner, (*trail, key), f"{path}.{step[:200]}" if path else step[:200], secret or is_secret(key), used
            )
    elif isinstance(value, list):
        for at, inner in enumerate(value):
            yield from _left(inner, (*trail, at), path, secret, used)
    elif text := _PATHS.text((value, trail)):
        yield Left(path, text, secret)
