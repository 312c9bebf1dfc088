"""What the stores hold of how a delivery came, or of how a document of ours went."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import PurePosixPath

from sqlalchemy import Connection

from crossdock.as2 import mdn, mime, wrapping
from crossdock.as2.credentials import Certificate, CredentialError, read_certificates
from crossdock.as2.headers import MdnRequest, bare
from crossdock.as2.mic import Mic
from crossdock.as2.mime import Entity
from crossdock.as2.unwrapping import ENCRYPTED
from crossdock.credentials import certificates
from crossdock.proof import messages
from crossdock.proof.messages import Folder, Receipt
from crossdock.records import evidence, outbound, schema, sends
from crossdock.records.deliveries import Delivery
from crossdock.records.evidence import KeptMessage
from crossdock.records.outbound import Outgoing
from crossdock.records.sends import Send
from crossdock.site import Site
from crossdock.syntax import passwords

NEVER_SIGNED = "The message was never signed."
EARLIER = "It was stored by an earlier release of Crossdock, which"
PRUNED = "Its bytes have been pruned."


def of_delivery(connection: Connection, site: Site, delivery: Delivery) -> Folder:
    folder = Folder()
    came = f"Received from {delivery.partner} by {delivery.transport} at {delivery.received_at:%Y-%m-%d %H:%M:%S} UTC"
    folder.facts.append(f"{came}, as delivery {delivery.id}.")
    folder.facts.append(f"The payload has {delivery.size:,} bytes, with the SHA-256 {delivery.sha256}.")
    payload = None if delivery.pruned_at else _read(site, folder, delivery.sha256)
    folder.lacks += [PRUNED] if delivery.pruned_at else []
    _add_payload(folder, payload, delivery.documents or 0)
    if delivery.transport != "as2":
        folder.lacks.append(
            f"It came by {delivery.transport}, so it has no signature that others can check, and no MDN."
        )
        return folder
    receipts = [Receipt(mime.parse(delivery.receipt), ())] if delivery.receipt else []
    if kept := next(iter(evidence.messages_of(connection, delivery.id)), None):
        _add_kept(site, folder, kept)
        if ENCRYPTED in kept.layers:
            folder.facts.append("It is here as it was decrypted, since its encrypted form needs our private key.")
    else:
        folder.lacks.append(f"{EARLIER} kept no signature, certificate or headers of a message that it received.")
        mic = mdn.as_claimed(receipts[0].entity).mic if receipts else None
        if mic and payload and Mic.of(payload, mic.digest) == mic:
            folder.files["content"] = payload
    folder.lacks += [] if receipts else ["Its sender asked for no MDN."]
    return _finished(folder, receipts)


def of_outgoing(connection: Connection, site: Site, written: Outgoing) -> list[Folder]:
    """One for each AS2 message that has carried it, oldest first, or else one with its bytes alone."""
    together = outbound.in_interchange(connection, written)
    payload = next(one.data for one in together if one.id == written.carrier)

    def begun() -> Folder:
        folder = Folder(lacks=[] if payload else [PRUNED])
        folder.facts.append(f"Our {written.type} number {written.interchange_control} for {written.partner}.")
        if payload:
            folder.facts.append(
                f"The payload has {len(payload):,} bytes, with the SHA-256 {sha256(payload).hexdigest()}."
            )
        _add_payload(folder, payload or None, len(together))
        return folder

    found = []
    for send in sends.where(connection, schema.sends.c.outbound == written.carrier):
        mdns = evidence.mdns_of(connection, schema.sends.c.id == send.id)
        receipts = [(bare(one.message_id), Receipt(mime.parse(one.entity), _read_der(one.signer))) for one in mdns]
        kept = {
            bare(Entity(one.headers, b"").get("Message-ID")): one for one in evidence.messages_of(connection, send.id)
        }
        for name in dict.fromkeys(filter(None, [*kept, bare(send.memo.get("message_id", ""))])):
            folder, its = begun(), [receipt for answered, receipt in receipts if answered == name]
            if name in kept:
                _add_kept(site, folder, kept[name])
            else:
                _add_remembered(site, folder, send)
                if send.memo.get("mdn") not in (None, *(one.sha256 for one in mdns)):
                    its[:0] = _remembered_receipt(site, folder, send)
            if not its and (name in kept or not send.memo.get("mdn")):
                wanted = name not in kept or MdnRequest.of(Entity(kept[name].headers, b"")).wanted
                folder.lacks.append("No valid MDN has come for it." if wanted else "We asked for no MDN.")
            found.append(_finished(folder, its))
    if not found:
        found.append(begun())
        how = "It has not been sent" if written.state != "sent" else "It went by another transport than AS2"
        found[0].lacks.append(f"{how}, so it has no signature and no MDN. The timeline has our own record.")
    return found


def _finished(folder: Folder, receipts: Sequence[Receipt]) -> Folder:
    messages.add_receipts(folder, receipts)
    messages.add_unpacking(folder)
    return folder


def _add_payload(folder: Folder, payload: bytes | None, documents: int) -> None:
    if payload is None:
        return
    folder.files["payload"] = payload
    if documents > 1:
        folder.facts.append(f"CARE: the payload holds {documents:,} documents, and not this one alone.")
    if passwords.stand_in([payload]):
        folder.facts.append("CARE: the payload holds a password.")


def _add_kept(site: Site, folder: Folder, kept: KeptMessage) -> None:
    head, payload = Entity(kept.headers, b""), folder.files.get("payload")
    folder.files["headers.txt"] = bytes(head)
    parties = f"from {head.get('AS2-From')} to {head.get('AS2-To')}"
    folder.facts.append(f"AS2 message {head.get('Message-ID')} {parties}: {', '.join(kept.layers) or 'plain'}.")
    body = _read(site, folder, kept.body) if kept.body else payload
    if body is not None:
        raw = kept.head + body
        if content := messages.form_with(Mic.parse(kept.mic), raw) if kept.signature else raw:
            folder.files["content"] = content
    if kept.signature and kept.signer:
        messages.add_signature(folder, kept.signature, *_read_der(kept.signer))
    else:
        folder.lacks.append(NEVER_SIGNED)
    for recipient in _read_der(kept.recipient):
        folder.files["recipient.pem"] = recipient.pem
        folder.facts.append(f"It was encrypted to {messages.described(recipient)}.")
    if kept.transmitted and (whole := _read(site, folder, kept.transmitted)):
        folder.files["whole.mime"] = whole


def _add_remembered(site: Site, folder: Folder, send: Send) -> None:
    """A message from before evidence was kept: the send's memo has its MIC, and names the whole of it."""
    folder.facts.append(f"AS2 message {send.memo['message_id']}.")
    payload = folder.files.get("payload")
    if not payload:
        return
    whole = _read(site, folder, send.memo["message"]) if send.memo.get("message") else None
    folder.files |= {"whole.mime": whole} if whole else {}
    if whole and (signed := messages.signed_in(mime.parse(whole))):
        folder.files["content"] = signed.content
        messages.add_signature(folder, signed.signature, signed.signer)
        return
    if whole and "enveloped" not in mime.parse(whole).get("Content-Type").lower():
        folder.lacks.append(NEVER_SIGNED)
    else:
        folder.lacks.append(f"{EARLIER} kept our signature only inside the message. Only the partner can open that.")
    mic = Mic.parse(send.memo["mics"][0])
    if content := next((one for one in _as_wrapped(payload, send) if Mic.of(one, mic.digest) == mic), None):
        folder.files["content"] = content
        folder.facts.append("Its content is made anew from the payload, and has the digest that was recorded then.")


def _as_wrapped(payload: bytes, send: Send) -> Iterator[bytes]:
    for base64 in (False, True):
        entity = mime.leaf(send.content_type, payload, filename=PurePosixPath(send.path).name, base64=base64)
        yield bytes(entity)
        yield bytes(wrapping.compressed(entity))


def _remembered_receipt(site: Site, folder: Folder, send: Send) -> list[Receipt]:
    whole = _read(site, folder, send.memo["mdn"], "The MDN")
    if not whole:
        return []
    endpoint = site.loaded.config.as2_outbound(send.endpoint)
    installed: Sequence[Certificate] = ()
    with suppress(CredentialError):
        installed = certificates.certificates_in(*endpoint.certificates) if endpoint else ()
    folder.lacks.append(
        f"{EARLIER} did not keep the partner's certificate. One that is here is installed now, or is inside the MDN."
    )
    return [Receipt(mime.parse(whole), installed)]


def _read_der(der: bytes | None) -> list[Certificate]:
    return read_certificates(der) if der else []


def _read(site: Site, folder: Folder, name: str, what: str = "Some of it") -> bytes | None:
    with suppress(FileNotFoundError):
        if sha256(data := site.raw.read(name)).hexdigest() == name:
            return data
    folder.lacks.append(f"{what} is missing or damaged in the raw store: the bytes with the SHA-256 {name}.")
    return None
