"""Changing what a YAML file says, and no other byte of it, so that its comments, quotes and layout stay.

The text is parsed, its first difference from the wanted data is spliced away, and so on until none is left. The result
has therefore been read back whole. Libraries that load and dump again move or drop the comments beside a removed key.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import yaml

from crossdock.errors import CrossdockError

WIDTH = 116
MOST_SPLICES = 2000

_BOM = "\ufeff"
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|null)$)[A-Za-z]([\w./ -]*[\w.])?")


class LayoutError(CrossdockError):
    def __init__(self) -> None:
        super().__init__("the file's layout, such as an anchor that is used elsewhere, needs this change made by hand")


@dataclass
class _Node:
    start: int
    end: int
    value: Any
    style: str = "whole"  # or flow or block, for a collection whose parts can be changed
    parts: list[_Node] = field(default_factory=list)  # of a mapping: key, value, key, value


class _Splice(NamedTuple):
    start: int
    end: int
    text: str = ""


def rewritten(source: str, wanted: dict[str, Any]) -> str:
    """Every scalar counts as text, as it does in `yaml_file`. Line ends and a byte-order mark are kept."""
    line_end = "\r\n" if 2 * source.count("\r\n") > source.count("\n") else "\n"
    supplied = "" if source.endswith("\n") else line_end  # so that the last line is like any other
    text, goal = source.removeprefix(_BOM) + supplied, as_text(wanted)
    for _ in range(MOST_SPLICES):
        try:
            root = _tree(text)
        except yaml.YAMLError, KeyError:
            break
        if root.value == goal:
            as_it_ended = text.removesuffix(supplied)  # unless that line end is part of a value
            return _BOM * source.startswith(_BOM) + (as_it_ended if _tree(as_it_ended).value == goal else text)
        splice = _difference(text, root, wanted)
        text = text[: splice.start] + re.sub(r"(?<!\r)\n", line_end, splice.text) + text[splice.end :]
    raise LayoutError


def as_text(value: Any) -> Any:
    """A copy, as it would be read back."""
    if isinstance(value, dict):
        return {key: as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [*map(as_text, value)]
    return value if isinstance(value, str) else json.dumps(value)


def flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(key)}: {flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(flow, value)) + "]"
    if isinstance(value, str) and _PLAIN.fullmatch(value):
        return value
    return json.dumps(value, ensure_ascii=not str(value).isprintable())


def block(value: dict[str, Any] | list[Any], column: int = 0) -> str:
    """A line for each entry, or several where it is long or deep."""
    if isinstance(value, list):
        return "".join(f"{' ' * column}- {flow(item)}\n" for item in value)
    lines = []
    for key, item in value.items():
        start = f"{' ' * column}{flow(key)}:"
        lines.append(f"{start} {flow(item)}\n" if _fits(item, len(start)) else f"{start}\n{block(item, column + 2)}")
    return "".join(lines)


def _fits(value: Any, column: int) -> bool:
    if not (value and isinstance(value, dict | list)):
        return True
    parts = [*value.values()] if isinstance(value, dict) else value
    tables = sum(isinstance(part, dict) or (isinstance(part, list) and dict in map(type, part)) for part in parts)
    has_rows = isinstance(value, list) and any(isinstance(part, dict) and len(part) > 2 for part in parts)
    return tables < 2 and not has_rows and column + len(flow(value)) < WIDTH


def _tree(text: str) -> _Node:
    events, anchors = yaml.parse(text, yaml.CBaseLoader), dict[str, Any]()

    def nodes(within: _Node | None) -> Iterator[_Node]:
        for event in events:
            assert event.start_mark
            assert event.end_mark
            start, end = event.start_mark.index, event.end_mark.index
            if isinstance(event, yaml.CollectionEndEvent) and within:
                within.end = end
                return
            if isinstance(event, yaml.AliasEvent):
                yield _Node(start, end, anchors[str(event.anchor)])
            elif isinstance(event, yaml.ScalarEvent):
                anchors[str(event.anchor)] = event.value
                yield _Node(start, start + len(text[start:end].rstrip()), event.value)
            elif isinstance(event, yaml.CollectionStartEvent):
                node = _Node(start, end, None, "flow" if event.flow_style else "block")
                node.parts = list(nodes(node))
                if node.style == "block":
                    node.end = node.parts[-1].end  # and not after the comments that follow it
                values = [part.value for part in node.parts]
                is_mapping = isinstance(event, yaml.MappingStartEvent)
                node.value = dict(zip(values[::2], values[1::2], strict=True)) if is_mapping else values
                anchors[str(event.anchor)] = node.value
                yield node

    return next(nodes(None), _Node(len(text), len(text), ""))


def _difference(text: str, node: _Node, wanted: Any) -> _Splice:
    if node.style == "block" and not isinstance(wanted, type(node.value)):
        wanted = type(node.value)()  # it is emptied first, so that the comments in it stay
    if node.style != "whole" and isinstance(wanted, type(node.value)):
        return (_in_mapping if isinstance(wanted, dict) else _in_list)(text, node, wanted)
    return _Splice(node.start, node.end, " " * (node.start == node.end) + flow(wanted))


def _in_mapping(text: str, node: _Node, wanted: dict[str, Any]) -> _Splice:
    entries = list(zip(node.parts[::2], node.parts[1::2], strict=True))
    if added := {name: value for name, value in wanted.items() if name not in node.value}:
        if node.style == "flow":
            return _appended(node, flow(added)[1:-1])
        end = _line_end(text, node.end)
        return _Splice(end, end, block(added, _column(text, entries[-1][0].start)))
    for key, value in entries:
        if key.value not in wanted:
            return _removed(text, node, key.start, value.end)
    key, value = next((key, value) for key, value in entries if value.value != as_text(wanted[key.value]))
    new = wanted[key.value]
    if node.style == "block" and not value.value and new and isinstance(new, dict | list):
        end = _line_end(text, value.end)
        return _Splice(key.end, end, f":{text[value.end : end]}{block(new, _column(text, key.start) + 2)}")
    return _difference(text, value, new)


def _in_list(text: str, node: _Node, wanted: list[Any]) -> _Splice:
    old, new, items = node.value, as_text(wanted), node.parts
    at = next((at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), None)
    at = min(len(old), len(new)) if at is None else at
    starts = [_dash_before(text, item.start) if node.style == "block" else item.start for item in items]
    if len(old) > len(new):
        return _removed(text, node, starts[at], items[at].end)
    if len(old) < len(new) and node.style == "flow":
        added = flow(wanted[at])
        return _Splice(starts[at], starts[at], f"{added}, ") if at < len(old) else _appended(node, added)
    if len(old) < len(new):
        place = _line_end(text, items[at - 1].end) if at else starts[0] - _column(text, starts[0])
        return _Splice(place, place, block([wanted[at]], _column(text, starts[0])))
    if node.style == "block" and new[at] in old[at + 1 :] and old[at] in new[at + 1 :]:
        other = old.index(new[at], at + 1)  # it has moved up, and takes its comments along
        start = _line_end(text, items[at - 1].end) if at else starts[0] - _column(text, starts[0])
        middle, end = _line_end(text, items[other - 1].end), _line_end(text, items[other].end)
        return _Splice(start, end, text[middle:end] + text[start:middle])
    return _difference(text, items[at], wanted[at])


def _appended(node: _Node, addition: str) -> _Splice:
    place = node.parts[-1].end if node.parts else node.end - 1
    return _Splice(place, place, ", " * bool(node.parts) + addition)


def _removed(text: str, within: _Node, start: int, end: int) -> _Splice:
    """A comment on the entry's own lines goes with it."""
    if within.style == "flow":
        if comma := re.compile(r"(\s|#.*)*+, *").match(text, end):
            return _Splice(start, comma.end())
        before = text[:start].rstrip(" ")
        return _Splice(len(before) - 1 if before.endswith(",") else start, end)
    line = start - _column(text, start)
    if text[line:start].strip():  # the first key after a list's dash
        return _Splice(start, len(text[: _line_end(text, end)].rstrip("\r\n")))
    return _Splice(line, _line_end(text, end))


def _dash_before(text: str, position: int) -> int:
    dashes = re.finditer(r"^ *(-)(?=\s)", text[: position + 1], re.MULTILINE)
    return max((dash.start(1) for dash in dashes), default=position)


def _column(text: str, position: int) -> int:
    return position - text.rfind("\n", 0, position) - 1


def _line_end(text: str, position: int) -> int:
    return text.index("\n", position) + 1
