"""An AS2 message to a partner. It is built once and kept, so that every attempt sends the same bytes."""

import asyncio
from datetime import datetime
from pathlib import PurePosixPath
from secrets import token_hex
from typing import Any
from urllib.parse import quote, unquote

from sqlalchemy import Connection

from crossdock.as2 import mdn, mime
from crossdock.as2.credentials import Certificate, CredentialError
from crossdock.as2.errors import As2Error
from crossdock.as2.headers import Addressing, MdnRequest, bare
from crossdock.as2.mic import Mic
from crossdock.as2.mime import Entity
from crossdock.as2.wrapping import Wrapping, wrap_with_evidence
from crossdock.clients import CallError
from crossdock.config.as2 import OutboundAs2
from crossdock.config.site import Config
from crossdock.credentials import certificates
from crossdock.endpoints.as2_evidence import keep_mdn, keep_message
from crossdock.endpoints.as2_http import post
from crossdock.endpoints.once import may_have_been_delivered, require_no_doubt
from crossdock.endpoints.transmission import FinalSendError, SendError, Transmission, UnconfirmedError
from crossdock.records import intents, sends
from crossdock.records.schema import now
from crossdock.records.sends import BEGUN, Send
from crossdock.site import Site

EARLIER_COPY = "an earlier attempt may have arrived"


async def deliver(endpoint: OutboundAs2, transmission: Transmission) -> None:
    send, site, config = transmission.send, transmission.site, transmission.config
    endpoint = config.as2_outbound(send.endpoint) or endpoint
    require_no_doubt(send)
    is_new = not send.memo.get("message")
    if is_new:
        await transmission.remember(**await asyncio.to_thread(_build, endpoint, transmission))
    message = await asyncio.to_thread(lambda: mime.parse(site.raw.read(send.memo["message"])))
    if not is_new:
        send.memo["copies"] = await site.records.write(_count_copy, send.id, 1)
    answer = await _post(endpoint, transmission, message)
    request = MdnRequest.of(message)
    if not request.wanted:
        return
    # A partner that cannot answer later, or that refuses the message outright, may answer at once.
    if request.url and not mdn.is_mdn(answer):
        latest = await site.records.read(sends.find, send.id)
        if latest and latest.state == "sent":
            return
        raise UnconfirmedError("the message was posted, and its MDN has not come", endpoint.mdn_wait)
    try:
        facts, failure = await asyncio.to_thread(weigh, site, config, send, answer, now())
    except As2Error as error:
        raise SendError(f"no valid MDN came back: {error}") from None
    await transmission.remember(**facts)
    if failure:
        raise FinalSendError(failure, refused=not (send.memo["message"] or send.may_have_acted))


async def _post(endpoint: OutboundAs2, transmission: Transmission, message: Entity) -> Entity:
    send = transmission.send
    try:
        return await post(transmission.http, endpoint, endpoint.url, message)
    except (CallError, FinalSendError) as error:
        if error.refused:
            send.memo["copies"] = await transmission.site.records.write(_count_copy, send.id, -1)
        if isinstance(error, FinalSendError) and send.memo["copies"]:
            # A retry sends the same Message-ID, so it is safe.
            raise may_have_been_delivered(f"{EARLIER_COPY}, and then {error}") from None
        raise


def _count_copy(connection: Connection, name: str, change: int) -> int:
    """On the row as it stands, since an asynchronous MDN may have changed it."""
    send = sends.find(connection, name)
    assert send
    earlier = _copies(send) or int(intents.are_lost(connection, send.driver))
    sends.remember(connection, name, send.memo | {"copies": earlier + change})
    return earlier + change


def _copies(send: Send) -> int:
    """How many posts of its message may have reached the partner. Earlier releases counted only attempts."""
    return int(send.memo.get("copies", max(send.attempts, 1) if send.in_doubt else 0))


def weigh(site: Site, config: Config, send: Send, answer: Entity, at: datetime) -> tuple[dict[str, Any], str | None]:
    """Keep a partner's MDN as evidence. Gives facts for the send's memo, and why it has failed, if it has.

    Raises `As2Error` if this is not the partner's word on this message.
    """
    endpoint, memo = config.as2_outbound(send.endpoint), send.memo
    trusted = certificates.certificates_in(*endpoint.certificates) if endpoint else ()
    receipt = mdn.read(answer, trusted, at, config.limits.nesting)
    facts: dict[str, Any] = {"proven": False}
    failure = None
    try:
        mics = [Mic.parse(mic) for mic in memo["mics"]]
        mdn.check(receipt, memo["message_id"], mics, signed=memo["signed_mdn"], needs_mic=memo["needs_mic"])
        facts["proven"] = receipt.signed and receipt.mic is not None
        if send.may_have_acted:
            facts["intent"] = None
    except mdn.MicError as error:
        failure = str(error)
    except mdn.RejectedError as error:
        # The same bytes would be refused again, so a retry builds a new message on the settings of that day.
        failure, facts["message"] = str(error), None
        if _copies(send) > 1:
            # Some products, such as mendelson, refuse a Message-ID because they have processed it already.
            failure, facts["intent"] = str(may_have_been_delivered(f"{EARLIER_COPY}, and then {error}")), BEGUN
    # Anyone who has seen an MDN can post it again.
    is_idle = send.state == "sent" or (send.state != "pending" and failure and memo.get("mdn"))
    facts["mdn"] = keep_mdn(site, send, answer, receipt, failure, at, settles=not is_idle)
    return {} if is_idle else facts, failure


def send_named_by(message_id: str) -> str:
    """The id of the send that one of our Message-IDs belongs to."""
    return unquote(bare(message_id).rpartition("@")[0].partition(".")[2])


def _build(endpoint: OutboundAs2, transmission: Transmission) -> dict[str, Any]:
    send, config, at = transmission.send, transmission.config, now()
    assert config.organization.as2, "the configuration is refused without it"
    signed_mdn = endpoint.mdn == "signed"
    how = Wrapping(
        signer=certificates.signing_key(config, at) if endpoint.sign else None,
        micalg=endpoint.digest,
        signed_attributes=endpoint.signed_attributes,
        recipient=_recipient(endpoint, send.endpoint, at) if endpoint.encrypt else None,
        cipher=endpoint.cipher,
        oaep=endpoint.key_transport == "oaep",
        gcm_enveloped=endpoint.gcm_format == "enveloped",
        mime_headers=endpoint.mime_headers,
        compress=endpoint.compress,
        base64=endpoint.transfer_encoding == "base64",
        # Asking for the digest that we sign with leaves no doubt about which the MIC uses.
        mdn=MdnRequest(endpoint.mdn != "none", signed_mdn, (endpoint.digest,), str(endpoint.mdn_url or "")),
    )
    # The random part keeps a stranger from answering for the partner, where MDNs are unsigned.
    message_id = f"<{token_hex(16)}.{quote(send.id, safe='')}@crossdock>"
    to = Addressing(config.organization.as2.id, str(endpoint.id), message_id)
    filename = PurePosixPath(send.path).name
    wrapped, covered = wrap_with_evidence(transmission.body, send.content_type, filename, to, how, at)
    return {
        "message": keep_message(transmission.site, send, wrapped, how, covered),
        "message_id": message_id,
        "copies": 1,  # the one that is about to be posted
        "mdn": None,
        "mics": [str(mic) for mic in wrapped.mics],
        "signed_mdn": signed_mdn,
        "needs_mic": signed_mdn and endpoint.sign,
    }


def _recipient(endpoint: OutboundAs2, partner: str, at: datetime) -> Certificate:
    """The first that is valid. Where a partner has one for signing alone, any other comes before it."""
    valid = [one for one in certificates.certificates_in(*endpoint.certificates) if one.is_valid(at)]
    if not valid:
        raise CredentialError(f"{partner} has no valid certificate to encrypt to: use `crossdock certs import`")
    return max(valid, key=lambda one: one.encrypts)
