"""A YAML table to a struct, or a mistake in a spec writer's words and with its line."""

import re
from typing import Any

import msgspec

from crossdock.files.yaml_file import PlacedError, Table

_WORDS = {
    "Object contains unknown field": "unknown key",
    "Object missing required field": "missing key",
    "Invalid enum value": "there is no such choice as",
    " | null": "",
    "`str`": "one value",
    "`object`": "keys and values",
    "`array`": "a list",
    "`bool`": "true or false",
    "`str | array`": "a path or a list of them",
}


def checked[T](table: Table, shape: type[T]) -> T:
    try:
        return msgspec.convert(table, shape, strict=False)
    except msgspec.ValidationError as error:
        problem, _, where = str(error).partition(" - at ")
        for theirs, ours in _WORDS.items():
            problem = problem.replace(theirs, ours)
        keys = _keys_at(where, table, shape) + re.findall(r"unknown key `(.*)`", problem)
        raise PlacedError(table.place_of(*keys), problem[0].lower() + problem[1:]) from None


def _keys_at(where: str, table: Table, shape: type) -> list[str]:
    """msgspec writes a key of a plain mapping as `[...]`, so each is tried alone to find the one at fault."""
    keys: list[str] = []
    node: Any = table
    for name in re.findall(r"\.(\w+)|\[\.\.\.\]", where):
        if not isinstance(node, Table):
            break
        keys.append(name or next((key for key in node if _fails(table, shape, [*keys, key], node[key])), ""))
        node = node.get(keys[-1])
    return keys


def _fails(table: Table, shape: type, keys: list[str], value: Any) -> bool:
    for key in reversed(keys):
        value = {key: value}
    try:
        msgspec.convert(table | value, shape, strict=False)
    except msgspec.ValidationError as error:
        return f"$.{keys[0]}" in str(error)
    return False
