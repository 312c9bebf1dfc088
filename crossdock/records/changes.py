"""The lifecycle's changes, written as they are. State, claims and releases are committed together or not at all."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from msgspec.json import encode
from msgspec.structs import asdict
from sqlalchemy import Connection

from crossdock.assessment.stages import Assessment
from crossdock.lifecycle.copies import Copy
from crossdock.lifecycle.states import Change, SendState
from crossdock.lifecycle.transitions import DISPATCH
from crossdock.records import envelopes, events, releases, schema, search_entries, sends, ties
from crossdock.records.bulk import among, insert_all, update_all
from crossdock.records.deliveries import Delivery
from crossdock.records.documents import Stored, search_form
from crossdock.records.events import Event
from crossdock.records.schema import contents, documents, identifiers, now, versions

Values = dict[str, Any]

# Only these, since a send of the other delivery may be changing the rest meanwhile.
_SUPERSEDING = ("status", "cause", "note", "related_to", "has_claims", "net_change")
_RELINKING = ("note", "adjusts", "chain", "net_change")
_REVISE = documents.update().where(among(documents.c.id, "ids")).values(revision=documents.c.revision + 1)


class Arrived(NamedTuple):
    name: str
    assessment: Assessment
    change: Change


class ActedOn(NamedTuple):
    row: Stored
    assessment: Assessment | None  # a rejection needs none
    change: Change
    driver: str  # the workflow that is to send what it releases


def add_documents(connection: Connection, delivery: Delivery, driver: str, arrived: Sequence[Arrived]) -> None:
    rows, texts, entries = [], [], {}
    terms: list[Values] = []
    tied: list[Values] = []
    for name, assessment, change in arrived:
        dispatch = DISPATCH[SendState.PENDING] if change.releases else "none"
        row = _arrival(name, delivery, assessment, dispatch) | assessed_columns(assessment) | asdict(change.state)
        row["other_claims"] = (
            _others(change.claims, row["fingerprint"], row["business_key"]) if assessment.earlier_keys else None
        )
        rows.append(row)
        texts.append({"document": name, "text": assessment.document.text.encode(), **content_columns(assessment)})
        terms += _searchable(name, assessment)
        entries[name] = _entry(row, assessment)
        tied += ties.rows_for(name, row["partner"], row["test"], assessment.mapped.ties)
    groups = {id(one.assessment.document.group): one.assessment.document.group for one in arrived}
    envelopes.keep(connection, delivery.id, groups.values())
    for table, values in ((documents, rows), (contents, texts), (identifiers, terms), (schema.ties, tied)):
        insert_all(connection, table, values)
    search_entries.add(connection, documents, entries)
    releases.add(connection, ((name, release, driver) for name, _, change in arrived for release in change.releases))


def update_documents(connection: Connection, act: str, acted_on: Sequence[ActedOn]) -> None:
    by_columns: defaultdict[int, list[Values]] = defaultdict(list)
    remapped: list[Values] = []
    terms: list[Values] = []
    tied: list[Values] = []
    kept: list[Values] = []
    entries: dict[str, Values] = {}
    for row, assessment, change, _ in acted_on:
        values = {"id": row.id, "data_version": change.version} | asdict(change.state)
        revision = (row.revision + 1, act) if change.revises else (row.revision, row.revised_by)
        values["revision"], values["revised_by"] = revision
        if assessment and change.new_version:
            kept += _versions(row, assessment, change.new_version)
        if assessment and change.takes_mapping:
            values |= assessed_columns(assessment)
            content = content_columns(assessment)
            # By the same route and spec, the same content has the same identifiers and ties too.
            if content != {"data": row.data, "issues": row.issues, "bill": row.bill} or (row.basis, row.partner) != (
                assessment.plan.basis,
                assessment.plan.partner,
            ):
                remapped.append({"document": row.id, **content})
                terms += _searchable(row.id, assessment)
                entries[row.id] = _entry(row._asdict() | values, assessment)
                tied += ties.rows_for(row.id, assessment.plan.partner, row.test, assessment.mapped.ties)
        held = () if change.frees_claims else (row.business_key, *(row.other_claims or "").split())
        values["other_claims"] = _others(
            (*held, *change.claims), row.fingerprint, values.get("business_key", row.business_key)
        )
        by_columns[len(values)].append(values)
    for rows in by_columns.values():
        update_all(connection, documents, rows, "id")
    update_all(connection, contents, remapped, "document")
    insert_all(connection, identifiers, terms, unless_there=True)
    search_entries.add(connection, documents, entries, replacing=True)
    ties.remove(connection, [one["document"] for one in remapped])
    insert_all(connection, schema.ties, tied)
    insert_all(connection, versions, kept, unless_there=True)
    releases.withdraw(connection, [(one.row.id, release) for one in acted_on for release in one.change.withdraws])
    releases.add(connection, ((one.row.id, release, one.driver) for one in acted_on for release in one.change.releases))
    sends.refresh_dispatch(connection, [one.row.id for one in acted_on if one.change.releases or one.change.withdraws])


def supersede(connection: Connection, copies: Collection[Copy], act: str | None) -> set[str]:
    """Each has its new state. Gives their deliveries."""
    if copies:
        set_state(connection, copies, _SUPERSEDING)
        revise(connection, (copy.id for copy in copies), act)
        happened = [
            Event(
                delivery=copy.delivery, document=copy.id, action="supersede", detail=str(copy.state.note), command=act
            )
            for copy in copies
        ]
        events.add(connection, happened)
    return {copy.delivery for copy in copies}


def relink(connection: Connection, bills: Iterable[Copy]) -> None:
    set_state(connection, bills, _RELINKING)


def set_state(connection: Connection, copies: Iterable[Copy], columns: Sequence[str]) -> None:
    rows = [{"id": copy.id} | {name: getattr(copy.state, name) for name in columns} for copy in copies]
    update_all(connection, documents, rows, "id")


def revise(connection: Connection, ids: Iterable[str], act: str | None) -> None:
    """Something has been done to these, so an act from a page that was shown before no longer applies."""
    connection.execute(_REVISE, {"ids": list(ids), "revised_by": act})


def _arrival(name: str, delivery: Delivery, assessment: Assessment, dispatch: str) -> Values:
    document = assessment.document
    interchange = document.group.interchange
    return {
        "id": name,
        "delivery": delivery.id,
        "interchange": interchange.position,
        "group": document.group.position,
        "received_at": delivery.received_at,
        "standard": document.standard,
        "type": document.type,
        "control": document.control,
        "version": document.version,
        "sender": str(interchange.sender or ""),
        "test": interchange.test,
        "fingerprint": assessment.fingerprint,
        "dispatch": dispatch,
    }


def assessed_columns(assessment: Assessment) -> Values:
    plan, mapped = assessment.plan, assessment.mapped
    return {
        "partner": plan.partner,
        "spec": plan.spec and plan.spec.name,
        "basis": plan.basis,
        "business_key": mapped.business_key,
        "number": mapped.number,
        "subject": mapped.subject,
        "kind": mapped.kind,
        "total": mapped.total,
        "currency": mapped.currency,
        "valid": assessment.valid,
        "conformance_checked": assessment.findings is not None,
        "conformant": assessment.conformant,
    }


def content_columns(assessment: Assessment) -> Values:
    issues, mapped = assessment.issues, assessment.mapped
    return {
        "data": mapped.data,
        "issues": encode(issues) if issues else None,
        "bill": mapped.bill and encode(mapped.bill),
    }


def _others(keys: Iterable[str | None], *own: str | None) -> str | None:
    return " ".join(sorted({key for key in keys if key and key not in own})) or None


def _controls(assessment: Assessment) -> tuple[str, str, str]:
    document = assessment.document
    return document.control, document.group.control, document.group.interchange.control


def _entry(row: Values, assessment: Assessment) -> Values:
    return search_entries.of_received(row, assessment.mapped.numbers, assessment.document.text, _controls(assessment))


def _searchable(name: str, assessment: Assessment) -> list[Values]:
    values = {search_form(value) for value in (*assessment.mapped.identifiers, *_controls(assessment)) if value}
    return [{"value": value, "document": name} for value in values]


def _versions(row: Stored, assessment: Assessment, number: int) -> list[Values]:
    """The one that the record shows, which may be kept already, and the new one."""
    spec, mapped = assessment.plan.spec, assessment.mapped
    shown = releases.Version(row.data_version, row.spec, row.total, row.currency, row.data, row.received_at)
    new = releases.Version(number, spec.name if spec else None, mapped.total, mapped.currency, mapped.data, now())
    return [{"document": row.id} | asdict(version) for version in (shown, new)]
