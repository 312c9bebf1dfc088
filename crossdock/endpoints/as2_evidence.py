"""Keeping an AS2 message of ours, and the partner's MDNs, for a dispute."""

from datetime import datetime
from hashlib import sha256

from crossdock.as2.buffers import Octets
from crossdock.as2.evidence import Evidence, as2_headers
from crossdock.as2.mdn import Mdn
from crossdock.as2.mime import Entity
from crossdock.as2.wrapping import Wrapped, Wrapping
from crossdock.files.payload import Payload
from crossdock.records import evidence
from crossdock.records.evidence import KeptMdn, KeptMessage
from crossdock.records.sends import Send
from crossdock.site import Site


def keep_message(site: Site, send: Send, wrapped: Wrapped, how: Wrapping, covered: Evidence) -> str:
    """Gives the hash of the whole message in the raw store."""
    kept = KeptMessage.of(wrapped.message, how.layers, wrapped.mics[0], covered)
    kept.recipient = how.recipient.der if how.recipient else None
    kept.body = None if covered.body is None else _store(site, covered.body)
    kept.transmitted = _store(site, bytes(wrapped.message))
    site.records.write_now(evidence.add_message, send.id, kept)
    return kept.transmitted


def keep_mdn(
    site: Site, send: Send, answer: Entity, said: Mdn, failure: str | None, at: datetime, settles: bool
) -> str:
    """Gives the hash of its body, by which a repeat is known."""
    kept = KeptMdn(
        send=send.id,
        sha256=sha256(answer.body).hexdigest(),
        at=at,
        message_id=send.memo["message_id"],
        disposition=ascii(said.disposition[:200])[1:-1],
        failure=failure,
        entity=bytes(Entity(as2_headers(answer), answer.body)),
        signer=said.signer.der if said.signer else None,
    )
    site.records.write_now(evidence.add_mdn, kept, settles=settles)
    return kept.sha256


def _store(site: Site, data: Octets) -> str:
    with Payload.of(data) as payload:
        site.raw.put(payload)
        return payload.sha256
