"""A spec's `ties`: the numbers in a mapped object that say which order, load or invoice it is about."""

from collections.abc import Collection, Iterable
from typing import Any

from crossdock.bills.numbers import comparable, scacs_among
from crossdock.files.yaml_file import PlacedError, Table
from crossdock.mapping.definition import Field, SpecFile, field_at
from crossdock.mapping.fields import Data
from crossdock.ties import CARRIED_ORDER, INVOICE, LOAD, ORDER, SCHEDULE, Kind, Tie, subject_of

type Path = tuple[str, ...]

# For a spec that names none.
_USUAL = {ORDER: ["purchaseOrder"], LOAD: ["shipmentId"], INVOICE: ["invoiceNumber"], "references": ["references"]}
_SECTIONS = (ORDER, LOAD, INVOICE, CARRIED_ORDER, "references")
_QUALIFIERS = ("type", "code", "referenceType", "typeCode")


class TieReader:
    def __init__(self, file: SpecFile, fields: tuple[Field, ...], table: Table) -> None:
        stated = table.get("ties", {})
        has_own = any(section in stated for section in _SECTIONS)
        paths = {
            section: _named(stated, section, fields) if has_own else _present(_USUAL.get(section, ()), section, fields)
            for section in _SECTIONS
        }
        self._references = paths.pop("references")
        self._values: list[tuple[Any, Path]] = [(kind, path) for kind, some in paths.items() for path in some]
        orders: Kind = CARRIED_ORDER if CARRIED_ORDER in stated else ORDER
        self._kinds = {sort: orders if kind == ORDER else kind for sort, kind in file.ties.reference_types.items()}
        self._subject = file.ties.subject or (INVOICE if file.shape else None)
        self._type = file.document
        self._shown = _named(stated, "shows", fields)

    def ties(self, data: Data, originals: Iterable[str] = (), placeholders: Collection[str] = ()) -> list[Tie]:
        """`originals` are the numbers of bills that it adjusts."""
        found: dict[tuple[Kind, str], Tie] = {}
        seen = set[Kind]()  # the kinds that have their first tie
        for kind, texts, is_named in self._lists(data, originals):
            if len(texts) == 1:
                if (number := comparable(texts[0], (), placeholders)) and (kind, number) not in found:
                    found[kind, number] = Tie(kind, number, texts[0], is_named and kind not in seen)
                    seen.add(kind)
                continue
            numbers = {number: text for text in dict.fromkeys(texts) if (number := comparable(text, (), placeholders))}
            several = len(numbers) > 1
            for number, text in numbers.items():
                if (first := found.get((kind, number))) is None:
                    found[kind, number] = Tie(kind, number, text, is_named and not (several or kind in seen), several)
                elif several:
                    found[kind, number] = Tie(kind, number, first.text, first.main, several)
                seen.add(kind)
        if isinstance(carrier := data.get("carrier"), str):
            carrier = carrier.upper()
            for tie in [tie for tie in found.values() if tie.number.startswith(carrier) and tie.kind == LOAD]:
                # A carrier writes a load's number with its own code in front, or without.
                if number := comparable(tie.text, scacs_among([carrier])):
                    found.setdefault((LOAD, number), Tie(LOAD, number, tie.text, several=tie.several))
        return list(found.values())

    def subject(self, ties: list[Tie]) -> str | None:
        """An adjustment has the subject of the one bill that it names."""
        if self._subject == SCHEDULE:
            return subject_of(SCHEDULE, self._type)
        named = [tie for tie in ties if tie.kind == self._subject]
        if self._subject == INVOICE and len(named) == 2 and named[0].main:
            del named[0]
        return subject_of(named[0].kind, named[0].number) if named else None

    def guessed(self, ties: list[Tie], identifiers: Iterable[str]) -> list[Tie]:
        """Of a pruned document only its number is known for what it is. Each other identifier may be of any kind.

        Such a tie has no text, and counts as one of several, so that a trace takes care in following it.
        """
        kinds = {kind for kind, _ in self._values} | ({*self._kinds.values()} if self._references else set())
        kinds -= {ORDER} if self._subject == ORDER else {INVOICE} if self._subject else set()
        numbers = {*filter(None, map(comparable, identifiers))}
        known = {(tie.kind, tie.number) for tie in ties}
        guesses = [(kind, number) for kind in kinds for number in numbers if (kind, number) not in known]
        return ties + [Tie(kind, number, "", several=True) for kind, number in guesses]

    def says(self, data: Data) -> list[str]:
        return list(dict.fromkeys(value for path in self._shown for value in values_at(data, path)))

    def _lists(self, data: Data, originals: Iterable[str]) -> list[tuple[Kind, list[str], bool]]:
        """The values of each field that the spec names, and then those of each type of reference."""
        by_type: dict[str, list[str]] = {}
        for path in self._references:
            for reference in items_at(data, path):
                if isinstance(reference, dict) and (value := reference.get("value") or reference.get("reference")):
                    for qualifier in _QUALIFIERS:
                        if (sort := str(reference.get(qualifier))) in self._kinds:
                            by_type.setdefault(sort, []).append(str(value))
                            break
        lists = [(kind, values_at(data, path), True) for kind, path in self._values]
        lists += [(self._kinds[sort], values, False) for sort, values in by_type.items()]
        return lists + [(INVOICE, [original], False) for original in originals]


def values_at(data: Data, path: Path) -> list[str]:
    """Every value at a dotted path, through any lists on the way. A field that is not there has none."""
    value = data.get(path[0])
    if isinstance(value, str):
        return [value]
    return [str(one) for one in items_at(data, path)] if value is not None else []


def items_at(data: Data, path: Path) -> list[Any]:
    first = data.get(path[0])
    found: list[Any] = first if isinstance(first, list) else [] if first is None else [first]
    for name in path[1:] if found else ():
        holders, found = found, []
        for holder in holders:
            if isinstance(value := holder.get(name) if isinstance(holder, dict) else None, list):
                found += value
            elif value is not None:
                found.append(value)
    return found


def _named(stated: Table, section: str, fields: tuple[Field, ...]) -> list[Path]:
    """A site's spec may have removed a field that the built-in one names."""
    names = stated.get(section) or []
    present = _present(names, section, fields)
    if len(present) < len(names) and not stated.places[section].file.startswith("built-in "):
        missing = next(name for name in names if tuple(name.split(".")) not in present)
        wanted = "a list of references" if section == "references" else "a value"
        raise PlacedError(stated.places[section], f"{missing!r} is not {wanted} under `fields`")
    return present


def _present(names: Iterable[str], section: str, fields: tuple[Field, ...]) -> list[Path]:
    found = ((name, field_at(fields, name)) for name in names)
    wants_objects = section == "references"
    return [tuple(name.split(".")) for name, field in found if field and (field.fields is not None) == wants_objects]
