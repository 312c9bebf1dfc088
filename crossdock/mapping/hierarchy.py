"""Loops that name their parent, as X12's HL and EDIFACT's CPS do, nested accordingly."""

from collections.abc import Iterator

from crossdock.mapping.layout import Node, Row, loop_key
from crossdock.syntax.envelope import ELEMENT, element
from crossdock.syntax.issues import quoted

DEEPEST = 64


def ancestors_key(tag: str) -> str:
    return ELEMENT + tag


def nest(root: Node, tag: str, deepest: int) -> Iterator[tuple[Row, str]]:
    """Give each level all its descendants as inner loops, and its ancestors. Yields the levels at fault."""
    below, above = loop_key(tag), ancestors_key(tag)
    levels: dict[str, Node] = {}
    for node in root.get(below, ()):
        row = node[tag][0]
        name = element(row, 2).lstrip("0")
        parent = levels.get(name)
        if name and parent is None:
            yield row, f"names the parent {quoted(element(row, 2))}, but no level before it has that number"
        elif parent and len(parent.get(above, ())) + 2 > deepest:
            yield row, f"is nested deeper than the limit of {deepest} levels (limits.nesting)"
        elif parent:
            node[above] = [parent, *parent.get(above, ())]
            for ancestor in node[above]:
                ancestor.setdefault(below, []).append(node)
        levels[element(row, 1).lstrip("0") or "0"] = node
