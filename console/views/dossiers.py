"""Records as the command line and the API give them."""

from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta, Raw, Struct
from msgspec.json import schema
from msgspec.structs import asdict, fields
from sqlalchemy import Connection

from console.views import attachments, matches
from console.views.attachments import Attachment
from console.views.bills import Chain, Side, beside, chain_of
from console.views.differences import Difference, between
from console.views.matches import MatchReport
from crossdock.acts import choices
from crossdock.acts.choices import Choice
from crossdock.assessment.plan import Cause
from crossdock.assessment.reports import NO_DATA, Recorded
from crossdock.assessment.stages import assess
from crossdock.lifecycle.releases import holding_up_turnaround
from crossdock.lifecycle.states import LOOK_ALIKES, RELEASED, Release, Reply
from crossdock.records import deliveries, documents, releases, timeline
from crossdock.records.deliveries import Delivery
from crossdock.records.outbound import Outgoing
from crossdock.records.timeline import Entry
from crossdock.site import Settings
from crossdock.syntax.charsets import decode
from crossdock.syntax.outgoing import without_passwords


def _described(kind: type[Struct], without: tuple[str, ...], **more: type) -> Meta:
    types = {field.name: field.type for field in fields(kind) if field.name not in without} | more
    return Meta(extra_json_schema={"properties": {name: schema(its) for name, its in types.items()}})


DeliveryReport = Annotated[dict[str, Any], _described(Delivery, ("receipt",))]
OutgoingReport = Annotated[dict[str, Any], _described(Outgoing, ("serial", "data"), text=str)]


class VersionReport(Struct):
    number: int
    shown: bool  # as the document's `data`
    released_to: list[str]
    spec: str | None
    total: str | None
    currency: str | None
    made_at: datetime
    data: Raw
    differences: list[Difference]  # from the one that is shown


class DocumentDossier(Recorded, kw_only=True):
    revision: int
    turnaround_waits_for: list[str]  # destinations
    versions: list[VersionReport]  # none unless it has had several
    differences: list[Difference]  # from the one that it is related to, or adjusts
    beside: list[Side]  # for a bill: that other one, and itself
    chain: Chain | None
    match: MatchReport | None  # for a bill whose route has `match`
    choices: list[Choice]  # the ways to release a bill that is held for another's sake
    attachments: list[Attachment]
    timeline: list[Entry]


def delivery_report(delivery: Delivery) -> DeliveryReport:
    return {name: value for name, value in asdict(delivery).items() if name != "receipt"}


def outgoing_report(outgoing: Outgoing) -> OutgoingReport:
    report = asdict(outgoing) | {"text": decode(without_passwords(outgoing.data), "utf-8")[0]}
    return {name: value for name, value in report.items() if name not in ("serial", "data")}


def of_document(connection: Connection, row: documents.Stored, settings: Settings) -> DocumentDossier:
    released = releases.of_documents(connection, [row.id])[row.id]
    document = documents.document_of(row)
    plan = settings.plan(deliveries.get(connection, row.delivery), document)
    other = next(iter(documents.by_ids(connection, [row.related_to or row.adjusts or ""])), None)
    is_contested = row.effect and row.cause in (*LOOK_ALIKES, Cause.ADJUSTS_EARLIER)
    is_matched = plan.action and plan.action.match and row.data and row.has_claims
    return DocumentDossier(
        **asdict(documents.report_of(row)),
        revision=row.revision,
        turnaround_waits_for=holding_up_turnaround(released, plan.action) if is_unanswered(row) else [],
        versions=[_version(one, row, released) for one in releases.versions_of(connection, [row.id])[row.id]],
        differences=between(other.data, row.data) if other else [],
        beside=beside(connection, other, row) if other and other.bill and row.bill else [],
        chain=chain_of(connection, row) if row.effect else None,
        match=matches.of_bill(connection, row, assess(plan, document)) if is_matched else None,
        choices=choices.for_bill(connection, row, assess(plan, document)) if is_contested else [],
        attachments=attachments.of_document(connection, row, document),
        timeline=timeline.of_document(connection, row),
    )


def is_unanswered(row: documents.Stored) -> bool:
    """Whether it has a turnaround that is not written yet."""
    return row.reply in (Reply.DUE, Reply.OWED) and row.status in RELEASED


def _version(version: releases.Version, row: documents.Stored, released: list[Release]) -> VersionReport:
    destinations = sorted({one.destination for one in released if one.version == version.number and not one.withdrawn})
    facts: dict[str, Any] = asdict(version) | {"data": Raw(version.data) if version.data else NO_DATA}
    return VersionReport(
        **facts,
        shown=version.number == row.data_version,
        released_to=destinations,
        differences=between(row.data, version.data),
    )
