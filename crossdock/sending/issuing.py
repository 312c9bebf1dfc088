"""A document for a partner gets its control numbers, and is queued or put in a mailbox."""

from collections.abc import Sequence
from datetime import timedelta
from math import ceil
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import Connection

from crossdock.config import placeholders
from crossdock.config.endpoint import Endpoint, Mailbox
from crossdock.config.site import Config
from crossdock.lifecycle.states import SendState
from crossdock.records import counters, outbound, places, search_entries, sends, ties, waits_to_send
from crossdock.records.outbound import Outgoing, Verdict
from crossdock.records.outbound_history import IN_MAILBOX
from crossdock.records.schema import now
from crossdock.records.sends import Purpose, Send
from crossdock.sending.addressing import with_partner_settings
from crossdock.syntax.outgoing import DOCUMENT_CONTROL, OutboundDocument, seal_together

KEEP_TRYING = timedelta(hours=24)
MEDIA_TYPES = {"x12": "application/edi-x12", "edifact": "application/edifact"}


class SendRequest(Struct, frozen=True, kw_only=True):
    """Why something is written, and which workflow sees that it goes out."""

    id: str
    partner: str
    purpose: Purpose
    driver: str
    delivery: str | None = None
    request: str | None = None
    number_key: str | None = None  # None: it is read from the stored bytes when it is needed


class WayOut(NamedTuple):
    holder: str  # the partner, or its VAN
    endpoint: Endpoint | None
    is_at_once: bool  # it goes straight into a mailbox, with no send


# The documents of one interchange.
type Bundle = Sequence[tuple[SendRequest, OutboundDocument]]


def issue(connection: Connection, config: Config, request: SendRequest, unsealed: OutboundDocument) -> str:
    """Number a document, store its finished bytes and queue them, in the caller's transaction. Gives its state."""
    return issue_all(connection, config, [[(request, with_partner_settings(config, request.partner, unsealed))]])


def issue_all(connection: Connection, config: Config, bundles: Sequence[Bundle]) -> str:
    """For one partner, with its settings applied. A number is used only if the bytes are stored, so none is missed."""
    partner, in_groups = bundles[0][0][0].partner, [bool(bundle[0][1].group_type) for bundle in bundles]
    numbers = counters.reserve(connection, partner, {"interchange": len(bundles), "group": sum(in_groups)})
    group_numbers, rows, queued = iter(numbers["group"]), [], []
    way = _way_out(connection, config, partner)
    if way.is_at_once and places.has_ours(connection, partner, _subjects(bundles)):
        way = way._replace(is_at_once=False)
    for bundle, number, in_group in zip(bundles, numbers["interchange"], in_groups, strict=True):
        written = _written(bundle, number, next(group_numbers) if in_group else None)
        route, send = _route(config, way, written[0], written[0].id, bundle[0][0].driver)
        queued += [(send, written[0].data)] if send else []
        for one, (request, _) in zip(written, bundle, strict=True):
            number_key = "" if request.purpose == Purpose.ACKNOWLEDGEMENT else request.number_key
            rows.append((one, _placed(one, route) | _unanswered(config, one) | {"number_key": number_key}))
    sends.add(connection, queued)
    outbound.add(connection, rows)
    sources = {request.id: unsealed for bundle in bundles for request, unsealed in bundle}
    ties.add_sent(connection, [(one, sources[one.id].numbers) for one, _ in rows])
    search_entries.add_sent(connection, [(one, sources[one.id]) for one, _ in rows])
    if queued and (ordered := [name for name, unsealed in sources.items() if unsealed.numbers.subject]):
        places.take_ours(connection, ordered)
    return SendState.PENDING if queued else SendState.SENT


def send_again(connection: Connection, config: Config, written: Outgoing, occasion: str, driver: str) -> None:
    """The same bytes, under the same control numbers."""
    route, send = _route(
        config, _way_out(connection, config, written.partner), written, f"{written.id}.{occasion}", driver
    )
    sends.add(connection, [(send, written.data)] if send else [])
    for one in outbound.in_interchange(connection, written):
        # The partner may judge a rejected one anew. Any other verdict stands, since it has had the first copy.
        verdict = _unanswered(config, one) if one.is_rejected or not one.verdict else {}
        outbound.reroute(connection, one.id, _placed(one, route) | verdict)
    if not send:
        outbound.note(connection, written.id, IN_MAILBOX, str(route["mailbox"]))


def _subjects(bundles: Sequence[Bundle]) -> list[tuple[str, bool]]:
    documents = (unsealed for bundle in bundles for _, unsealed in bundle)
    return [(one.numbers.subject, one.addressing.test) for one in documents if one.numbers.subject]


def _written(bundle: Bundle, number: int, group_number: int | None) -> list[Outgoing]:
    """The first holds the whole interchange. Each of the others holds itself, in the same envelope."""
    moment, documents = now(), [unsealed for _, unsealed in bundle]
    return [
        Outgoing(
            id=request.id,
            partner=request.partner,
            delivery=request.delivery,
            purpose=request.purpose,
            standard=unsealed.addressing.standard,
            type=unsealed.type,
            test=unsealed.addressing.test,
            interchange_control=number,
            group_control=group_number,
            group_type=unsealed.group_type,
            request=request.request,
            filename=f"{request.partner}-{unsealed.type}-{number:09}.edi",
            data=seal_together(documents if control == 1 else [unsealed], number, group_number or 0, moment, control),
            created_at=moment,
            interchange=bundle[0][0].id if len(bundle) > 1 else None,
            document_control=control,
        )
        for control, (request, unsealed) in enumerate(bundle, 1)
    ]


def _placed(written: Outgoing, route: dict[str, object]) -> dict[str, object]:
    """A mailbox lists an interchange once."""
    return route | ({} if written.id == written.carrier else {"mailbox": None})


def _unanswered(config: Config, written: Outgoing) -> dict[str, object]:
    """The columns that say whether the partner should acknowledge it, and how soon after delivery."""
    partner = config.partners.get(written.partner)
    within = partner.acknowledges_within if partner and written.purpose != Purpose.ACKNOWLEDGEMENT else None
    return dict.fromkeys(("verdict_due_at", "verdict_at", "verdict_reason", "verdict_in")) | {
        "verdict": Verdict.UNDELIVERED if within else None,
        "verdict_within": ceil(within.total_seconds()) if within else None,
    }


def _way_out(connection: Connection, config: Config, partner: str) -> WayOut:
    holder, endpoint = config.way_out(partner) or (partner, None)
    is_at_once = isinstance(endpoint, Mailbox) and not waits_to_send.mailbox_must_wait(connection, holder)
    return WayOut(holder, endpoint, is_at_once)


def _route(
    config: Config, way: WayOut, written: Outgoing, key: str, driver: str
) -> tuple[dict[str, object], Send | None]:
    """The columns that say where it is, and its send. It counts as sent once it is in a mailbox."""
    holder, endpoint, is_at_once = way
    if is_at_once:
        return {"state": "sent", "mailbox": holder, "collected_at": None}, None
    send = Send(
        id=key,
        delivery=written.delivery,
        driver=driver,
        purpose=written.purpose,
        endpoint=holder,
        outbound=written.id,
        content_type=MEDIA_TYPES[written.standard],
        path=_path(config, written, getattr(endpoint, "path", None)),
        allowed_attempts=(endpoint.attempts or KEEP_TRYING // endpoint.retry_every + 1) if endpoint else 1,
    )
    return {"state": "pending", "mailbox": None, "collected_at": None}, send


def _path(config: Config, written: Outgoing, template: str | None) -> str:
    if template is None:
        return written.filename
    partner = config.partners.get(written.partner)
    values = placeholders.values_for(
        controls=[DOCUMENT_CONTROL],
        types=[written.type],
        group_types=[written.group_type],
        moment=written.created_at,
        partner=(written.partner, partner, partner.ids[0].identity if partner and partner.ids else None),
        tenant=(config.organization, None),
    )
    return f"{placeholders.fill(template, values).rstrip('/')}/{written.filename}"
