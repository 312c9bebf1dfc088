"""A batch of documents to its rows. Verdict, claims and releases are committed together or not at all."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.json import encode
from sqlalchemy import Connection, select

from crossdock.assessment.stages import Assessment
from crossdock.lifecycle.verdict import Status, Verdict, decide
from crossdock.records.bulk import among, insert_all
from crossdock.records.claims import Ledger
from crossdock.records.deliveries import Delivery
from crossdock.records.schema import contents, documents, envelopes, identifiers, now, releases
from crossdock.sending import reconciling
from crossdock.site import identities
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS, Document, Group

LONGEST_IDENTIFIER = 200

_EXISTING = select(documents.c.id).where(among(documents.c.id, "ids"))

Values = dict[str, Any]


class Job(Struct, frozen=True):
    """Work on a delivery. Whatever it leaves to be sent is for the workflow named as `driver` to see through."""

    delivery: str
    driver: str
    by_operator: bool = False  # a replay, which sends the partner nothing until it is told to


def document_id(delivery: str, document: Document, position: int) -> str:
    """By its place in its own interchange, which stays the same when a neighbour becomes readable."""
    return f"{delivery}-{document.group.interchange.position}-{position}"


def record(connection: Connection, delivery: Delivery, job: Job, batch: dict[str, Assessment]) -> set[str]:
    """The first verdict committed wins: a document that has its row already is left as it is.

    Gives the deliveries in which a held copy has been superseded.
    """
    existing = set(connection.scalars(_EXISTING, {"ids": list(batch)}))
    fresh = {name: assessment for name, assessment in batch.items() if name not in existing}
    identities.require_current(connection, {one.plan.partner for one in fresh.values() if one.plan.partner})
    ledger = Ledger(connection, fresh.values())
    rows, texts = [], []
    terms: list[Values] = []
    released: list[Values] = []
    moment = now()
    for name, assessment in fresh.items():
        verdict = decide(assessment, ledger.earlier(name, assessment))
        ledger.claim(name, assessment, verdict.claims)
        states = {
            "dispatch": "pending" if verdict.destinations else "none",
            "acknowledgement": "pending" if verdict.wants_answer and not job.by_operator else "none",
            "reply": "none" if not verdict.turnaround else "owed" if job.by_operator else "due",
        }
        if assessment.document.type in ACKNOWLEDGEMENTS and assessment.plan.partner and assessment.sound:
            note = reconciling.settle(connection, name, assessment, repeated=verdict.status is Status.DUPLICATE)
            states["note"] = verdict.note or note
        rows.append(_arrival(name, delivery, assessment) | decided(assessment, verdict) | states)
        texts.append({"document": name, "text": assessment.document.text.encode(), **found(assessment)})
        terms += searchable(name, assessment)
        released += let_go(name, verdict.destinations, job.driver, moment)
    groups = {id(assessment.document.group): assessment.document.group for assessment in fresh.values()}
    keep_envelopes(connection, delivery.id, groups.values())
    for table, values in ((documents, rows), (contents, texts), (identifiers, terms), (releases, released)):
        insert_all(connection, table, values)
    return ledger.save()


def keep_envelopes(connection: Connection, delivery: str, groups: Iterable[Group]) -> None:
    rows = [
        {
            "delivery": delivery,
            "interchange": group.interchange.position,
            "group": group.position,
            "headers": encode(group),
        }
        for group in groups
    ]
    insert_all(connection, envelopes, rows, unless_there=True)


def decided(assessment: Assessment, verdict: Verdict) -> Values:
    """The columns of `documents` that a decision sets."""
    plan, mapped = assessment.plan, assessment.mapped
    return {
        "partner": plan.partner,
        "spec": plan.spec and plan.spec.name,
        "basis": plan.basis,
        "business_key": mapped.business_key,
        "number": mapped.number,
        "kind": mapped.kind,
        "total": mapped.total,
        "currency": mapped.currency,
        "valid": assessment.valid,
        "conformance_checked": assessment.findings is not None,
        "conformant": assessment.conformant,
        "status": verdict.status,
        "cause": verdict.cause,
        "note": verdict.note,
        "duplicate_of": verdict.duplicate_of,
        "related_to": verdict.related_to,
        "has_claims": bool(verdict.claims),
        "answer": verdict.answer,
        "wants_answer": verdict.wants_answer,
        "turnaround": verdict.turnaround,
    }


def found(assessment: Assessment) -> Values:
    """The columns of `contents` that a decision sets."""
    issues = assessment.issues
    return {"data": assessment.mapped.data, "issues": encode(issues) if issues else None}


def searchable(name: str, assessment: Assessment) -> Sequence[Values]:
    document = assessment.document
    controls = (document.control, document.group.control, document.group.interchange.control)
    values = {search_form(value) for value in (*assessment.mapped.identifiers, *controls) if value}
    return [{"value": value, "document": name} for value in values]


def let_go(name: str, destinations: Iterable[str], driver: str, moment: datetime) -> Sequence[Values]:
    """Rows of `releases`."""
    return [
        {"document": name, "destination": to, "driver": driver, "released_at": moment, "withdrawn": False}
        for to in destinations
    ]


def search_form(value: str) -> str:
    """People leave out leading zeros, and do not mind case."""
    return value.strip()[:LONGEST_IDENTIFIER].casefold().lstrip("0") or "0"


def _arrival(name: str, delivery: Delivery, assessment: Assessment) -> Values:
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
    }
