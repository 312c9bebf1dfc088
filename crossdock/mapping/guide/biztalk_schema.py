"""An EDI schema in the XSD form that BizTalk and Logic Apps use, read into loops, segments and elements."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from crossdock.errors import CrossdockError
from crossdock.mapping.guide.rules import UNLIMITED, Range

type Xml = etree._Element

_XS = "{http://www.w3.org/2001/XMLSchema}"
_ENVELOPE = ("ST", "SE", "UNH", "UNT")  # checked for every document, whatever its spec
_TAG = re.compile(r"[A-Z][A-Z0-9]{1,2}")
_BASE_TYPE = re.compile(r"(?:X12|EDIFACT)_(AN|ID|N\d?|R|DT|TM|A|B)(?:_|$)")
_TYPES = {"x12": {"N": "N0", "A": "AN", "B": "AN"}, "edifact": {"AN": "an", "ID": "an", "N": "n", "A": "a"}}
_NOTE_LETTERS = {"Paired": "P", "Required": "R", "Exclusion": "E", "Conditional": "C", "ListConditional": "L"}
_DEEPEST, _MOST_NODES = 20, 50_000


class SchemaError(CrossdockError):
    pass


class Element(NamedTuple):
    position: int
    name: str
    required: bool
    unused: bool = False
    type: str = ""
    length: Range = Range()
    pattern: str = ""
    code_list: str = ""
    components: tuple[Element, ...] = ()
    notes: tuple[str, ...] = ()


class Segment(NamedTuple):
    tag: str
    name: str
    elements: tuple[Element, ...]
    notes: tuple[str, ...]


class Part(NamedTuple):
    """A segment in its place. One that begins a loop has the rest of the loop."""

    segment: Segment
    occurs: Range
    loop: tuple[Part, ...] | None = None


class Schema(NamedTuple):
    standard: str
    document: str
    release: str
    title: str
    parts: tuple[Part, ...]
    code_lists: dict[str, list[str]]


def read_schema(source: bytes) -> Schema:
    expected = "an X12 or EDIFACT schema of BizTalk or Logic Apps is needed, such as EFACT_D96A_DESADV.xsd"
    try:
        root = etree.fromstring(source, etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True))
    except etree.XMLSyntaxError as error:
        raise SchemaError(f"this is not XML ({error.msg}): {expected}") from None
    if root.tag != _XS + "schema":
        raise SchemaError(f"this is XML, but no XSD: {expected}")
    return _Reader(root).schema(expected)


class _Reader:
    def __init__(self, root: Xml) -> None:
        self._root = root
        self._named = {(child.tag, child.get("name")): child for child in root}
        self._code_lists: dict[str, list[str]] = {}
        self._list_names: dict[Xml, str] = {}
        self._unattached = _unattached_lists(root)
        self._standard, self._nodes_read = "", 0

    def schema(self, expected: str) -> Schema:
        info = self._root.find(f"{_XS}annotation/{_XS}appinfo/{{*}}schemaInfo[@root_reference]")
        name = "" if info is None else info.get("root_reference", "")
        top, said = self._named.get((_XS + "element", name)), f"{name} {self._root.get('targetNamespace')}".upper()
        self._standard = "edifact" if re.search("EFACT|EDIFACT", said) else "x12" if "X12" in said else ""
        if info is None or top is None or not self._standard:
            raise SchemaError(f"this XSD does not describe an EDI message: {expected}")
        if self._root.find(f".//{_XS}all") is not None or self._root.find(".//*[@trigger_field]") is not None:
            raise SchemaError(
                "this schema tells its loops apart by their qualifiers, as HIPAA's do: that is not supported"
            )
        document = info.get("document_type") or name.rpartition("_")[2]
        release = (info.get("standards_version") or [*name.split("_"), ""][1]).replace(".", "")
        parts = tuple(part for part in self._parts(top, 0) if part.segment.tag not in _ENVELOPE)
        if not (parts and re.fullmatch(r"\w{3,6}", document)):
            raise SchemaError(f"this schema names no document type, or has no segments: {expected}")
        return Schema(self._standard, document, release, _name(top), parts, self._code_lists)

    def _children(self, definition: Xml) -> Iterator[tuple[Xml, Xml, Range]]:
        """Each as it is used here, as it is defined, and how often it occurs."""
        kind = self._named.get((_XS + "complexType", _local(definition.get("type"))))
        kind = definition.find(_XS + "complexType") if kind is None else kind
        for use, occurs in () if kind is None else self._members(kind, is_optional=False):
            defined = self._named.get((_XS + "element", _local(use.get("ref")))) if use.get("ref") else use
            if defined is None:
                raise SchemaError(f"line {use.sourceline} refers to {use.get('ref')}, which this file does not define")
            yield use, defined, occurs

    def _members(self, group: Xml, *, is_optional: bool) -> Iterator[tuple[Xml, Range]]:
        """The members of a choice, or of a sequence that may be left out, are each optional."""
        for member in group.iterchildren(_XS + "*"):
            self._nodes_read += 1  # a small file can use its definitions within each other without end
            if self._nodes_read > _MOST_NODES:
                raise SchemaError(f"the message is too large: it has more than {_MOST_NODES:,} segments and elements")
            name = etree.QName(member).localname
            if name == "element":
                occurs = _occurs(member)
                yield member, Range(0, occurs.most) if is_optional else occurs
            elif name in ("sequence", "choice") and (occurs := _occurs(member)).most == 1:
                is_choice = name == "choice" and len(member) > 1
                yield from self._members(member, is_optional=is_optional or is_choice or not occurs.least)
            elif name in ("sequence", "choice", "group", "complexContent"):
                what = f"an xs:{name}" + " that repeats" * (name in ("sequence", "choice"))
                raise SchemaError(f"line {member.sourceline}: {what} is not supported. Write it as a loop's element")

    def _parts(self, loop: Xml, depth: int) -> Iterator[Part]:
        for use, defined, occurs in self._children(loop):
            name = defined.get("name", "")
            if depth > _DEEPEST:
                raise SchemaError(f"the loop {loop.get('name')} holds itself")
            if _TAG.fullmatch(tag := name.partition("_")[0]) and "loop" not in name.lower():
                elements, notes = self._elements(use, defined, tag, within_composite=False)
                yield Part(Segment(tag, _name(use) or _name(defined), elements, notes), occurs)
            elif inner := list(self._parts(defined, depth + 1)):
                first, *rest = inner
                times = Range(occurs.least, min(occurs.most * first.occurs.most, UNLIMITED))
                yield Part(first.segment, times, (*(first.loop or ()), *rest))
            else:
                raise SchemaError(f"line {use.sourceline}: {name} is neither a segment nor a loop")

    def _elements(
        self, use: Xml, defined: Xml, prefix: str, *, within_composite: bool
    ) -> tuple[tuple[Element, ...], tuple[str, ...]]:
        """Those of a segment or a composite, and its syntax notes."""
        elements, positions, position = [], dict[str, int](), 0
        for inner_use, inner, occurs in self._children(defined):
            name = inner.get("name", "")
            numbered = re.fullmatch(rf"{re.escape(prefix)}(\d\d)", name)
            stated = numbered[1] if numbered else _info(inner_use, "sequence_number")
            position = max(position + 1, int(stated) if stated.isdecimal() and len(stated) < 3 else 0)
            if position > 99:
                raise SchemaError(f"{defined.get('name')} has more than 99 elements")
            positions[name] = position
            positions.setdefault(name.partition("_")[0], position)
            label, unused = _name(inner_use) or _name(inner), _info(inner_use, "Used") == "No"
            element = Element(position, label, occurs.least > 0, unused)
            if not within_composite and next(self._children(inner), None):
                components, notes = self._elements(inner_use, inner, name.partition("_")[0], within_composite=True)
                elements.append(element._replace(components=components, notes=notes))
            else:
                elements.append(self._typed(element, inner))
        notes = tuple(dict.fromkeys(note for holder in (use, defined) for note in _notes(holder, prefix, positions)))
        return tuple(elements), notes

    def _typed(self, element: Element, defined: Xml) -> Element:
        """A type restricts another, down to one of the standard's. The nearest restriction of each kind holds."""
        facets: dict[str, str] = {}
        name, kind, code_list = _local(defined.get("type")), "", ""
        restriction = defined.find(f"{_XS}simpleType/{_XS}restriction")
        for _ in range(_DEEPEST):
            if name:
                kind = kind or ((found := _BASE_TYPE.match(name)) and found[1]) or ""
                named = self._named.get((_XS + "simpleType", name))
                restriction = None if named is None else named.find(_XS + "restriction")
            if restriction is None:
                break
            code_list = code_list or self._codes(restriction, name or defined.get("name", ""))
            for key in ("length", "minLength", "maxLength", "pattern"):
                for facet in restriction.iterchildren(_XS + key):
                    facets.setdefault(key, facet.get("value", ""))
            name, restriction = _local(restriction.get("base")), None
        least, most = (facets.get(key) or facets.get("length") for key in ("minLength", "maxLength"))
        kind = _TYPES[self._standard].get(kind or "AN", kind or "AN")
        length = Range(_number(least or "0", defined), _number(most or "unbounded", defined))
        return element._replace(type=kind, length=length, pattern=facets.get("pattern", ""), code_list=code_list)

    def _codes(self, restriction: Xml, name: str) -> str:
        """The name of its code list, if it has one."""
        if restriction in self._list_names:
            return self._list_names[restriction]
        name = re.sub(r"^((X12|EDIFACT)_)?ID_?", "", name) or name
        lists = (
            [restriction, *self._unattached.get(name, ())] if restriction.find(_XS + "enumeration") is not None else []
        )
        values = (entry.get("value", "").strip() for one in lists for entry in one.iter(_XS + "enumeration"))
        if not (codes := list(dict.fromkeys(filter(None, values)))):
            return ""
        while self._code_lists.setdefault(name, codes) != codes:
            name += "_"
        return self._list_names.setdefault(restriction, name)


def _unattached_lists(root: Xml) -> dict[str, list[Xml]]:
    """EANCOM's schemas give an element the codes of its first place, and leave the lists for its other places unused.

    Nothing says which of those is for which place, so the element may have the codes of any.
    """
    used = {_local(one.get("type") or one.get("base")) for one in root.iter(_XS + "element", _XS + "restriction")}
    found: dict[str, list[Xml]] = {}
    for kind in root.iterchildren(_XS + "simpleType"):
        if (named := re.fullmatch(r"ID(\d{4})_\d+", kind.get("name", ""))) and named[0] not in used:
            found.setdefault(named[1], []).append(kind)
    return found


def _notes(holder: Xml, prefix: str, positions: dict[str, int]) -> Iterator[str]:
    for rule in holder.iterfind(f"{_XS}annotation/{_XS}appinfo//{{*}}Rule"):
        letter = _NOTE_LETTERS.get(rule.get("subjects", "").rpartition("_")[2])
        names = [rule.get("qualifier", ""), *(subject.get("name", "") for subject in rule.iterfind("{*}Subject"))]
        found = [positions.get(name) or _trailing_position(name, prefix) for name in dict.fromkeys(filter(None, names))]
        if not (letter and all(found)):
            raise SchemaError(
                f"line {rule.sourceline}: this syntax note of {prefix} is of no known kind, or names no element"
            )
        if len(found) > 1:
            yield letter + "".join(f"{position:02}" for position in found)


def _trailing_position(name: str, prefix: str) -> int:
    """A note may name a composite by its place, as in QTY03."""
    found = re.match(rf"{re.escape(prefix)}(\d\d)", name)
    return int(found[1]) if found else 0


def _occurs(use: Xml) -> Range:
    return Range(_number(use.get("minOccurs", "1"), use), _number(use.get("maxOccurs", "1"), use))


def _number(text: str, at: Xml) -> int:
    if not (text.isdecimal() or text == "unbounded"):
        raise SchemaError(f"line {at.sourceline}: {text!r} is not a number")
    return int(text) if text.isdecimal() and len(text) <= 9 else UNLIMITED


def _local(name: str | None) -> str:
    return (name or "").rpartition(":")[2]


def _info(element: Xml, attribute: str) -> str:
    infos = element.iterfind(f"{_XS}annotation/{_XS}appinfo/*")
    return next((value for info in infos if (value := info.get(attribute))), "")


def _name(element: Xml) -> str:
    """Without the element's number in the standard, and not in capitals."""
    name = " ".join(re.sub(r"_\w{1,5}$", "", _info(element, "notes")).split())
    return name.capitalize() if name.isupper() else name
