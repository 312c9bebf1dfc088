"""What a spec file may say, checked and with its shared parts filled in."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Literal

from msgspec import Struct, field

from crossdock.files.yaml_file import Place, PlacedError, Table, merge
from crossdock.mapping.formats import conversion
from crossdock.mapping.validation import checked
from crossdock.mapping.values import FIELD_TYPES, Convert

Unknown = Literal["fail", "keep", "ignore"]
POSITION = "$position"
_DEEPEST = 16


class Rules(Struct, forbid_unknown_fields=True):
    require: list[str] = []
    require_since: dict[str, list[str]] = {}  # by the first X12 release that obliges it
    relax: list[str] = []
    lines: list[str] = []  # segments that carry a line, and so must not be passed over
    unsigned_credits: bool = False  # a credit states what is credited, so one that is negative could mean either
    signed_allowances: bool = False  # a negative allowance lowers the amount, unless the sums say otherwise


class Writing(Struct, forbid_unknown_fields=True):
    """What a written document needs that is not in its data."""

    always: dict[str, str] = {}  # path: text, in a segment that is added if need be
    fill: dict[str, str] = {}  # element: text, in each such segment that is written
    before: dict[str, str] = {}  # tag: the first release in which it is no longer written
    last: list[str] = []  # tags that go in the last of their places in a loop, not the first
    wrap: dict[str, str] = {}  # a field of free text: the list in which the rest of a long one goes on
    kinds: dict[str, dict[str, str]] = {}  # another name for a `kind`: the fields that it stands for
    once: bool | None = None  # a number is sent to a partner only once. By default, if it is a bill
    levels: dict[str, dict[str, str]] = {}  # other names for levels that are given nested: their `list`, and values


class Rows(Struct, forbid_unknown_fields=True):
    """How a table's rows make documents. Each of the first two names fields or columns."""

    group_by: str | list[str] | None = None  # by default, a bill's number. Otherwise each row is a document
    split_by: str | None = None  # by default, a bill's shipment id
    sheet: str = ""
    ignore: list[str] = []  # columns whose numbers are no part of a bill's total


class Ties(Struct, forbid_unknown_fields=True, rename="camel"):
    """The fields that hold each kind of number, the main one first."""

    subject: Literal["order", "load", "invoice", "schedule"] | None = None  # by default, a bill's is `invoice`
    order: list[str] = []
    load: list[str] = []
    invoice: list[str] = []
    carried_order: list[str] = []  # where a spec has this, its references to orders are of this kind too
    references: list[str] = []  # lists in which each item says what kind of number it holds
    shows: list[str] = []  # what a trace says of the document, such as its status
    reference_types: dict[str, Literal["order", "load", "invoice"]] = {}


class SpecFile(Struct, forbid_unknown_fields=True, kw_only=True):
    """The top of a spec, once `extends` has been followed."""

    title: str = ""
    standard: str
    document: str = "*"
    group: str = ""
    version: str = ""  # what follows the type in an UNH02 that we write, such as D:96A:UN
    namespaces: dict[str, str] = {}
    shape: Literal["invoice"] | None = None
    layout: str = ""
    table: Rows = field(default_factory=Rows)
    hierarchy: str | None = None
    fields: dict[str, Any] = {}
    identifiers: list[str] = []
    ties: Ties = field(default_factory=Ties)
    business_key: list[str] = []
    recurring: list[str] = []  # kinds that may come again, and so have no business key
    adjustment: dict[str, Any] = {}
    figures: dict[str, Any] = {}
    discounts: list[str] = []  # codes of charges that lower a bill, and that some send without their sign
    formats: dict[Literal["date", "decimal"], str] = {}  # of a partner's JSON, XML or tables
    states: Literal["event", "position", "answer"] | None = None  # what it means when its content comes again
    rules: Rules = field(default_factory=Rules)
    counts: dict[str, str] = {}
    guide: dict[str, Any] = {}
    sending_guide: dict[str, Any] = field(default_factory=dict, name="sendingGuide")
    guide_layout: str = field(default="", name="guideLayout")
    code_lists: dict[str, list[str] | dict[str, str]] = field(default_factory=dict, name="codeLists")
    write: Writing = field(default_factory=Writing)
    turnaround_defaults: dict[str, Any] = field(default_factory=dict, name="turnaroundDefaults")
    segments: dict[str, dict[str, str]] = {}
    codes: dict[str, dict[str, str]] = {}
    parts: dict[str, dict[str, Any]] = {}


class _Reading(Struct, forbid_unknown_fields=True, kw_only=True):
    type: str | None = None
    codes: str | dict[str, str] | None = None
    unknown: Unknown | None = None


class _Alternative(_Reading, kw_only=True):
    path: str


class LookupEntry(Struct, frozen=True, forbid_unknown_fields=True):
    table: str
    key: str | None = None  # the column of the partner's codes. By default the first
    value: str | None = None  # the column of ours. By default the first other one
    unknown: Unknown = "fail"


class FieldEntry(_Reading, kw_only=True):
    paths: str | list[str | _Alternative] = field(default_factory=list, name="from")
    take: Literal["first", "all", "join"] = "first"
    default: str | None = None
    required: bool = False
    each: str | list[str] = []
    fallback: bool = False
    within: str | None = field(default=None, name="in")
    fields: dict[str, Any] | None = None
    lookup: str | LookupEntry | None = None


class Source(Struct, frozen=True):
    """One place that a value may come from, and how it is read there."""

    path: str
    type: str | None
    codes: dict[str, str] | None
    unknown: Unknown
    convert: Convert | None = None  # by its `type`


class Field(Struct, frozen=True, kw_only=True, eq=False):
    """A value (`sources`), an object (`fields`), or a list of objects (`fields` and `each`)."""

    name: str
    place: Place
    required: bool = False
    sources: tuple[Source, ...] = ()
    type: str | None = None
    take: Literal["first", "all", "join"] = "first"
    default: str | None = None
    fields: tuple[Field, ...] | None = None
    each: tuple[str, ...] = ()
    fallback: bool = False  # a later path of `each` is read only if the earlier ones find nothing
    within: str | None = None
    lookup: LookupEntry | None = None

    @property
    def is_list(self) -> bool:
        return bool(self.each) or self.take == "all"

    @property
    def is_value(self) -> bool:
        return self.fields is None and self.take == "first"

    @property
    def meanings(self) -> set[str]:
        """The values that its code tables and its default can give."""
        coded = [meaning for source in self.sources for meaning in (source.codes or {}).values()]
        return set(filter(None, [self.default, *coded]))

    @property
    def paths(self) -> tuple[str, ...]:
        return self.each or ((self.within,) if self.within else tuple(source.path for source in self.sources))


@lru_cache(maxsize=4096)
def twins(field: Field, siblings: tuple[Field, ...]) -> list[str]:
    """The other fields that read one of this one's elements."""
    paths = {source.path for source in field.sources}
    return [other.name for other in siblings if other is not field and any(s.path in paths for s in other.sources)]


def field_at(fields: Iterable[Field], path: str) -> Field | None:
    name, _, rest = path.partition(".")
    found = next((field for field in fields if field.name == name), None)
    return field_at(found.fields or (), rest) if found and rest else found


def resolve_fields(fields: Table, spec: Table, depth: int = 0) -> tuple[Field, ...]:
    if depth > _DEEPEST:
        raise PlacedError(fields.place, "these fields are nested too deeply: does a part use itself?")
    return tuple(_field(name, entry, fields.places[name], spec, depth) for name, entry in fields.items())


def _field(name: str, written: Any, place: Place, spec: Table, depth: int) -> Field:
    if not isinstance(written, Table):
        written, shorthand = Table(place), written
        written["from"], written.places["from"] = shorthand, place
    written = _with_parts(written, spec, place)
    entry = checked(written, FieldEntry)
    if entry.lookup and (entry.fields is not None or entry.type not in (None, "text")):
        raise PlacedError(place, "only a value of text takes a `lookup`")
    if entry.fields is not None:
        if entry.paths or (entry.each and entry.within):
            raise PlacedError(place, "`fields` goes with `each` or with `in`, and never with `from`")
        fields = resolve_fields(written["fields"], spec, depth + 1)
        where: dict[str, Any] = {"each": _several(entry.each), "fallback": entry.fallback, "within": entry.within}
        return Field(name=name, place=place, required=entry.required, fields=fields, **where)
    if entry.each or entry.within:
        raise PlacedError(place, "`each` and `in` need `fields`; for a list of values, write `take: all`")
    sources = tuple(_source(path, entry, spec, place) for path in _several(entry.paths))
    kind = _known_type(entry.type, place) or next((source.type for source in sources if source.type), None)
    if entry.default is not None and entry.take == "all":
        raise PlacedError(place, "a list of values has no `default`")
    reading: dict[str, Any] = {"sources": sources, "type": kind, "take": entry.take, "default": entry.default or None}
    lookup = LookupEntry(entry.lookup) if isinstance(entry.lookup, str) else entry.lookup
    return Field(name=name, place=place, required=entry.required, lookup=lookup, **reading)


def _with_parts(written: Table, spec: Table, place: Place) -> Table:
    """A field laid over the part that it uses, which may use another."""
    tables = [written]
    while "use" in tables[0]:
        if len(tables) > _DEEPEST:
            raise PlacedError(place, "a part uses itself")
        tables.insert(0, _named(spec, "parts", tables[0]["use"], place))
    whole = merge(tables)
    whole.pop("use", None)
    return whole


def _source(written: str | _Alternative, entry: FieldEntry, spec: Table, place: Place) -> Source:
    own = _Alternative(path=written) if isinstance(written, str) else written
    kind, codes = _known_type(own.type or entry.type, place), own.codes or entry.codes
    table = _named(spec, "codes", codes, place) if isinstance(codes, str) else codes
    return Source(own.path, kind, table, own.unknown or entry.unknown or "fail", conversion(kind or "text", spec))


def _known_type(kind: str | None, place: Place) -> str | None:
    if kind and kind not in FIELD_TYPES:
        raise PlacedError(place, f"there is no type {kind!r}: use one of {', '.join(FIELD_TYPES)}")
    return kind


def _named(spec: Table, section: str, name: Any, place: Place) -> Table:
    found = spec.get(section, {}).get(name) if isinstance(name, str) else None
    if not isinstance(found, Table):
        raise PlacedError(place, f"there is no {name!r} under `{section}`")
    return found


def _several[T](written: str | list[T]) -> tuple[str | T, ...]:
    if isinstance(written, str):
        return (written,) if written else ()
    return tuple(written)
