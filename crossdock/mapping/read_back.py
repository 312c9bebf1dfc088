"""Whether a written document says what its data said."""

from collections.abc import Callable
from typing import Any

from crossdock.mapping.values import MisreadError, amount

_FEW = 100


def difference(given: Any, read: Any, label: str = "") -> str | None:
    """The first given value that was not read. What was not given may be read as anything."""
    if given is None or given == read:
        return None
    if isinstance(given, dict):
        prefix, inner = label and label + ".", read or {}
        return next(filter(None, (difference(given[name], inner.get(name), prefix + name) for name in given)), None)
    if isinstance(given, list):
        return _lost_item(given, read or [], label)
    return None if _same_number(given, read) else f"{label} is {given!r}, but would be read as {read!r}"


def _lost_item(given: list[Any], read: list[Any], label: str) -> str | None:
    """Other fields may have added to a list, and the layout may have changed its order."""
    if given and isinstance(given[0], str):  # a long text is read as the lines that it was broken into
        lines = f" {' '.join(map(str, read))} "
        if len(read) > len(given) and all(f" {text} " in lines for text in given):
            return None
    numbered = list(enumerate(given))
    if len(given) > _FEW:
        order = _order_for(given)
        numbered, read = sorted(numbered, key=lambda pair: order(pair[1])), sorted(read, key=order)
    unmatched = read[::-1]
    for index, item in numbered:
        places = range(len(unmatched) - 1, -1, -1)
        twin = next((at for at in places if not difference(item, unmatched[at])), None)
        if twin is None:
            here = f"{label}[{index}]"
            return difference(item, unmatched[-1] if unmatched else None, here) or f"{here} is empty"
        del unmatched[twin]
    return None


def _order_for(given: list[Any]) -> Callable[[Any], list[str]]:
    """By the values that every item has. In that order each item's twin is the first that is looked at."""
    if not isinstance(given[0], dict):
        return lambda item: [str(item)]
    names = [name for name in given[0] if all(isinstance(item.get(name), str | int) for item in given)]
    return lambda item: [str(item.get(name)) for name in names]


def _same_number(given: Any, read: Any) -> bool:
    try:
        return isinstance(read, str) and "." in f"{given}{read}" and amount(str(given)) == amount(read)
    except MisreadError:
        return False
