"""A compiled spec, and what it makes of one document."""

import pickle
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from hashlib import sha256
from itertools import chain
from typing import Any
from weakref import WeakValueDictionary

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from crossdock.bills.facts import Bill, Purpose, bill_of
from crossdock.bills.tuning import Tuning
from crossdock.files import yaml_file
from crossdock.files.yaml_file import PlacedError, Table
from crossdock.mapping import invoice, invoice_shape, translations
from crossdock.mapping.adjustment import compile_adjustment
from crossdock.mapping.arithmetic.figures import compile_figures
from crossdock.mapping.definition import SpecFile, field_at, resolve_fields
from crossdock.mapping.fields import Data, MappingError, compile_alone, compile_object
from crossdock.mapping.forms import Form, form_for
from crossdock.mapping.guide.guides import GUIDE_SECTIONS, Guide
from crossdock.mapping.lookups import NO_LOOKUPS, Lookups
from crossdock.mapping.particulars import ParticularsReader
from crossdock.mapping.salvage import salvaged
from crossdock.mapping.ties import TieReader, values_at
from crossdock.mapping.turnaround import check_defaults
from crossdock.mapping.validation import checked
from crossdock.syntax.as_json import content_of
from crossdock.syntax.envelope import Document
from crossdock.syntax.issues import MOST_ISSUES, Fault, Issue
from crossdock.ties import Numbers, Particulars, Tie
lazy from crossdock.mapping.tables.form import TableForm
lazy from crossdock.syntax.tables.layout import Layout

RECEIVER = "$receiver"
# The sections that have no say in a business key.
_BESIDE_THE_KEY = (
    "title",
    "identifiers",
    "ties",
    "rules",
    "counts",
    "write",
    "turnaroundDefaults",
    "adjustment",
    "states",
)
_FOR_A_BALANCE = (Purpose.ADDS, Purpose.REMINDS, Purpose.UNCLEAR)
_TOTALS = ("total", "grossTotal")


class Circumstances(Struct, frozen=True):
    """What mapping needs to know that is not in the document."""

    receiver: str = ""
    currency: str | None = None
    nesting: int = 64
    tuning: Tuning | None = None  # None: bills are not to be compared
    is_recorded: bool = True  # False: it needs no business key, and no identifier but its number


class Mapped(Struct):
    """A business object as JSON, with what the records need to know of it. No `data`: mapping failed."""

    data: bytes | None = None
    issues: list[Issue] = []
    identifiers: list[str] = []
    number: str | None = None
    business_key: str | None = None
    kind: str | None = None
    total: str | None = None
    currency: str | None = None
    bill: Bill | None = None
    imbalance: str | None = None  # why a bill does not add up
    salvaged: bytes | None = None  # where mapping failed: what could be read all the same
    ties: list[Tie] = []
    subject: str | None = None
    particulars: Particulars = Particulars()

    @property
    def numbers(self) -> Numbers:
        return Numbers(self.number, self.identifiers, self.ties, self.subject, self.kind, self.particulars)


class Spec:
    def __init__(self, name: str, table: Table, lookups: Lookups = NO_LOOKUPS) -> None:
        self.name, self.table, self.lookups = name, table, lookups
        self.digest = _digest(table)
        self.file = checked(table, SpecFile)
        self._with_formats: dict[tuple[str | None, str | None], Spec] = {}
        self.fields = resolve_fields(table["fields"], table) if self.file.fields else ()
        self.form = form_for(self.file, self.fields, table)
        self._table_form = self.form if self.file.standard == "csv" and isinstance(self.form, TableForm) else None
        self._read = compile_object(self.fields, self.form.scope) if self.form else None
        self._read_adjustment = compile_adjustment(table, self.form.scope) if self.form else None
        if self.file.shape:
            invoice_shape.require(self.fields, table.place_of("shape"))
            assert self.form
            self._read_figures = compile_figures(table, self.fields, self.form.scope)
            blanks = invoice_shape.blanks(self.fields)
            rules = self.file.rules
            self._conventions = invoice.Conventions(
                blanks, self.file.discounts, rules.unsigned_credits, rules.signed_allowances, bool(self._table_form)
            )
            if self.file.states:
                raise PlacedError(
                    table.place_of("states"), "a bill that comes again is a duplicate, so it takes no `states`"
                )
        self._identifiers = [self._path(name, "identifiers") for name in self.file.identifiers]
        self._ties = TieReader(self.file, self.fields, table)
        self._particulars = ParticularsReader(self.fields)
        self._key = [self._path(name, "business_key") for name in self.file.business_key if name != RECEIVER]
        self.translations = tuple(translations.translations_of(self.fields))
        if self.file.turnaround_defaults:
            check_defaults(table["turnaroundDefaults"], self.fields, table.place_of("turnaroundDefaults"))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.name, self._pickled_table, self.lookups)

    @cached_property
    def _pickled_table(self) -> bytes:
        return pickle.dumps(self.table)

    @cached_property
    def guide(self) -> Guide | None:
        """A former version of a spec is kept only for its business key, and never compiles this."""
        return Guide(self.file, self.table, self.form) if self.form else None

    @property
    def has_total(self) -> bool:
        return field_at(self.fields, "total") is not None

    @property
    def has_rules(self) -> bool:
        return self.form is not None

    @property
    def table_layout(self) -> Layout | None:
        return replace(self._table_form.layout, spec=self.name) if self._table_form else None

    def fits(self, document: Document) -> bool:
        return self.file.standard in ("*", document.standard) and self.file.document in ("*", document.type)

    def with_formats(self, date: str | None, decimal: str | None) -> Spec:
        """As it reads the JSON, XML or tables of a partner that writes dates or numbers in its own way."""
        if not (date or decimal) or self.file.standard in ("x12", "edifact", "*"):
            return self
        if (date, decimal) not in self._with_formats:
            stated = {name: value for name, value in (("date", date), ("decimal", decimal)) if value}
            formats = yaml_file.load(msgspec.json.encode({"formats": stated}), "the partner's settings")
            self._with_formats[date, decimal] = compiled(
                self.name, yaml_file.merge([self.table, formats]), self.lookups
            )
        return self._with_formats[date, decimal]

    def open(self, document: Document, circumstances: Circumstances) -> Any:
        """The document made ready for `map` and `check`."""
        return self.form.open(document, circumstances.nesting) if self.form else document

    def read(self, opened: Any, currency: str | None = None, *, as_written: bool = False) -> tuple[Data, list[Issue]]:
        """The one issue is that a bill does not add up. With `as_written`, what does not count stays in its list."""
        if not (self.form and self._read):
            return {}, []
        root = self.form.root(opened)
        data = self._read(root)
        if self._table_form:
            self._table_form.settle(root, data, currency)
        if not self.file.shape:
            return data, []
        imbalance = invoice.complete(data, currency, self._read_figures(root), self._conventions, as_written=as_written)
        if not imbalance or data["kind"] == "cancellation":
            return data, []
        if imbalance.asks_for_less and self.bill(data, opened, Tuning()).purpose in _FOR_A_BALANCE:
            return data, []  # it lists the whole bill, and not what has been paid of it
        return data, [Issue("warning", "conformance", Fault.TOTAL_MISMATCH, imbalance.says)]

    def map(self, opened: Any, circumstances: Circumstances) -> Mapped:
        if self.file.guide_layout and not self.fields:  # a guide with no map
            return Mapped(msgspec.json.encode(content_of(opened.document)))
        if not self.form:
            return Mapped(msgspec.json.encode(content_of(opened)))
        try:
            data, issues = self.read(opened, circumstances.currency)
            tuning = circumstances.tuning
            bill = self.bill(data, opened, tuning) if tuning and self.file.shape else None
        except MappingError as error:
            rest = self._salvaged(self.form, opened)
            number, identifiers = self._identified(rest)
            issue = Issue("error", "mapping", error.fault, str(error))
            key = self.business_key(opened, circumstances.receiver)
            mapped = Mapped(None, [issue], identifiers, number, key, salvaged=msgspec.json.encode(rest))
            self._tie(mapped, rest, circumstances)
            return mapped
        is_recorded = circumstances.is_recorded
        number, identifiers = self._identified(data, None if is_recorded else 1)
        mapped = Mapped(
            data=msgspec.json.encode(data),
            issues=issues,
            identifiers=identifiers,
            number=number,
            business_key=self._business_key(data, circumstances.receiver) if is_recorded else None,
            kind=_text(data.get("kind")),
            total=_text(data.get("total")),
            currency=_text(data.get("currency")),
            bill=bill,
            imbalance=next((one.message for one in issues if one.code is Fault.TOTAL_MISMATCH), None)
            if issues
            else None,
        )
        if is_recorded:
            self._tie(mapped, data, circumstances)
        if self.translations:
            unknown = translations.inbound(data, self.translations, self.lookups)[:MOST_ISSUES]
            mapped.issues = issues + [Issue("error", "mapping", Fault.INVALID_CODE, finding) for finding in unknown]
            mapped.data = msgspec.json.encode(data)
        return mapped

    def numbers(self, data: Data, originals: Iterable[str] = ()) -> Numbers:
        """Of an object that is not mapped now: one that is written for a partner, or that was stored."""
        ties = self._ties.ties(data, originals)
        subject, kind = self._ties.subject(ties), self._kind_of(data)
        return Numbers(*self._identified(data), ties, subject, kind, self._particulars.read(data))

    def numbers_of_pruned(self, number: str | None, identifiers: Iterable[str]) -> Numbers:
        """Of a document whose content went before its ties were kept."""
        ties = self._ties.ties({self.file.identifiers[0]: number}) if self.file.identifiers else []
        return Numbers(number, ties=self._ties.guessed(ties, identifiers), subject=self._ties.subject(ties))

    def says(self, data: Data) -> list[str]:
        """What a trace shows of it."""
        return self._ties.says(data)

    def bill(self, data: Data, opened: Any, tuning: Tuning) -> Bill:
        """What it is compared with other bills by."""
        assert self.form
        assert self._read_adjustment
        said = self._read_adjustment(self.form.root(opened))
        return bill_of(data, said, tuning, key_has_shipment=("shipmentId",) in self._key)

    def business_key(self, opened: Any, receiver: str) -> str | None:
        """Read by itself, so that a fault in another field does not hide it."""
        if not (self.form and self._key):
            return None
        try:
            root = self.form.root(opened)
            data = self._read_key(root)
        except MappingError:
            return None
        if self.file.shape:
            totals = (compile_alone(field, self.form.scope)(root) for field in self.fields if field.name in _TOTALS)
            data["kind"] = invoice.kind_of(data["kind"], next(filter(None, totals), None))
        return self._business_key(data, receiver)

    @cached_property
    def key_signature(self) -> str:
        """Two specs with the same signature give every document the same business key."""
        sections = {
            name: value for name, value in self.table.items() if name not in (*_BESIDE_THE_KEY, *GUIDE_SECTIONS)
        }
        if self.file.guide_layout and not self.file.layout:  # the map then follows it
            sections["layout"] = self.file.guide_layout
        fields = {name: its for name, its in self.table.get("fields", {}).items() if name in self._key_fields}
        return _digest(sections | {"fields": fields})

    @cached_property
    def _key_fields(self) -> set[str]:
        return {"kind", *(path[0] for path in self._key), *(_TOTALS if self.file.shape else ())}

    @cached_property
    def _read_key(self) -> Callable[[Any], Data]:
        assert self.form
        names = {"kind", *(path[0] for path in self._key)}
        return compile_object(tuple(field for field in self.fields if field.name in names), self.form.scope)

    def check(self, opened: Any) -> list[Issue] | None:
        """The conformance findings, or None from a spec that has no rules."""
        return self.guide.check(opened) if self.guide else None

    def _identified(self, data: Data, most: int | None = None) -> tuple[str | None, list[str]]:
        """The document's number, and all that a search should find it by."""
        found = [values_at(data, path) for path in self._identifiers[:most]]
        return found[0][0] if found and found[0] else None, list(dict.fromkeys(chain(*found)))

    def _kind_of(self, data: Data) -> str | None:
        """Data for writing may give its kind by another name, or only as a code such as its `purpose`."""
        if kind := _text(data.get("kind")):
            return self.file.write.kinds.get(kind, {}).get("kind", kind)
        field = field_at(self.fields, "kind")
        for source in field.sources if field else ():
            for code in (data.get(other.name) for other in self.fields if other.paths == (source.path,)):
                if meaning := code and (source.codes or {}).get(str(code)):
                    return meaning
        return field.default if field else None

    def _tie(self, mapped: Mapped, data: Data, circumstances: Circumstances) -> None:
        bill, tuning = mapped.bill, circumstances.tuning
        mapped.ties = self._ties.ties(data, bill.originals if bill else (), tuning.placeholders if tuning else ())
        mapped.subject = self._ties.subject(mapped.ties)
        mapped.particulars = self._particulars.read(data)

    def _salvaged(self, form: Form, opened: Any) -> Data:
        try:
            root = form.root(opened)
        except MappingError:  # its structure is at fault, so lists would lack some of their items
            root = opened.tree
        return salvaged(self.fields, form.scope, root)

    def _business_key(self, data: Data, receiver: str) -> str | None:
        """Case and leading zeros are ignored: a false match costs a look, and a missed one a payment."""
        parts = [[value.casefold().lstrip("0") for value in values_at(data, path)] for path in self._key]
        if not any(parts) or data.get("kind") in self.file.recurring:
            return None
        to = receiver.casefold() if RECEIVER in self.file.business_key else ""
        return sha256(msgspec.json.encode([self.file.shape or self.file.document, to, parts])).hexdigest()

    def _path(self, name: str, section: str) -> tuple[str, ...]:
        found = field_at(self.fields, name)
        if found is None or found.fields is not None:
            raise PlacedError(self.table.place_of(section), f"{name!r} is not a value under `fields`")
        return tuple(name.split("."))


def _text(value: Any) -> str | None:
    return value if isinstance(value, str) else None


_in_use = WeakValueDictionary[tuple[str, str, Lookups], Spec]()


def compiled(name: str, table: Table, lookups: Lookups = NO_LOOKUPS) -> Spec:
    """One that is in use is not compiled again, so an edit costs only the specs that it changes."""
    key = name, _digest(table), lookups
    return _in_use.get(key) or _in_use.setdefault(key, Spec(name, table, lookups))


def _digest(table: dict[str, Any]) -> str:
    return sha256(msgspec.json.encode(table)).hexdigest()


@lru_cache(maxsize=1024)  # it is sent to another process with every batch
def _unpickled(name: str, table: bytes, lookups: Lookups) -> Spec:
    return compiled(name, pickle.loads(table), lookups)
