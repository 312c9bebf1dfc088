"""Every question that can be put to the console. The API gives the answers as JSON, and the pages lay them out."""

from collections.abc import Callable, Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace
from sqlalchemy import Connection

from console.configuring.masking import hosts_only
from console.views import attachments, connection_sheet, dossiers, overview
from console.views.act_results import ActResult, result_of
from console.views.attachments import MemberReport
from console.views.dossiers import DeliveryReport, DocumentDossier, OutgoingReport
from console.web.calls import Call, found
from console.workbench import spec_editing
from crossdock.assessment.plan import CAUSES, Cause
from crossdock.assessment.reports import Recorded
from crossdock.lifecycle.states import Status
from crossdock.monitoring import conditions, stores
from crossdock.records import (
    acts,
    counters,
    deliveries,
    documents,
    latest,
    outbound,
    quarantine,
    timeline,
    totals,
    traffic,
)
from crossdock.records.found import Found, found_page
from crossdock.records.period import Period
from crossdock.records.quarantine import Quarantined
from crossdock.records.schema import now
from crossdock.records.search import Direction, Order, Search, Sort
from crossdock.records.timeline import Entry
from crossdock.tracing import traces

Limit = Annotated[int, Meta(ge=1, le=1000)]
Serial = Annotated[int, Meta(ge=1, le=2**62)]
When = Annotated[
    str, Meta(description="A date or an ISO 8601 time. A date as `until` takes in that whole day, in the site's zone.")
]
Day = Annotated[str, Meta(description="A date, such as 2026-09-30.")]
Amount = Annotated[str, Meta(description="Such as 1234.50 or 1,234.50.")]


class Asked(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A misspelt filter is an error, since without it an act would reach further than was meant."""


class One(Asked, frozen=True):
    id: str


class Page[T](Struct):
    """By default newest first. `next` is the value of `after` for the following page, or null on the last."""

    items: list[T]
    next: str | None


def page_of[R, T](rows: Sequence[R], limit: int, place: str, report: Callable[[R], T]) -> Page[T]:
    """`rows` has one more than the limit if there is a following page."""
    return Page([*map(report, rows[:limit])], str(getattr(rows[limit - 1], place)) if len(rows) > limit else None)


class InPeriod(Asked, frozen=True, kw_only=True):
    partner: str | None = None
    since: When | None = None
    until: When | None = None

    def period(self, call: Call) -> Period:
        return Period.of(self.since, self.until, call.settings.config.organization.time_zone)


class Which(InPeriod, frozen=True, kw_only=True):
    search: Annotated[str, Meta(description="A whole invoice, PO, PRO, BOL or control number.")] | None = None
    type: str | None = None
    status: Status | None = None
    cause: Cause | None = None
    dispatch: Literal["none", "pending", "dispatched", "failed"] | None = None
    acknowledgement: Literal["none", "pending", "sent", "failed"] | None = None
    delivery: str | None = None

    def filter(self, call: Call) -> documents.Filter:
        plain = {name: getattr(self, name) for name in documents.Filter.__struct_fields__}
        return documents.Filter(**plain | self.period(call)._asdict())


class Documents(Which, frozen=True, kw_only=True):
    after: Serial | None = None
    limit: Limit = 50


async def list_documents(call: Call, asked: Documents) -> Page[Recorded]:
    """Received documents in full, by a whole number and by their states."""
    rows = await call.records.read(
        documents.page, asked.filter(call), after=asked.after, limit=asked.limit + 1, newest_first=True
    )
    return page_of(rows, asked.limit, "serial", documents.report_of)


class Searched(Which, frozen=True, kw_only=True):
    search: Annotated[str, Meta(description="A part of a number or reference, or an amount.")] | None = None
    direction: Direction = "both"
    test: bool | None = None
    currency: str | None = None
    min_amount: Amount | None = None
    max_amount: Amount | None = None
    invoiced_since: Day | None = None
    invoiced_until: Day | None = None
    sort: Sort = "time"
    order: Order = "descending"

    def wanted(self, call: Call) -> Search:
        typed = {name: getattr(self, name) for name in Search.__struct_fields__}
        return Search.as_typed(call.settings.config.organization.time_zone, **typed)


class SearchedPage(Searched, frozen=True, kw_only=True):
    after: Annotated[int, Meta(ge=-(2**62), le=2**62)] | None = None
    limit: Limit = 50


async def search_documents(call: Call, asked: SearchedPage) -> Page[Found]:
    """Find documents, received and sent, by part of a number or by amount, filtered and sorted."""
    rows = await call.records.read(found_page, asked.wanted(call), after=asked.after, limit=asked.limit + 1)
    return page_of(rows, asked.limit, "place", lambda row: row)


async def stored(call: Call, name: str) -> documents.Stored:
    return found(next(iter(await call.records.read(documents.by_ids, [name])), None), "document", name)


async def get_document(call: Call, asked: One) -> DocumentDossier:
    """One document, with its timeline and how it differs from the bill that it repeats."""
    return await call.records.read(dossiers.of_document, await stored(call, asked.id), call.settings)


class Deliveries(Asked, frozen=True, kw_only=True):
    partner: str | None = None
    status: Literal["received", "done", "failed", "dismissed"] | None = None
    after: str | None = None
    limit: Limit = 50


async def list_deliveries(call: Call, asked: Deliveries) -> Page[DeliveryReport]:
    """What partners have delivered."""
    rows = await call.records.read(latest.deliveries, asked.partner, asked.status, asked.after, limit=asked.limit + 1)
    return page_of(rows, asked.limit, "id", dossiers.delivery_report)


class DeliveryDossier(Struct):
    delivery: DeliveryReport
    statuses: dict[str, int]
    members: list[MemberReport]  # of its containers
    timeline: list[Entry]


async def get_delivery(call: Call, asked: One) -> DeliveryDossier:
    """One delivery, with a count of its documents by status, the members of its containers, and its timeline."""
    read = call.records.read
    report = dossiers.delivery_report(found(await read(deliveries.find, asked.id), "delivery", asked.id))
    statuses = await read(documents.count_by_status, asked.id)
    members = await read(attachments.of_delivery, asked.id)
    return DeliveryDossier(report, statuses, members, await read(timeline.of_delivery, asked.id))


class Outbound(Asked, frozen=True, kw_only=True):
    search: Annotated[str, Meta(description="A whole order, shipment, invoice or control number.")] | None = None
    partner: str | None = None
    only: (
        Literal[
            "pending", "failed", "undelivered", "awaited", "overdue", "accepted", "accepted_with_errors", "rejected"
        ]
        | None
    ) = None
    after: Serial | None = None
    limit: Limit = 50


async def list_outbound(call: Call, asked: Outbound) -> Page[OutgoingReport]:
    """What we have written for partners."""
    rows = await call.records.read(
        latest.outbound, asked.partner, asked.only, asked.after, limit=asked.limit + 1, search=asked.search
    )
    return page_of(rows, asked.limit, "serial", dossiers.outgoing_report)


class OutboundDossier(Struct):
    outbound: OutgoingReport
    timeline: list[Entry]


async def get_outbound(call: Call, asked: One) -> OutboundDossier:
    """One outbound document, with its timeline."""
    written = found(await call.records.read(outbound.find, asked.id), "outbound document", asked.id)
    return OutboundDossier(dossiers.outgoing_report(written), await call.records.read(timeline.of_outbound, written))


class Number(Asked, frozen=True, kw_only=True):
    number: Annotated[str, Meta(description="An order, shipment, PRO, BOL or invoice number, or a document's id.")] = ""
    partner: str | None = None


async def list_traces(call: Call, asked: Number) -> list[traces.Trace]:
    """All that was sent and received for each order, load or invoice that has this number."""
    return await call.records.read(traces.find, call.settings, asked.number, asked.partner)


class Quarantine(Asked, frozen=True, kw_only=True):
    partner: str | None = None
    resolved: bool = False
    after: str | None = None
    limit: Limit = 50


async def list_quarantine(call: Call, asked: Quarantine) -> Page[Quarantined]:
    """Messages that were refused: those that wait, or those that are resolved."""
    rows = await call.records.read(latest.quarantine, asked.partner, asked.resolved, asked.after, asked.limit + 1)
    return page_of(rows, asked.limit, "id", lambda refused: _as_shown(call, refused))


class QuarantineDossier(Struct):
    message: Quarantined
    timeline: list[Entry]


async def get_quarantined(call: Call, asked: One) -> QuarantineDossier:
    """One refused message, with its timeline."""
    refused = found(await call.records.read(quarantine.find, asked.id), "quarantine record", asked.id)
    acts = map(timeline.of_event, await call.records.read(quarantine.history, asked.id))
    return QuarantineDossier(
        _as_shown(call, refused), [Entry(refused.received_at, f"refused over {refused.transport}", bad=True), *acts]
    )


def _as_shown(call: Call, refused: Quarantined) -> Quarantined:
    """The URL at which a partner asks for its MDN may hold a password or a token."""
    if call.visitor.may_act:
        return refused
    headers = {name: hosts_only(value) for name, value in refused.headers.items()}
    return replace(refused, headers=headers, reason=hosts_only(refused.reason))


class Events(Asked, frozen=True, kw_only=True):
    actor: str | None = None
    action: str | None = None
    after: Serial | None = None
    limit: Limit = 50


async def list_events(call: Call, asked: Events) -> Page[latest.Numbered]:
    """Who did what, when and why."""
    rows = await call.records.read(latest.events, asked.after, asked.limit + 1, actor=asked.actor, action=asked.action)
    return page_of(rows, asked.limit, "serial", lambda event: event)


async def get_act(call: Call, asked: One) -> ActResult:
    """An act's progress and result, with a line for everything that it is on."""
    return await act_result(call, asked.id)


async def act_result(call: Call, name: str, most: int | None = None) -> ActResult:
    found(await call.records.read(acts.find, name), "act", name)
    return await call.records.read(result_of, name, most)


class Lately(Asked, frozen=True):
    span: traffic.Span = "fortnight"


async def get_overview(call: Call, asked: Lately) -> overview.Overview:
    """What needs a person, traffic over time, each partner's health, and the certificates."""
    return await call.records.read(overview.of_site, call.settings.config, asked.span, now())


async def list_alerts(call: Call, _: Asked) -> list[conditions.Alert]:
    """Everything that needs a person now."""
    sees_all = call.visitor.partners is None
    of_the_site = await stores.probed(call.site, call.gateway.probe) if sees_all else []
    return [*of_the_site, *await call.records.read(conditions.current, call.settings.config, now())]


class Held(Struct):
    cause: Cause
    meaning: str
    count: int
    partners: list[str]


async def get_review(call: Call, _: Asked) -> list[Held]:
    """The review queue, by cause."""
    return await call.records.read(held_groups)


def held_groups(connection: Connection) -> list[Held]:
    held = traffic.held_by_cause(connection)
    return [
        Held(cause, meaning, sum(held[cause].values()), sorted(filter(None, held[cause])))
        for cause, meaning in CAUSES.items()
        if cause in held
    ]


async def list_partners(call: Call, _: Asked) -> list[overview.Health]:
    """Each partner's health."""
    return await call.records.read(overview.of_partners, call.settings.config, now())


class Addressed(One, frozen=True):
    host: Annotated[str, Meta(pattern=r"^[A-Za-z0-9.:-]{1,253}$", description="Our public host name.")] | None = None


class PartnerDossier(Struct):
    partner: str
    name: str
    next_control_numbers: dict[counters.Kind, int]
    certificates: list[overview.Certificate]
    sheet: list[connection_sheet.Part]


async def get_partner(call: Call, asked: Addressed) -> PartnerDossier:
    """One partner, with the connection sheet to give it."""
    config, key = call.settings.config, asked.id
    return PartnerDossier(
        partner=key,
        name=found(config.partners.get(key), "partner", key).name or key,
        next_control_numbers=await call.records.read(counters.upcoming, key),
        certificates=[one for one in overview.certificates_of(config, now()) if one.partner == key],
        sheet=connection_sheet.sheet(config, call.site.root, key, asked.host, now()),
    )


async def get_report(call: Call, asked: InPeriod) -> totals.Totals:
    """Control totals for a period."""
    return await call.records.read(totals.of_period, asked.period(call), asked.partner)


async def list_specs(call: Call, _: Asked) -> list[str]:
    """The names of the specs, and of the files that they share."""
    return spec_editing.names(call.site)


async def get_spec(call: Call, asked: One) -> spec_editing.Source:
    """A spec's text."""
    source = spec_editing.source(call.site, asked.id)
    return found(None if source.origin == "new" else source, "spec", asked.id)
