"""What was stored before there were search entries gets them when the site is first opened."""

from collections.abc import Sequence

import structlog
from msgspec.json import decode
from msgspec.structs import replace
from sqlalchemy import Connection, select

from crossdock.bills.facts import Bill, date_of_day
from crossdock.config.site import Config
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.spec import Spec
from crossdock.records import documents, schema, search_entries, ties
from crossdock.records.database import in_batches
from crossdock.records.documents import Stored, search_form
from crossdock.records.search_entries import Entry
from crossdock.records.sends import Purpose
from crossdock.records.ties import SENT_PREFIX, NumberedOutgoing
from crossdock.site.earlier_identifiers import identifiers_of, indexed_by_document
from crossdock.site.read_back import first_document, mapped_again, spec_of_received, spec_of_sent
from crossdock.ties import Numbers, Particulars

log = structlog.get_logger()

AT_A_TIME = 1000


def adopt(connection: Connection, config: Config, specs: Catalog) -> None:
    through: dict[str, int] = dict(connection.execute(select(schema.unindexed)).all())
    if not through:
        return
    received, sent = schema.documents.c, schema.outbound.c
    theirs = select(received.id).where(received.serial <= through.get("documents", 0)).order_by(received.serial)
    ours = select(sent.id).where(sent.serial <= through.get("outbound", 0), sent.purpose != Purpose.ACKNOWLEDGEMENT)
    names = connection.scalars(theirs).all()
    if len(names) > AT_A_TIME:
        log.info("indexing the stored documents for search, which is done once", documents=len(names))
    with indexed_by_document(connection):
        for some in in_batches(names, AT_A_TIME):
            rows, known = documents.by_ids(connection, some), _identifiers(connection, some)
            used = {key: spec_of_received(specs, *key) for key in {(row.spec, row.standard, row.type) for row in rows}}
            entries = {row.id: _of_received(row, used[row.spec, row.standard, row.type], known[row.id]) for row in rows}
            search_entries.add(connection, schema.documents, entries)
        for some in in_batches(connection.scalars(ours).all(), AT_A_TIME):
            written, known = ties.sent_by_ids(connection, some), _identifiers(connection, some)
            entries = {one.id: _of_sent(one, spec_of_sent(config, specs, one), known[one.id]) for one in written}
            search_entries.add(connection, schema.outbound, entries)
    connection.execute(schema.unindexed.delete())


def _identifiers(connection: Connection, ids: Sequence[str]) -> dict[str, list[str]]:
    """With the numbers of their ties."""
    found = identifiers_of(connection, ids)
    for name, its_ties in ties.of(connection, ids).items():
        found[name] += [search_form(tie.text) for tie in its_ties if tie.text]
    return found


def _of_received(row: Stored, spec: Spec | None, known: list[str]) -> Entry:
    group = documents.group_from(row.headers)
    controls = (row.control, group.control, group.interchange.control)
    bill = decode(row.bill, type=Bill) if row.bill else None
    if spec and row.data and isinstance(data := decode(row.data), dict):
        numbers = spec.numbers(data, bill.originals if bill else ())
    else:
        numbers = Numbers(particulars=Particulars(date_of_day(bill.day) if bill and bill.day else None))
    others = sorted(set(known) - {*map(search_form, (*controls, *numbers.identifiers))})
    numbers = replace(numbers, identifiers=numbers.identifiers + others)
    return search_entries.of_received(row._mapping, numbers, row.text.decode(), controls)


def _of_sent(written: NumberedOutgoing, spec: Spec | None, known: list[str]) -> Entry:
    mapped, document = spec and mapped_again(spec, written.data), first_document(written.data)
    identifiers = [value.removeprefix(SENT_PREFIX) for value in known]
    numbers = mapped.numbers if mapped else Numbers(written.number, identifiers)
    return search_entries.of_sent(written, numbers, document.text if document else "")
