"""What a sample file shows of a new partner: who its senders are, and what would hold their documents."""

import json
import re
from collections.abc import Container
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path

from msgspec.structs import replace

from crossdock.assessment.reading import read_options
from crossdock.assessment.stages import assess
from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.intake.offline import Examiner
from crossdock.mapping.catalog import Catalog
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS, Document, Identity, UnreadableError
from crossdock.syntax.issues import errors
from crossdock.syntax.reader import read
from crossdock.syntax.tables.documents import NoListError
from crossdock.syntax.tables.table import column_key

BILLS = "Invoice"
_NAMED = ("invoiceNumber", "invoiceDate", "total", "shipmentId")


@dataclass(frozen=True)
class Sample:
    documents: list[Document]
    columns: tuple[str, ...] = ()  # of a table that no spec reads
    lack: str = ""


@dataclass(frozen=True)
class Sender:
    key: str
    documents: list[Document] = field(default_factory=list)

    @property
    def ids(self) -> list[Identity]:
        return [*dict.fromkeys(filter(None, (document.group.interchange.sender for document in self.documents)))]


@dataclass(frozen=True)
class Quirk:
    """What the spec for one type of document finds wrong in the sample."""

    own_spec: str | None  # None: a spec would not help
    base: str
    finding: str


def read_sample(file: Path, config: Config, specs: Catalog) -> Sample:
    documents: list[Document] = []
    for found in read(file.read_bytes(), read_options(config, specs, None)):
        if isinstance(found, NoListError) and found.columns:
            return Sample([], found.columns, str(found))
        if isinstance(found, UnreadableError):
            raise CrossdockError(f"{file}: {found}")
        documents += found.documents
    return Sample(documents)


def by_sender(key: str, documents: list[Document], config: Config, is_van: bool | None) -> list[Sender]:
    """The newcomer, then those whom it carries. One id under two qualifiers is one sender."""
    ids = {one.id.casefold() for one in Sender(key, documents).ids}
    if not (len(ids) > 1 if is_van is None else is_van):
        return [Sender(key, documents)]
    senders, keys = {key: Sender(key)}, {key.casefold(): key}
    for document in documents:
        name = key
        if identity := document.group.interchange.sender:
            name = (
                config.partner_with(identity)
                or keys.get(identity.id.casefold())
                or free_key(identity.id, {*senders, *config.partners})
            )
            keys[identity.id.casefold()] = name
        senders.setdefault(name, Sender(name)).documents.append(document)
    return list(senders.values())


def free_key(name: str, taken: Container[str]) -> str:
    plain = "-".join(re.findall("[a-z0-9]+", name.lower()))[:50] or "sender"
    return next(key for key in chain([plain], (f"{plain}-{number}" for number in count(2))) if key not in taken)


def quirks_of(sender: Sender, specs: Catalog, date_format: str | None, decimal_mark: str | None) -> dict[str, Quirk]:
    """By document type."""
    examiner, found = Examiner(specs), dict[str, Quirk]()
    for document in sender.documents:
        base = specs.default_name(document.standard, document.type)
        if document.type in {*found, *ACKNOWLEDGEMENTS} or base != f"{document.standard}/{document.type}":
            continue
        plan = examiner.plan(document)
        assessment = assess(
            replace(plan, spec=plan.spec and plan.spec.with_formats(date_format, decimal_mark)), document
        )
        if assessment.plan.spec and assessment.valid and (faults := errors(assessment.issues)):
            own_spec = None if document.standard == "csv" else f"{sender.key}-{document.type}"
            found[document.type] = Quirk(own_spec, base, faults[0].message)
    return found


def columns_to_name(columns: tuple[str, ...], specs: Catalog) -> str:
    """For the end of a table's new spec: the main fields that no column gives, to be filled in."""
    spec = specs.get(f"csv/{BILLS}")
    if not (columns and spec):
        return ""
    keys = set(map(column_key, columns))
    lacking = (one.name for one in spec.fields if one.name in _NAMED and keys.isdisjoint(map(column_key, one.paths)))
    lines = [
        "The sample's columns:",
        *(f"  {json.dumps(name, ensure_ascii=not name.isprintable())}" for name in columns),
    ]
    lines += ["Name the one that gives each field:", "fields:", *(f"  {name}: {{from: }}" for name in lacking)]
    return "".join(f"# {line}\n" for line in lines)
