"""What was stored before there were ties gets them when the site is first opened, so that it is traced too."""

from collections.abc import Sequence

import structlog
from msgspec.json import decode
from sqlalchemy import Connection, select

from crossdock.bills.facts import Bill
from crossdock.config.site import Config
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.spec import Circumstances, Spec
from crossdock.records import documents, outbound, schema, ties
from crossdock.records.bulk import insert_all, update_all
from crossdock.records.database import in_batches
from crossdock.records.documents import Stored, search_form
from crossdock.records.outbound import TURNAROUND_SUFFIX, Outgoing
from crossdock.records.sends import Purpose
from crossdock.site.earlier_identifiers import identifiers_of, indexed_by_document
from crossdock.site.read_back import mapped_again, spec_of_received, spec_of_sent
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS
from crossdock.ties import Numbers

log = structlog.get_logger()

AT_A_TIME = 1000


def adopt(connection: Connection, config: Config, specs: Catalog) -> None:
    through: dict[str, int] = dict(connection.execute(select(schema.untied)).all())
    if not through:
        return
    received, sent = schema.documents.c, schema.outbound.c
    untied = received.serial <= through.get("documents", 0), received.type.not_in(ACKNOWLEDGEMENTS)
    names = connection.scalars(select(received.id).where(*untied).order_by(received.serial)).all()
    if len(names) > AT_A_TIME:
        log.info("tying the stored documents to their orders and loads, which is done once", documents=len(names))
    with indexed_by_document(connection):
        for some in in_batches(names, AT_A_TIME):
            _tie_received(connection, documents.by_ids(connection, some), specs)

    ours = sent.serial <= through.get("outbound", 0), sent.purpose != Purpose.ACKNOWLEDGEMENT
    for some in in_batches(connection.scalars(select(sent.id).where(*ours)).all(), AT_A_TIME):
        written = outbound.where(connection, sent.id.in_(some))
        ties.add_sent(connection, [(one, _of_sent(connection, one, config, specs)) for one in written])
    connection.execute(schema.untied.delete())


def _tie_received(connection: Connection, rows: Sequence[Stored], specs: Catalog) -> None:
    identifiers = identifiers_of(connection, [row.id for row in rows if not row.text])
    used = {names: spec_of_received(specs, *names) for names in {(row.spec, row.standard, row.type) for row in rows}}
    subjects, tied = [], []
    for row in rows:
        if spec := used[row.spec, row.standard, row.type]:
            numbers = _of_received(row, spec, set(identifiers[row.id]))
            subjects.append({"id": row.id, "subject": numbers.subject})
            tied += ties.rows_for(row.id, row.partner, row.test, numbers.ties)
    update_all(connection, schema.documents, subjects, "id")
    insert_all(connection, schema.ties, tied, unless_there=True)


def _of_received(row: Stored, spec: Spec, identifiers: set[str]) -> Numbers:
    originals = decode(row.bill, type=Bill).originals if row.bill else ()
    if row.data:
        return spec.numbers(decode(row.data), originals)
    if not row.text:
        group = documents.group_from(row.headers)
        own = (row.control, group.control, group.interchange.control, row.number or "")
        return spec.numbers_of_pruned(row.number, sorted(identifiers - {*map(search_form, own)}))
    document = documents.document_of(row)
    if not spec.fits(document):
        return Numbers()
    return spec.map(spec.open(document, Circumstances()), Circumstances()).numbers


def _of_sent(connection: Connection, written: Outgoing, config: Config, specs: Catalog) -> Numbers:
    """A turnaround that has been pruned is about what it answered."""
    spec = spec_of_sent(config, specs, written)
    if mapped := spec and mapped_again(spec, written.data):
        return mapped.numbers
    answered = written.id.removesuffix(TURNAROUND_SUFFIX)
    main = [tie for tie in ties.of(connection, [answered])[answered] if tie.main]
    number = documents.numbers(connection, [answered]).get(answered)
    return Numbers(number, [number] if number else [], main, ties.subject_of_document(connection, answered))
