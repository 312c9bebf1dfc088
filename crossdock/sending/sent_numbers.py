"""An invoice or a ship notice goes to a partner once under its number. A spec's `write.once` says which types do."""

from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

from msgspec.json import decode, encode
from sqlalchemy import Connection

from crossdock.errors import CrossdockError
from crossdock.lifecycle.states import SendState
from crossdock.lifecycle.transitions import SendEvent
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.spec import Circumstances, Spec
from crossdock.records import events, outbound, sends
from crossdock.records.events import Event
from crossdock.records.outbound import Outgoing
from crossdock.records.schema import now
from crossdock.records.schema import sends as send_rows
from crossdock.records.sends import Send
from crossdock.syntax.envelope import Received
from crossdock.syntax.outgoing import OutboundDocument, seal
from crossdock.syntax.reader import read

# Values of `kind`. Any other, such as a credit, is numbered in a series of its own.
ORIGINALS = (None, "invoice", "original", "other")
CORRECTIONS = ("correction", "change")
CANCELLATION = "cancellation"
_CANCELS = "-"  # before the key of the number that a cancellation names, and does not take up


class Number(NamedTuple):
    text: str = ""
    key: str | None = ""  # empty: it takes up no number. None: not read
    once: bool = False  # whether an earlier document with this key stops it
    series: str = ""  # the key of the documents that it comes after, if its type goes once


class Earlier(NamedTuple):
    """A document with the same number."""

    written: Outgoing
    tries: list[Send]

    @property
    def holds_number(self) -> bool:
        """Whether the partner has it, may have it, or is about to."""
        if self.written.accepted_at or self.written.is_rejected:
            return bool(self.written.accepted_at) or self.written.state == SendState.PENDING
        if self.written.interchange and any(send.state == SendState.FAILED for send in self.tries):
            return True  # only a person may give up a send that holds other documents too
        # One that went straight to a mailbox has no send under its own id.
        was_queued = any(send.id == self.written.carrier for send in self.tries)
        return self.written.state == SendState.SENT or not (was_queued and all(map(_came_to_nothing, self.tries)))

    def __str__(self) -> str:
        one = self.written
        if one.accepted_at:
            fate = "was accepted"
        elif one.state in (SendState.FAILED, SendState.ABANDONED):
            fate = "may have been delivered"
        else:
            fate = "is on its way" if one.state == SendState.PENDING else "was sent"
        return f"{one.id}, written on {one.created_at:%Y-%m-%d}, which {fate}"


def number_of(spec: Spec, unsealed: OutboundDocument) -> Number:
    """Where the type may repeat, it is not read now. It will be if its spec comes to say otherwise."""
    return number_in(spec, seal(unsealed, 1, 1, now())) if goes_once(spec) else Number(key=None)


def number_in(spec: Spec, interchange: bytes) -> Number:
    """As its reader would take it, so it is the same however the JSON spelt it. Case and leading zeros are ignored."""
    found = next(read(interchange), None)
    if not (isinstance(found, Received) and found.documents):
        return Number()
    mapped = spec.map(spec.open(found.documents[0], Circumstances()), Circumstances())
    text = decode(mapped.data)["invoiceNumber"] if mapped.data and spec.file.shape else mapped.number
    if not text:
        return Number()
    series = None if mapped.kind in (*ORIGINALS, *CORRECTIONS, CANCELLATION) else mapped.kind
    key = sha256(encode([spec.file.shape or spec.file.document, series, text.casefold().lstrip("0")])).hexdigest()[:32]
    once = goes_once(spec) and mapped.kind not in (*CORRECTIONS, CANCELLATION)
    return Number(text, _CANCELS + key if mapped.kind == CANCELLATION else key, once, key if goes_once(spec) else "")


def goes_once(spec: Spec) -> bool:
    return bool(spec.file.shape) if spec.file.write.once is None else spec.file.write.once


def keys_from_bytes(
    connection: Connection, specs: Catalog, spec: Spec, partner: str, most: int | None
) -> dict[str, str]:
    """By id, the keys of turnarounds and of what an earlier release sent, from their stored bytes."""
    return {one.id: _key_of(one, specs, spec) for one in outbound.with_number(connection, partner, None, limit=most)}


def earlier(connection: Connection, partner: str, key: str, unread: dict[str, str], *, test: bool) -> list[Earlier]:
    """Test traffic is compared apart."""
    found = outbound.with_number(connection, partner, key)
    found += filter(None, (outbound.find(connection, name) for name, its in unread.items() if its == key))
    return [
        Earlier(one, sends.where(connection, send_rows.c.outbound == one.carrier)) for one in found if one.test == test
    ]


def under_its_number(connection: Connection, specs: Catalog, written: Outgoing) -> list[Earlier]:
    """Itself, and the other documents with its number, cancellations too. None if its type may repeat."""
    key, spec = outbound.number_key_of(connection, written.id), specs.get(f"{written.standard}/{written.type}")
    if not key or key.startswith(_CANCELS) or (spec and not goes_once(spec)):
        return []
    alike = earlier(connection, written.partner, key, {}, test=written.test)
    cancellations = earlier(connection, written.partner, _CANCELS + key, {}, test=written.test)
    return alike + [one for one in cancellations if one.written.serial > written.serial]


def later_holder(alike: list[Earlier], written: Outgoing) -> Earlier | None:
    return next((one for one in alike if one.holds_number and one.written.serial > written.serial), None)


def successor_of(alike: list[Earlier], written: Outgoing) -> Earlier | None:
    """The document that has taken the number of one which was rejected, or is not known to have been delivered."""
    if not any(one.holds_number for one in alike if one.written.id == written.id):
        return next((one for one in alike if one.holds_number), None)
    has_failed = written.state in (SendState.FAILED, SendState.ABANDONED) and not written.accepted_at
    return later_holder(alike, written) if has_failed else None


def give_up_failed(connection: Connection, others: list[Earlier], successor: str, actor: str) -> list[str]:
    """Or a `retry` would deliver the number a second time. Gives the ids of the records that waited for one."""
    closed = []
    for other in others:
        if other.written.interchange:
            continue
        if failed := [send.id for send in other.tries if send.state == SendState.FAILED]:
            one, detail = other.written, f"its send is given up, since {successor} has its number"
            sends.move(connection, SendEvent.GIVEN_UP, failed)
            sends.refresh(connection, other.tries)
            subject, within = (one.delivery, one.id) if one.delivery else (one.id, None)
            events.add(
                connection, [Event(delivery=subject, document=within, actor=actor, action="send", detail=detail)]
            )
            closed.append(subject)
    return closed


def _key_of(written: Outgoing, specs: Catalog, in_use: Spec) -> str:
    with suppress(CrossdockError):  # a broken spec for another type is reported where it is used
        is_alike = (written.standard, written.type) == (in_use.file.standard, in_use.file.document)
        if spec := in_use if is_alike else specs.get(f"{written.standard}/{written.type}"):
            return number_in(spec, written.data).key or ""
    return ""


def _came_to_nothing(send: Send) -> bool:
    # A negative MDN is the one answer that makes a send forget its AS2 message. It speaks of one attempt only.
    refused_by_mdn = send.attempts == 1 and send.memo.get("mdn") and not send.memo.get("message")
    has_ended = send.state in (SendState.FAILED, SendState.ABANDONED)
    return has_ended and not send.may_have_acted and bool(refused_by_mdn or not send.in_doubt)
