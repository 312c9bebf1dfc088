"""Key paths, for the specs of JSON documents: `totals.due`, `stops[0].city`, `references[type=PO].value`."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any

from crossdock.mapping.scope import Needs, PathError
from crossdock.mapping.tree_form import Find
from crossdock.syntax.json_values import indented, value_of

Trail = tuple[str | int, ...]
Node = tuple[Any, Trail]  # a value, and the keys that lead to it
_Step = tuple[str, int | None, tuple[str, str] | None]

_STEP = re.compile(r'(?:"([^"]+)"|([^.\[\]"|]+))(?:\[(?:(\d{1,9})|([^=\]]+)=([^\]]*))\])?(?:\.(?!$)|$)')
_SPACES = re.compile(r"\s+")


class KeyPaths:
    def __init__(self, decimal_mark: str = ".") -> None:
        self._decimal_mark = decimal_mark

    def open(self, text: str) -> Node:
        return value_of(text), ()

    def compile(self, path: str) -> Find:
        choices = _choices(path)

        def find(start: Node) -> list[Node]:
            found = []
            for steps in choices:
                nodes = [start]
                for step in steps:
                    nodes = _follow(nodes, step)
                found += nodes
            return found

        return find

    def keys(self, node: Node) -> Iterable[str]:
        return node[0] if isinstance(node[0], dict) else ()

    def needs(self, path: str) -> Needs:
        choices = _choices(path)
        return frozenset(steps[0][0] for steps in choices) if all(choices) else None

    def text(self, node: Node) -> str:
        """A JSON number has a point whatever its sender writes in text, so it is given as that text would be."""
        text = _text(node[0])
        return text if isinstance(node[0], str) else text.replace(".", self._decimal_mark)

    def is_value(self, node: Node) -> bool:
        return not isinstance(node[0], dict | list)

    def lines(self, root: Node) -> Callable[[Node], int | None]:
        return _Lines(root[0]).of


def qualifiers(path: str, start: Node, found: Node) -> Iterator[Trail]:
    """The values that the conditions of a path tested on its way to this node."""
    trail, at = found[1], len(start[1])
    for _, _, condition in _steps(path.strip()):
        at += 2 if at + 1 < len(trail) and isinstance(trail[at + 1], int) else 1
        if condition:
            yield (*trail[:at], condition[0])


def _choices(path: str) -> list[list[_Step]]:
    return [_steps(choice.strip()) for choice in path.split(" | ")]


@lru_cache(maxsize=4096)
def _steps(path: str) -> list[_Step]:
    steps: list[_Step] = []
    at = 1 if path == "." else 0
    while at < len(path) or not path:
        found = _STEP.match(path, at)
        if not found:
            raise PathError(f"{path!r} is not a path like totals.due, stops[0].city or references[type=PO].value")
        quoted, bare, index, key, value = found.groups()
        steps.append((quoted or bare, int(index) if index else None, (key, value) if key else None))
        at = found.end()
    return steps


def _follow(nodes: list[Node], step: _Step) -> list[Node]:
    found = []
    for holder, trail in nodes:
        if isinstance(holder, dict) and (value := holder.get(step[0])) is not None:
            found += _chosen(value, trail, step)
    return found


def _chosen(value: Any, trail: Trail, step: _Step) -> list[Node]:
    """A list stands for each of its items."""
    key, index, condition = step
    found: list[Node] = [(value, (*trail, key))]
    if isinstance(value, list):
        found = [(item, (*trail, key, at)) for at, item in enumerate(value)]
    if condition:
        name, wanted = condition
        return [each for each in found if isinstance(each[0], dict) and _text(each[0].get(name)) == wanted]
    return found if index is None else found[index : index + 1]


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value.replace("\0", " ").strip()  # fixed-width exports pad with NULs
    return "" if value in (None, {}, []) else _SPACES.sub(" ", indented(value))


class _Lines:
    """The line of the indented text that a value begins on. Only the lists and objects on its way are numbered."""

    def __init__(self, root: Any) -> None:
        self._root = root
        self._offsets: dict[int, Any] = {}  # by a list's or object's id: the lines from it to each member

    def of(self, node: Node) -> int:
        line = 1
        value: Any = self._root
        for key in node[1]:
            if id(value) not in self._offsets:
                is_object: bool = isinstance(value, dict)
                starts = accumulate(map(_height, value.values() if is_object else value), initial=1)
                self._offsets[id(value)] = dict(zip(value, starts, strict=False)) if is_object else [*starts]
            line, value = line + self._offsets[id(value)][key], value[key]
        return line


def _height(value: Any) -> int:
    if value and isinstance(value, dict | list):
        return 2 + sum(map(_height, value.values() if isinstance(value, dict) else value))
    return 1
