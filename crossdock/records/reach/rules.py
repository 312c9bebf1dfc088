"""Which rows of each table a limited user sees, and which of their values are withheld.

A record is *shared* if it is within reach and also concerns a partner that is not: a VAN's file, or a bill that
repeats or adjusts another partner's. A send is never shared, since each is packed for one partner.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, FromClause, Select, Table, case, exists, func, literal, null, or_, select, true

from crossdock.records import schema
from crossdock.records.schema import act_lines, deliveries, documents, outbound, quarantine, releases, sends

type Condition = ColumnElement[bool]
type Value = ColumnElement[Any]

WITHHELD = "the details concern a partner outside your limit"
WITHHELD_BYTES = "withheld"  # in the place of a SHA-256
TIED_TO_ANOTHER = "it is tied to a document of a partner outside your limit"

# Tables that only the workers read. To list one here says that it has been thought about.
CLOSED = (
    *(schema.alerts, schema.own_id, schema.partner_keys, schema.seen_files),
    *(schema.send_bodies, schema.unfiled, schema.unindexed, schema.outbox_files),
)


class Rule(NamedTuple):
    visible: Condition
    instead: Mapping[str, Value] = {}  # by column


@dataclass(frozen=True)
class Reach:
    """Each method gives a condition. None can use an index of the table that it limits, so no query's plan changes."""

    user: str
    partners: frozenset[str]
    shared_connections: frozenset[str] = frozenset()  # of those partners, the VANs that carry others too
    outboxes: frozenset[str] = frozenset()  # those that send only to these partners

    def has_partner(self, key: Value) -> Condition:
        return key.concat("").in_(sorted(self.partners))

    def has_connection_alone(self, key: Value) -> Condition:
        return key.concat("").in_(sorted(self.partners - self.shared_connections))

    def is_user(self, actor: Value) -> Condition:
        """In person or by a token."""
        return func.substr(actor.concat(" "), 1, len(self.user) + 1) == f"{self.user} "

    def sees_document(self, row: FromClause) -> Condition:
        """One with no partner goes with its connection, unless it could be another partner's."""
        delivery, known = deliveries.alias(), schema.partner_ids.alias()
        identity = case((known.c.qualifier == "", known.c.id), else_=known.c.qualifier + "/" + known.c.id)
        came_to_us = _any(delivery, delivery.c.id == row.c.delivery, self.has_connection_alone(delivery.c.partner))
        not_anothers = row.c.sender.not_in(select(identity).where(~self.has_partner(known.c.partner)))
        return case((row.c.partner.is_(None), came_to_us & not_anothers), else_=self.has_partner(row.c.partner))

    def sees_delivery(self, row: FromClause) -> Condition:
        inside = documents.alias()
        return self.has_partner(row.c.partner) | _any(inside, inside.c.delivery == row.c.id, self.sees_document(inside))

    def sees_send(self, row: FromClause) -> Condition:
        release, written = releases.alias(), outbound.alias()
        dispatched = _any(release, release.c.send == row.c.id, self.has_document(release.c.document))
        ours = _any(written, written.c.id == row.c.outbound, self.has_partner(written.c.partner))
        return case(
            (row.c.purpose == "dispatch", dispatched),
            (row.c.outbound.is_not(None), ours),
            else_=self.has_partner(row.c.endpoint),
        )

    def has_document(self, name: Value) -> Condition:
        row = documents.alias()
        return _any(row, row.c.id == name, self.sees_document(row))

    def has_delivery(self, name: Value) -> Condition:
        row = deliveries.alias()
        return _any(row, row.c.id == name, self.sees_delivery(row))

    def has_send(self, name: Value) -> Condition:
        row = sends.alias()
        return _any(row, row.c.id == name, self.sees_send(row))

    def has_row(self, table: Table, name: Value) -> Condition:
        row = table.alias()
        return _any(row, row.c.id == name, self.has_partner(row.c.partner))

    def has_either_way(self, name: Value) -> Condition:
        """A document that was received or sent."""
        return self.has_document(name) | self.has_row(outbound, name)

    def has_record(self, name: Value) -> Condition:
        return or_(
            self.has_either_way(name), self.has_delivery(name), self.has_send(name), self.has_row(quarantine, name)
        )

    def shares_delivery(self, row: FromClause) -> Condition:
        inside = documents.alias()
        others = _any(inside, inside.c.delivery == row.c.id, ~self.sees_document(inside))
        return ~self.has_connection_alone(row.c.partner) | others

    def shares_bill(self, row: FromClause) -> Condition:
        link = documents.alias()
        in_chain = link.c.chain.is_not(None) & (link.c.chain == func.coalesce(row.c.chain, row.c.id))
        named = (
            column.is_not(None) & ~self.has_document(column)
            for column in (row.c.related_to, row.c.adjusts, row.c.duplicate_of, row.c.chain)
        )
        return or_(*named, _any(link, in_chain, ~self.sees_document(link)))

    def has_shared_delivery(self, name: Value) -> Condition:
        row = deliveries.alias()
        return _any(row, row.c.id == name, self.shares_delivery(row))

    def has_shared_bill(self, name: Value) -> Condition:
        row = documents.alias()
        return _any(row, row.c.id == name, self.shares_bill(row))

    def has_shared_record(self, name: Value) -> Condition:
        return self.has_shared_bill(name) | self.has_shared_delivery(name)


def rules_for(reach: Reach) -> dict[Table, Rule]:
    by_partner = (
        *(outbound, schema.counters, schema.expectations, schema.partner_ids, schema.places),
        *(schema.claims, schema.claim_specs, schema.poll_runs, schema.uploads),
    )
    by_document = (schema.contents, schema.versions, releases, schema.bill_keys)
    return {
        **{table: Rule(reach.has_partner(table.c.partner)) for table in by_partner},
        **{table: Rule(reach.has_document(table.c.document)) for table in by_document},
        **_of_received(reach),
        **_of_sending(reach),
        **_of_operations(reach),
    }


def _of_received(reach: Reach) -> dict[Table, Rule]:
    envelopes, members, ties, polls = schema.envelopes, schema.members, schema.ties, schema.polls
    entries, inside = schema.search_entries, documents.alias()
    sees_entry = _any(inside, inside.c.serial == entries.c.place, reach.sees_document(inside))
    its_documents = (inside.c.delivery == deliveries.c.id) & reach.sees_document(inside)
    in_envelope = (inside.c.delivery == envelopes.c.delivery) & (inside.c.interchange == envelopes.c.interchange)
    is_anothers = ~reach.has_partner(deliveries.c.partner)
    counted = _correlated(select(func.count()).where(its_documents), inside).scalar_subquery()
    return {
        documents: Rule(
            reach.sees_document(documents),
            {
                "note": _unless(reach.shares_bill(documents), documents.c.note, TIED_TO_ANOTHER),
                **{
                    column.name: _unless(column.is_not(None) & ~reach.has_document(column), column, null())
                    for column in documents.c["related_to", "adjusts"]
                },
            },
        ),
        deliveries: Rule(
            reach.sees_delivery(deliveries),
            {
                "sha256": _unless(reach.shares_delivery(deliveries), deliveries.c.sha256, WITHHELD_BYTES),
                "key": _unless(is_anothers, deliveries.c.key, ""),
                "workflow_id": _unless(is_anothers, deliveries.c.workflow_id, ""),
                "filename": _unless(is_anothers, deliveries.c.filename, null()),
                "error": _text_unless(~reach.has_connection_alone(deliveries.c.partner), deliveries.c.error),
                "documents": _unless(
                    deliveries.c.documents.is_not(None) & reach.shares_delivery(deliveries),
                    deliveries.c.documents,
                    counted,
                ),
            },
        ),
        envelopes: Rule(
            reach.has_partner(envelopes.c.partner) | _any(inside, in_envelope, reach.sees_document(inside))
        ),
        members: Rule(reach.has_delivery(members.c.delivery) & ~reach.has_shared_delivery(members.c.delivery)),
        schema.identifiers: Rule(reach.has_either_way(schema.identifiers.c.document)),
        ties: Rule(
            case((ties.c.partner == "", reach.has_document(ties.c.document)), else_=reach.has_partner(ties.c.partner))
        ),
        quarantine: Rule(
            reach.has_partner(quarantine.c.partner),
            {"sha256": _unless(~reach.has_connection_alone(quarantine.c.partner), quarantine.c.sha256, WITHHELD_BYTES)},
        ),
        # These are consulted, and never shown.
        **dict.fromkeys((schema.untied, schema.former_keys, schema.spec_versions), Rule(true())),
        schema.as2_messages: Rule(
            reach.has_record(schema.as2_messages.c.subject) & ~reach.has_shared_record(schema.as2_messages.c.subject)
        ),
        entries: Rule(case((entries.c.partner.is_(None), sees_entry), else_=reach.has_partner(entries.c.partner))),
        polls: Rule(reach.has_partner(polls.c.partner)),
    }


def _of_sending(reach: Reach) -> dict[Table, Rule]:
    attempts, recipients, lanes = schema.attempts, schema.recipients, schema.parked_lanes
    return {
        sends: Rule(reach.sees_send(sends)),
        attempts: Rule(reach.has_send(attempts.c.send)),
        schema.mdns: Rule(reach.has_send(schema.mdns.c.send)),
        schema.outbound_history: Rule(reach.has_row(outbound, schema.outbound_history.c.outbound)),
        schema.outbox_documents: Rule(reach.has_row(outbound, schema.outbox_documents.c.outbound)),
        schema.outbox_failures: Rule(schema.outbox_failures.c.outbox.in_(sorted(reach.outboxes))),
        schema.stoppages: Rule(
            reach.has_record(schema.stoppages.c.subject),
            {"reason": _text_unless(reach.has_shared_record(schema.stoppages.c.subject), schema.stoppages.c.reason)},
        ),
        # That a destination or the whole site is paused explains why a partner's documents wait.
        recipients: Rule(
            (recipients.c.partner == "") | reach.has_partner(recipients.c.partner),
            {"note": _unless(recipients.c.partner == "", recipients.c.note, null())},
        ),
        schema.pauses: Rule(true()),
        lanes: Rule(true()),  # they are only asked whether a send sleeps
    }


def _of_operations(reach: Reach) -> dict[Table, Rule]:
    acts, events, requests, line = schema.acts, schema.events, schema.approval_requests, act_lines.alias()
    about = func.coalesce(events.c.document, events.c.delivery)
    its_lines = (line.c.act == acts.c.id) & reach.has_record(line.c.target)
    is_own = reach.is_user(events.c.actor)
    # An actor's name is not enough: it may be that of a shell's user, or of an admin who has since been removed.
    names_user = literal(" ").concat(events.c.detail).contains(f" {reach.user} ", autoescape=True)
    on_own_account = (events.c.action == "account") & names_user
    return {
        events: Rule(
            case((about.is_(None), is_own & on_own_account), else_=reach.has_record(about)),
            {
                "detail": _text_unless(reach.has_shared_record(about), events.c.detail),
                "note": _unless(~is_own & reach.has_shared_record(about), events.c.note, null()),
            },
        ),
        acts: Rule(
            reach.is_user(acts.c.actor) | _any(line, its_lines),
            {"lines": _correlated(select(func.count()).where(its_lines), line).scalar_subquery()},
        ),
        act_lines: Rule(
            reach.has_record(act_lines.c.target),
            {"detail": _unless(reach.has_shared_record(act_lines.c.target), act_lines.c.detail, "")},
        ),
        requests: Rule(reach.has_record(requests.c.target) & ~reach.has_shared_record(requests.c.target)),
        schema.users: Rule(schema.users.c.name == reach.user),
        schema.passes: Rule(schema.passes.c.holder == reach.user),
        schema.guesses: Rule(true()),  # they are only counted, and every one must count
    }


def _any(table: FromClause, *conditions: Condition) -> Condition:
    return exists(_correlated(select(true()).where(*conditions), table))


def _correlated[Q: Select[Any]](query: Q, table: FromClause) -> Q:
    """Every other table that it names is one of the queries around it."""
    return query.select_from(table).correlate_except(table)


def _unless(is_withheld: Condition, column: Value, instead: object) -> Value:
    return case((is_withheld, instead), else_=column)


def _text_unless(is_withheld: Condition, column: Value) -> Value:
    return _unless(column.is_not(None) & is_withheld, column, WITHHELD)
