"""The message disposition notification: writing ours, and reading a partner's."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from secrets import token_hex

from crossdock.as2 import mime, signatures
from crossdock.as2.credentials import Certificate, Key
from crossdock.as2.errors import As2Error, Disposition, shown
from crossdock.as2.headers import Addressing, MdnRequest, bare, quoted
from crossdock.as2.mic import Mic
from crossdock.as2.mime import Entity

MOST_BYTES = 1_000_000
REPORT, NOTIFICATION = "multipart/report", "message/disposition-notification"
RECEIVED = "The message has been received and stored. This says nothing of the documents in it."


@dataclass(frozen=True)
class Mdn:
    original_id: str
    disposition: str  # what follows the mode, such as `processed/warning: duplicate-document`
    mic: Mic | None
    text: str
    signer: Certificate | None

    @property
    def signed(self) -> bool:
        return self.signer is not None

    @property
    def is_warning(self) -> bool:
        return bool(re.match(r"processed\s*/\s*warning", self.disposition, re.IGNORECASE))

    @property
    def is_positive(self) -> bool:
        return self.disposition.lower() == Disposition.PROCESSED or self.is_warning


class RejectedError(As2Error):
    """The partner says that it did not take our message."""


class MicError(As2Error):
    """The partner says that it took our message, and does not show that it got what we sent."""


def write(message: Entity, outcome: Mic | As2Error, key: Key | None, at: datetime, *, repeat: bool = False) -> Entity:
    """The answer to a message. It is signed if there is a key and the sender asked for that."""
    original, request = Addressing.of(message), MdnRequest.of(message)
    fields = {
        "Reporting-UA": "Crossdock",
        "Original-Recipient": f"rfc822; {quoted(original.receiver)}",
        "Final-Recipient": f"rfc822; {quoted(original.receiver)}",
        "Original-Message-ID": original.message_id,
    }
    mode = "automatic-action/MDN-sent-automatically"
    if isinstance(outcome, As2Error):
        text = textwrap.fill(f"The message is refused: {outcome.public}.", 76)
        fields["Disposition"] = f"{mode}; {outcome.disposition}"
    else:
        text = RECEIVED
        fields["Disposition"] = f"{mode}; {Disposition.DUPLICATE if repeat else Disposition.PROCESSED}"
        fields["Received-Content-MIC"] = outcome.spelt(request.spelling(outcome.digest))
    notification = "".join(f"{name}: {value}\n" for name, value in fields.items())
    parts = (_text("text/plain", text + "\n"), _text(NOTIFICATION, notification))
    entity = mime.multipart(f"{REPORT}; report-type=disposition-notification", *parts)
    if key and request.signed:
        entity, _ = signatures.sign(entity, key, request.micalgs[0] if request.micalgs else "sha-256", at)
    reply = Addressing(original.receiver, original.sender, f"<{token_hex(16)}@crossdock>")
    return Entity({**reply.headers(at), "Subject": "Message Disposition Notification", **entity.headers}, entity.body)


def is_mdn(message: Entity) -> bool:
    """Asynchronous MDNs come to the same URL as messages."""
    try:
        return len(message.body) <= MOST_BYTES and _unverified(message).media_type == REPORT
    except As2Error:
        return False


def original_id(message: Entity) -> str:
    """Which message an MDN claims to answer, and so whose certificates must verify it."""
    return bare(as_claimed(message).original_id)


def as_claimed(message: Entity) -> Mdn:
    """What an MDN says, with no look at its signature."""
    return _report(_unverified(message))


def read(message: Entity, certificates: Sequence[Certificate], at: datetime, nesting: int = 64) -> Mdn:
    if message.media_type == "multipart/signed":
        verified = signatures.verify(message, certificates, at, nesting)
        return _report(verified.content, verified.evidence.signer)
    return _report(message)


def check(mdn: Mdn, message_id: str, mics: Sequence[Mic], *, signed: bool, needs_mic: bool) -> None:
    """Returns if the MDN shows that our message was delivered."""
    if bare(mdn.original_id) != bare(message_id):
        raise As2Error(f"the MDN answers {shown(mdn.original_id)}, which is another message")
    said = f"{shown(mdn.disposition)}, saying {shown(' '.join(mdn.text.split()))}"
    if signed and not mdn.signed:
        raise As2Error(f"the MDN is not signed, as we asked it to be; it is {said}", Disposition.INSUFFICIENT_SECURITY)
    if not mdn.is_positive:
        raise RejectedError(f"the partner refused the message: {said}")
    if mdn.mic is None and needs_mic and not mdn.is_warning:
        raise MicError("the MDN has no MIC, so it does not show what the partner received")
    if mdn.mic and mdn.mic not in mics:
        raise MicError(f"the MDN's MIC is {shown(str(mdn.mic))}, and that of what we sent is '{mics[0]}'")


def _text(media_type: str, text: str) -> bytes:
    headers = {"Content-Type": media_type, "Content-Transfer-Encoding": "7bit"}
    return bytes(Entity(headers, mime.with_crlf(text.encode("ascii", "replace"))))


def _unverified(message: Entity) -> Entity:
    parts = message.parts() if message.media_type == "multipart/signed" else None
    return mime.parse(parts[0]) if parts else message


def _report(report: Entity, signer: Certificate | None = None) -> Mdn:
    if report.media_type != REPORT:
        raise As2Error(f"the answer is {shown(report.media_type or 'empty')}, and not an MDN")
    parts = {part.media_type: part.decoded() for part in map(mime.parse, report.parts())}
    notification = Entity(mime.fields(parts.get(NOTIFICATION, b"")), b"")
    original, disposition, mic = map(notification.get, ("Original-Message-ID", "Disposition", "Received-Content-MIC"))
    if not (original and disposition):
        raise As2Error("the MDN lacks its Original-Message-ID or its Disposition")
    text = str(parts.get("text/plain", b""), errors="replace")
    return Mdn(original, disposition.split(";", 1)[-1].strip(), Mic.parse(mic) if mic else None, text, signer)
