"""YAML as people write it: every scalar is text, and every key remembers its file and line."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import yaml

from crossdock.errors import CrossdockError
from crossdock.files import yaml_mistakes


class Place(NamedTuple):
    file: str
    line: int
    path: str = ""

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}" + (f", {self.path}" if self.path else "")


class PlacedError(CrossdockError):
    """A mistake in a configuration or spec, with where it is."""

    def __init__(self, place: Place, problem: str) -> None:
        super().__init__(place, problem)

    def __str__(self) -> str:
        return "{}: {}".format(*self.args)


class Table(dict[str, Any]):
    """A YAML mapping."""

    def __init__(self, place: Place) -> None:
        self.place = place
        self.places: dict[str, Place] = {}

    def place_of(self, *path: str | int) -> Place:
        """The place of the deepest key that the path reaches. Steps that lead nowhere are passed over."""
        node: Any = self
        place = self.place
        for step in path:
            if isinstance(node, Table) and step in node:
                node, place = node[str(step)], node.places[str(step)]
            elif isinstance(node, list) and isinstance(step, int) and step < len(node):
                node = node[step]
                place = node.place if isinstance(node, Table) else place
        return place


def load(source: bytes | str, file: str) -> Table:
    try:
        root = yaml.compose(source, yaml.CBaseLoader)
        table = Table(Place(file, 1)) if root is None else _convert(root, Place(file, 1))
    except yaml.MarkedYAMLError as error:
        line, advice = yaml_mistakes.explain(error, source)
        raise PlacedError(Place(file, line), f"this is not valid YAML: {advice}") from None
    except yaml.YAMLError:
        raise PlacedError(Place(file, 1), "this is not text that YAML can read: save it as UTF-8") from None
    except RecursionError:
        raise PlacedError(Place(file, 1), "an alias refers to itself") from None
    if not isinstance(table, Table):
        raise PlacedError(Place(file, 1), "expected keys and values")
    return table


def merge(tables: Sequence[Table]) -> Table:
    """Later tables laid over earlier ones, key by key. An empty value removes the key."""
    merged = Table(tables[-1].place)
    for table in tables:
        for key, value in table.items():
            if value == "" and key in merged:
                del merged[key]
                continue
            both = isinstance(value, Table) and isinstance(merged.get(key), Table)
            merged[key] = merge([merged[key], value]) if both else value
            merged.places[key] = table.places[key]
    return merged


def _convert(node: yaml.Node, place: Place) -> Any:
    if isinstance(node, yaml.ScalarNode):
        return node.value
    if isinstance(node, yaml.SequenceNode):
        return [
            _convert(item, Place(place.file, item.start_mark.line + 1, f"{place.path}[{index}]"))
            for index, item in enumerate(node.value)
        ]
    table = Table(place)
    for key_node, value in node.value:
        key = key_node.value if isinstance(key_node, yaml.ScalarNode) else "?"
        here = Place(place.file, key_node.start_mark.line + 1, f"{place.path}.{key}" if place.path else key)
        if key in table:
            raise PlacedError(here, f"this key is on line {table.places[key].line} already")
        table[key], table.places[key] = _convert(value, here), here
    return table
