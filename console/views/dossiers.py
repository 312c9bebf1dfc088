"""Records as the command line and the API give them."""

from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.json import schema
from msgspec.structs import asdict, fields
from sqlalchemy import Connection

from crossdock.assessment.reports import Recorded
from crossdock.records import documents, timeline
from crossdock.records.deliveries import Delivery
from crossdock.records.outbound import Outgoing
from crossdock.records.timeline import Entry
from crossdock.review.differences import Difference, against_first
from crossdock.syntax.charsets import decode


def _described(kind: type[Struct], without: tuple[str, ...], **more: type) -> Meta:
    types = {field.name: field.type for field in fields(kind) if field.name not in without} | more
    return Meta(extra_json_schema={"properties": {name: schema(its) for name, its in types.items()}})


DeliveryReport = Annotated[dict[str, Any], _described(Delivery, ("receipt",))]
OutgoingReport = Annotated[dict[str, Any], _described(Outgoing, ("serial", "data"), text=str)]


class DocumentDossier(Recorded, kw_only=True):
    differences: list[Difference]
    timeline: list[Entry]


def delivery_report(delivery: Delivery) -> DeliveryReport:
    return {name: value for name, value in asdict(delivery).items() if name != "receipt"}


def outgoing_report(outgoing: Outgoing) -> OutgoingReport:
    report = asdict(outgoing) | {"text": decode(outgoing.data, "utf-8")[0]}
    return {name: value for name, value in report.items() if name not in ("serial", "data")}


def of_document(connection: Connection, row: documents.Stored) -> DocumentDossier:
    return DocumentDossier(
        **asdict(documents.report_of(row)),
        differences=against_first(connection, row),
        timeline=timeline.of_document(connection, row),
    )
