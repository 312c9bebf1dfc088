"""The levels of a ship notice, given nested or flat, as the flat lists with `id` and `parent` that a spec writes.

Which carton holds which line is never guessed. A level that names no parent gets one only if just one can hold it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from crossdock.mapping.definition import Field
from crossdock.mapping.encoding import tidied
from crossdock.mapping.fields import Data
from crossdock.mapping.hierarchy import DEEPEST
from crossdock.mapping.read_back import difference
from crossdock.mapping.spec import Spec
from crossdock.syntax.issues import quoted
from crossdock.syntax.writer import UnwritableError

ID, PARENT = "id", "parent"
_ITEM = re.compile(r"(?<![\w.])(\w+\[\d+\])(\.\w+)?")
_SELECTOR = re.compile(r"\([^)]*\)")


class Flattened(NamedTuple):
    data: Data
    places: dict[str, str] = {}  # where an item of a flat list was given: `lines[3]` as `orders[1].lines[0]`

    def as_given(self, text: str) -> str:
        """A message about the flat data, with each field named as the sender wrote it."""

        def place(found: re.Match[str]) -> str:
            return self.places.get(found[0]) or self.places.get(found[1], found[1]) + (found[2] or "")

        return _ITEM.sub(place, text)


class _Kind(NamedTuple):
    """A key under which levels can be given."""

    holder: Field  # the flat list that they go in
    values: dict[str, str]  # that the key implies, as `pallets` does a level code


@dataclass(eq=False)
class _Level:
    holder: Field
    data: Data
    place: str
    rank: int  # outer levels have lower ones
    is_known: bool = True  # whether its rank is that of a kind which the spec names
    parent: _Level | None = None
    children: list[_Level] = field(default_factory=list)

    def line(self) -> Iterator[_Level]:
        """Itself and those above it."""
        level: _Level | None = self
        for _ in range(DEEPEST + 1):  # stated parents may go in a circle, which writing reports
            if level is None:
                return
            yield level
            level = level.parent


def flattened(spec: Spec, data: Data) -> Flattened:
    """What is malformed in other ways is left as it is, for writing to report."""
    kinds = _kinds(spec)
    if not kinds:
        return Flattened(data)
    levels = list(_gather(kinds, data, "", None, 0))
    holders = list(dict.fromkeys(kind.holder for kind in kinds.values()))
    if any(level.data.get(name) for level in levels for name in (ID, PARENT)):
        _number(sorted(levels, key=lambda level: holders.index(level.holder)))
    nested = [level for level in levels if level.parent and not level.data.get(PARENT)]
    roots = _link(levels)
    if len(holders) > 1:
        roots = _adopt_orphans(levels, roots, holders)
        _refuse_beside_empty(nested)
        _refuse_misplaced(levels, holders[0])
    _number(list(_downwards(roots)))
    flat = {name: value for name, value in data.items() if name not in kinds}
    places = {}
    for level in levels:
        if level.parent and not level.data.get(PARENT):
            level.data[PARENT] = level.parent.data[ID]
        items = flat.setdefault(level.holder.name, [])
        places[f"{level.holder.name}[{len(items)}]"] = level.place
        items.append(level.data)
    if len(holders) == 1:
        _place_contents(spec, flat, holders[0], levels, places)
    return Flattened(flat, places)


def with_nested_form(spec: Spec, schema: dict[str, Any]) -> dict[str, Any]:
    """The schema of a spec's data, which also tells of the nested form that `send` takes."""
    if not (kinds := _kinds(spec)):
        return schema
    nested = {
        name: {"type": "array", "writeOnly": True, "items": {"$ref": f"#/$defs/{kind.holder.name}"}}
        | ({"description": f"As `{kind.holder.name}`, with {_listed(kind.values)}"} if kind.values else {})
        for name, kind in kinds.items()
    }
    inner = {name: nested[name] for name in _inner(kinds)}
    properties, definitions = dict(schema["properties"]), {}
    for name in {kind.holder.name: None for kind in kinds.values()}:
        item = properties[name]["items"]
        properties[name] = properties[name] | {"items": item | {"properties": item["properties"] | inner}}
        own = {key: _optional(value) for key, value in item["properties"].items() if key != PARENT}
        definitions[name] = {"type": "object", "properties": own | inner}
    description = (
        f"What is received has flat lists of levels, tied by `{ID}` and `{PARENT}`. To send, give them so, or else "
        f"nested with no ids: any level may hold {', '.join(f'`{name}`' for name in inner)}. "
        "In what is sent, a key with no value may be left out."
    )
    others = {name: its for name, its in nested.items() if name not in properties}
    return schema | {"description": description, "properties": properties | others, "$defs": definitions}


def _kinds(spec: Spec) -> dict[str, _Kind]:
    """From the outermost to the innermost. The other names for a list come before its own."""
    holders = {
        one.name: one
        for one in spec.fields
        if [_SELECTOR.sub("", path) for path in one.each] == [spec.file.hierarchy]
        and {ID, PARENT} <= {inner.name for inner in one.fields or ()}
    }
    kinds = {}
    for name, holder in holders.items():
        for alias, said in spec.file.write.levels.items():
            if said.get("list") == name:
                kinds[alias] = _Kind(holder, {key: value for key, value in said.items() if key != "list"})
        kinds[name] = _Kind(holder, {})
    return kinds


def _inner(kinds: dict[str, _Kind]) -> list[str]:
    """The keys that may stand within a level. Where there are several lists, nothing holds the first."""
    outermost = next(iter(kinds.values())).holder
    return [name for name, kind in kinds.items() if kind.holder is not outermost] or list(kinds)


def _are_objects(given: Any) -> bool:
    return given is None or (isinstance(given, list) and all(isinstance(item, dict) for item in given))


def _gather(kinds: dict[str, _Kind], data: Data, prefix: str, parent: _Level | None, depth: int) -> Iterator[_Level]:
    inner = _inner(kinds)
    for name in inner if parent else kinds:
        if not _are_objects(data.get(name)):
            raise UnwritableError(f"{prefix}{name} must be a list of objects")
        for index, item in enumerate(data.get(name) or ()):
            place, (holder, implied) = f"{prefix}{name}[{index}]", kinds[name]
            if depth >= DEEPEST:
                raise UnwritableError(f"{place.partition('.')[0]} is nested deeper than {DEEPEST} levels")
            if parent and item.get(PARENT) not in (None, parent.data.get(ID)):
                raise UnwritableError(f"{place} stands within {parent.place}, so leave out its `{PARENT}`")
            own = implied | {key: value for key, value in item.items() if key not in inner}
            level = _Level(holder, own, place, *_rank(kinds, holder, own), parent)
            if parent:
                parent.children.append(level)
            yield level
            yield from _gather(kinds, item, place + ".", level, depth + 1)


def _rank(kinds: dict[str, _Kind], holder: Field, data: Data) -> tuple[int, bool]:
    """By what it is, and not by the key that it came under: a package with a pallet's code is a pallet."""
    values = {one.name: data.get(one.name) or one.default for one in holder.fields or ()}
    return next(
        (rank, bool(kind.values))
        for rank, kind in enumerate(kinds.values())
        if kind.holder is holder and all(values.get(key) == its for key, its in kind.values.items())
    )


def _number(levels: list[_Level]) -> None:
    taken = {_plain(level.data.get(ID)) for level in levels}
    free = (number for number in map(str, count(1)) if number not in taken)
    for level in levels:
        level.data[ID] = level.data.get(ID) or next(free)


def _plain(number: Any) -> str:
    return str(number).strip().lstrip("0")


def _link(levels: list[_Level]) -> list[_Level]:
    """Follow each stated `parent`. Gives the levels that have none."""
    numbered: dict[str, _Level] = {}
    for level in levels:
        if level.data.get(ID):
            numbered.setdefault(_plain(level.data[ID]), level)
    roots = []
    for level in (level for level in levels if level.parent is None):
        if level.data.get(PARENT):
            level.parent = numbered.get(_plain(level.data[PARENT]))
            if level.parent:
                level.parent.children.append(level)
        elif numbered.get(_plain(level.data.get(ID)), level) is level:  # an order that is also a line is one level
            roots.append(level)
    return roots


def _downwards(roots: list[_Level]) -> Iterator[_Level]:
    """Each level before those that it holds."""
    waiting = roots[::-1]
    while waiting:
        yield (level := waiting.pop())
        waiting += reversed(level.children)


def _adopt_orphans(levels: list[_Level], roots: list[_Level], holders: list[Field]) -> list[_Level]:
    """Gives the levels that stay at the top."""
    top = [level for level in roots if level.holder is holders[0]]
    orphans = sorted((level for level in roots if level.holder is not holders[0]), key=lambda level: level.rank)
    if orphans and not any(level.holder is holders[0] for level in levels):
        top.append(_Level(holders[0], {}, f"{holders[0].name}[0]", 0))
        levels.insert(0, top[0])
    by_rank: dict[int, list[_Level]] = {}
    for level in sorted(levels, key=lambda level: level.rank, reverse=True):
        by_rank.setdefault(level.rank, []).append(level)
    described = {level for level in levels if level.children and level.holder is not holders[0]}
    indexes: dict[tuple[int, str], dict[str, set[_Level]]] = {}
    for orphan in orphans:
        held = {level.rank for level in _downwards([orphan])}
        outer = next((rank for rank in by_rank if rank < orphan.rank and rank not in held), None)
        if outer is None:
            top.append(orphan)
            continue
        named = _named_by(orphan, by_rank[outer], indexes)
        possible = list(named) if named else by_rank[outer]
        # One whose contents are given may not hold this too. Nor do we know where a package of another kind belongs.
        is_unclear = possible[0] in described or (possible[0].holder is orphan.holder and not orphan.is_known)
        if len(possible) > 1 or (is_unclear and not named):
            raise _unknown(orphan.place, [level.place for level in by_rank[outer]], orphan.holder.name)
        orphan.parent = possible[0]
        orphan.parent.children.append(orphan)
    return top


def _refuse_beside_empty(nested: list[_Level]) -> None:
    """Lines beside a carton whose contents are not given are most likely meant to be in it."""
    for (parent, _), level in {(level.parent, level.rank): level for level in reversed(nested)}.items():
        outer = (one for one in (parent.children if parent else ()) if one.rank < level.rank and not one.children)
        if options := [one.place for one in outer if one.holder is not level.holder or level.is_known]:
            raise _unknown(level.place, options, level.holder.name)


def _refuse_misplaced(levels: list[_Level], outermost: Field) -> None:
    """A pallet in a carton, or a line that names another order than the one that holds it."""
    for level in levels:
        above = [one for one in level.line() if one is not level and one.holder is not outermost]
        for one in above if level.is_known else ():
            if one.holder is level.holder and one.is_known and one.rank > level.rank:
                raise UnwritableError(f"{level.place} cannot be within {one.place}: nest them the other way round")
        for name, path, said in _said_of_those_above(level):
            stated = [value for one in above for value in _values_from(path, one.holder, one.data)]
            if stated and (other := next((value for value in said if value.strip() not in map(str.strip, stated)), "")):
                raise UnwritableError(
                    f"{level.place}.{name} is {quoted(other)}, but the level that holds it has {quoted(stated[0])}"
                )


def _said_of_those_above(level: _Level) -> Iterator[tuple[str, str, list[str]]]:
    """Each field that is read from a level above, with the element that it is read from, and its values."""
    for one in level.holder.fields or ():
        for source in one.sources:
            if source.path.startswith("^") and (said := _texts(level.data.get(one.name))):
                yield one.name, source.path.rpartition("/")[2], said


def _named_by(
    orphan: _Level, candidates: list[_Level], indexes: dict[tuple[int, str], dict[str, set[_Level]]]
) -> set[_Level]:
    """Those that have what the level says of the ones above it, such as a line's order number or carton mark."""
    found = []
    for _, path, said in _said_of_those_above(orphan):
        if (key := (candidates[0].rank, path)) not in indexes:
            indexes[key] = {}
            for candidate in candidates:
                for level in candidate.line():
                    for value in _values_from(path, level.holder, level.data):
                        indexes[key].setdefault(value, set()).add(candidate)
        found += [indexes[key].get(value, set()) for value in said]
    return set.intersection(*sorted(found, key=len)) if found else set()


def _values_from(path: str, holder: Field, data: Any) -> Iterator[str]:
    """What an object gives for one element, under any field."""
    for one in holder.fields or () if isinstance(data, dict) else ():
        value = data.get(one.name)
        if any(source.path == path for source in one.sources):
            yield from _texts(value)
        elif one.fields and value:
            for item in value if isinstance(value, list) else [value]:
                yield from _values_from(path, one, item)


def _texts(value: Any) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if item and isinstance(item, str)]


def _place_contents(spec: Spec, flat: Data, holder: Field, levels: list[_Level], places: dict[str, str]) -> None:
    """A DESADV's lines are no levels. Those that are given beside its levels must be in one, or have one to go in."""
    for one in spec.fields:
        is_of_all_levels = any(path.startswith(f"{spec.file.hierarchy}/") for path in one.each)
        twin = next((inner for inner in holder.fields or () if inner.name == one.name), None)
        if not (is_of_all_levels and twin and flat.get(one.name) and len(levels) > 1):
            continue
        try:
            given = tidied((one, holder), {name: flat[name] for name in (one.name, holder.name)})
        except UnwritableError as error:
            raise UnwritableError(Flattened(flat, places).as_given(str(error))) from None
        within = [item for level in given[holder.name] for item in level.get(one.name) or ()]
        innermost = [level for level in levels if not level.children]
        if not within and len(innermost) == 1:
            innermost[0].data[one.name] = flat.pop(one.name)
            places[f"{holder.name}[{levels.index(innermost[0])}].{one.name}"] = one.name
        elif difference(given[one.name], within):
            options = ", ".join(level.place for level in (innermost if len(innermost) > 1 else levels)[:3])
            raise UnwritableError(
                f"nothing says which level holds which of `{one.name}` ({options}): "
                f"give each in the `{one.name}` of its level, and leave out the list at the top"
            )


def _unknown(place: str, options: list[str], name: str) -> UnwritableError:
    if len(options) == 1:
        question = f"whether {options[0]} holds {place}"
    else:
        more = f" or {len(options) - 3} more" if len(options) > 3 else ""
        question = f"which of {', '.join(options[:3])}{more} holds {place}"
    return UnwritableError(
        f"nothing says {question}: nest it there, in a list `{name}` of that level, "
        f"or give that level an `{ID}` and this one the same as its `{PARENT}`"
    )


def _optional(schema: dict[str, Any]) -> dict[str, Any]:
    """The same, with no key required at any depth."""
    loose = {key: value for key, value in schema.items() if key != "required"}
    if "items" in loose:
        loose["items"] = _optional(loose["items"])
    if "properties" in loose:
        loose["properties"] = {name: _optional(its) for name, its in loose["properties"].items()}
    return loose


def _listed(values: dict[str, str]) -> str:
    return ", ".join(f"`{name}` {value}" for name, value in values.items())
