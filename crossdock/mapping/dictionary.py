"""What each segment and element is: its name, type, length, and whether it is mandatory."""

import re
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from crossdock.files.yaml_file import PlacedError, Table
from crossdock.mapping.values import ELEMENT_TYPES, Convert, MisreadError

_KEY = re.compile(r"(\d\d)(?:\.([1-9]\d?))?")
_ENTRY = re.compile(r"(?P<type>\w+)(?: (?P<longest>\d{1,9}))?(?P<required> !)?(?P<informs> \?)? (?P<name>.+)")


@dataclass(frozen=True, slots=True)
class Element:
    """An element, or with `component` one part of a composite."""

    tag: str
    index: int
    component: int | None
    name: str
    type: str
    convert: Convert | None
    longest: int | None
    required: bool
    only_informs: bool = False  # a value that cannot be read is a warning, and is left out of the data

    @property
    def read(self) -> Convert | None:
        """`convert`, as mapping uses it."""
        return partial(_or_nothing, self.convert) if self.convert and self.only_informs else self.convert

    @property
    def reference(self) -> str:
        return f"{self.tag}{self.index:02}" + (f".{self.component}" if self.component else "")


@dataclass(frozen=True, slots=True)
class Segment:
    name: str
    elements: dict[tuple[int, int | None], Element]
    composites: frozenset[int]


class Dictionary:
    """A spec's `segments`."""

    def __init__(self, table: Table) -> None:
        self._segments = {tag: _parse(tag, entries) for tag, entries in table.items()}

    def get(self, tag: str) -> Segment | None:
        return self._segments.get(tag)

    def limited(self, lengths: dict[tuple[str, int, int], int]) -> Dictionary:
        """With the greatest lengths of one release, by tag, element and component."""

        def shortened(one: Element) -> Element:
            return replace(one, longest=lengths.get((one.tag, one.index, one.component or 1), one.longest))

        limited = copy(self)
        limited._segments = {
            tag: replace(segment, elements={key: shortened(one) for key, one in segment.elements.items()})
            for tag, segment in self._segments.items()
        }
        return limited

    def describe(self, tag: str) -> str:
        segment = self.get(tag)
        return f"{tag} ({segment.name})" if segment and segment.name else tag


def _or_nothing(convert: Convert, text: str) -> Any:
    try:
        return convert(text)
    except MisreadError:
        return None


def _parse(tag: str, table: Table) -> Segment:
    elements = {}
    for key, text in table.items():
        if key == "name":
            continue
        where, entry = _KEY.fullmatch(key), _ENTRY.fullmatch(text)
        if not where or not entry or entry["type"] not in ELEMENT_TYPES:
            raise PlacedError(
                table.places[key],
                "write an element as `07: N2 12 ! name`: its position, then a type "
                f"({', '.join(ELEMENT_TYPES)}), its greatest length, `!` if it is mandatory, and its name",
            )
        index, part = int(where[1]), int(where[2]) if where[2] else None
        longest = int(entry["longest"]) if entry["longest"] else None
        convert = ELEMENT_TYPES[entry["type"]]
        marks = bool(entry["required"]), bool(entry["informs"])
        elements[index, part] = Element(tag, index, part, entry["name"], entry["type"], convert, longest, *marks)
    return Segment(table.get("name", ""), elements, frozenset(index for index, part in elements if part))
