"""The bills that a site of format 1 stored, filed when it is first opened so that new ones are compared with them.

Each keeps its status. Adjustments are linked in the order of their arrival, and get the `net_change` that follows.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import structlog
from msgspec.json import decode, encode
from msgspec.structs import replace
from sqlalchemy import Connection, Index, MetaData, select

from crossdock.bills import rules
from crossdock.bills.facts import Bill, Said, bill_of, pruned_bill, unread
from crossdock.bills.tuning import Tuning
from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.lifecycle.bill_ledger import BillLedger
from crossdock.lifecycle.comparing import Comparer
from crossdock.lifecycle.copies import Copy
from crossdock.lifecycle.states import LOOK_ALIKES, NOTHING_OWED, POSTING, RELEASED, Comparison, State, Status
from crossdock.lifecycle.transitions import posted
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.fields import MappingError
from crossdock.mapping.invoice_shape import KINDS, REQUIRED
from crossdock.mapping.spec import Circumstances, Spec
from crossdock.records import bill_keys, changes, copies, documents, schema
from crossdock.records.bulk import among, update_all
from crossdock.records.database import in_batches
from crossdock.records.documents import Stored, search_form
from crossdock.records.totals import AMOUNT

log = structlog.get_logger()

AT_A_TIME = 1000

_IDENTIFIERS = select(schema.identifiers).where(among(schema.identifiers.c.document, "ids"))


def adopt(connection: Connection, config: Config, specs: Catalog) -> None:
    through = connection.scalar(select(schema.unfiled.c.through))
    if through is None:
        return
    table = schema.documents
    stored = select(table.c.id).where(
        table.c.serial <= through, table.c.partner.is_not(None), table.c.spec.is_not(None)
    )
    names = connection.scalars(stored.where(table.c.total.is_not(None)).order_by(table.c.serial)).all()
    if len(names) > AT_A_TIME:
        log.info("filing the stored bills, which is done once", documents=len(names))
    by_document = Index("identifiers_while_filing", schema.identifiers.to_metadata(MetaData()).c.document)
    by_document.create(connection)
    for some in in_batches(names, AT_A_TIME):
        _file(connection, documents.by_ids(connection, some), config, specs)
    by_document.drop(connection)
    connection.execute(schema.unfiled.delete())


def _file(connection: Connection, rows: Sequence[Stored], config: Config, specs: Catalog) -> None:
    identifiers: defaultdict[str, set[str]] = defaultdict(set)
    for value, name in connection.execute(_IDENTIFIERS, {"ids": [row.id for row in rows if not row.data]}):
        identifiers[name].add(value)
    used = {name: _spec(specs, name) for name in {row.spec for row in rows}}
    bills: list[tuple[Copy, Tuning]] = []
    for row in rows:
        partner, spec = config.partners.get(row.partner), used[row.spec]
        tuning = partner.tuning if partner else Tuning()
        if facts := _facts(row, spec, tuning, identifiers[row.id]):
            bills.append((replace(copies.copy_of(row), bill=facts), tuning))
    candidates = bill_keys.candidates(connection, [(bill.scope, bill.facts) for bill, _ in bills])
    ledger = BillLedger(copies.with_their_chains(connection, candidates))
    for bill, tuning in bills:
        comparison = Comparer(ledger.index, bill, tuning).as_it_says()
        bill.state = _state(bill, comparison)
        ledger.enter(bill, comparison.adopts)
    update_all(
        connection, schema.contents, [{"document": one.id, "bill": encode(one.bill)} for one, _ in bills], "document"
    )
    changes.set_state(connection, (bill for bill, _ in bills), (*POSTING, "rule"))
    changes.relink(connection, ledger.finish())
    bill_keys.save(connection, *ledger.refiled())


def _spec(specs: Catalog, name: str) -> Spec | None:
    with suppress(CrossdockError):  # a broken spec is reported where it is used
        return specs.get(name)
    return None


def _facts(row: Stored, spec: Spec | None, tuning: Tuning, identifiers: set[str]) -> Bill | None:
    """A spec that is gone is taken to have been an invoice's, if it gave what only those give."""
    if (spec and not spec.file.shape) or row.kind not in KINDS or not AMOUNT.fullmatch(row.total):
        return None
    data, document = decode(row.data) if row.data else {}, documents.document_of(row)
    if data.keys() >= {*REQUIRED}:
        with suppress(MappingError):  # by the spec as it has been edited since
            if spec and spec.fits(document):
                return spec.bill(data, spec.open(document, Circumstances()), tuning)
        return unread(bill_of(data, Said(), tuning, key_has_shipment=False))
    group = documents.group_from(row.headers)
    others = {search_form(value) for value in (row.control, group.control, group.interchange.control, row.number or "")}
    return pruned_bill(dict(row._mapping), sorted(identifiers - others), row.received_at.date(), tuning)


def _state(bill: Copy, comparison: Comparison) -> State:
    state = posted(bill.state, comparison)
    if state.status not in (*RELEASED, Status.REVIEW):
        return replace(
            state, net_change=NOTHING_OWED, rule=rules.SAME_CONTENT if state.status is Status.DUPLICATE else None
        )
    match = comparison.look_alike
    return replace(state, rule=match.rule.name) if match and state.cause in LOOK_ALIKES else state
