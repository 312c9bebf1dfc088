"""Settings as the file has them: nested tables and lists of text, in which each is reached by its keys."""

from typing import Any

type Keys = tuple[str | int, ...]


def value_at(tree: Any, keys: Keys) -> Any:
    """None if it is not there, or is blank."""
    for key in keys:
        if isinstance(key, int):
            tree = tree[key] if isinstance(tree, list) and key < len(tree) else None
        else:
            tree = tree.get(key) if isinstance(tree, dict) else None
    return None if tree == "" else tree


def put_at(tree: Any, keys: Keys, value: Any) -> None:
    """None removes it, along with any section that is then empty."""
    first, rest = keys[0], keys[1:]
    if rest:
        inner = value_at(tree, (first,)) or {}
        put_at(inner, rest, value)
        value = inner or None
    if value is not None:
        tree[first] = value
    elif isinstance(first, int) or first in tree:
        del tree[first]


def listed(written: Any) -> list[Any]:
    """Many settings take one value or a list."""
    return [] if written is None else [*written] if isinstance(written, list) else [written]
