"""From an outbox's file to its EDI and findings, with nothing stored or sent."""

from datetime import UTC, datetime

from msgspec import Struct

from crossdock.config.outboxes import Outbox
from crossdock.mapping.fields import Data
from crossdock.sending.dry_runs import Finding
from crossdock.sending.outboxes.drafting import Entry, entries_in
from crossdock.site import Settings
from crossdock.syntax.charsets import decode
from crossdock.syntax.outgoing import seal, without_passwords


class Previewed(Struct, kw_only=True):
    place: str  # in the file. Empty if the file cannot be read
    partner: str | None
    spec: str | None
    data: Data | None  # after the transform. Finished EDI has none
    text: str  # with control numbers of 1, and passwords masked. Empty if none can be written
    findings: list[Finding]  # each of which would refuse it


def preview(settings: Settings, outbox: Outbox, content: bytes) -> list[Previewed]:
    """It knows nothing of what has been sent before."""
    return [_previewed(entry) for entry in entries_in(settings, outbox, content)]


def _previewed(entry: Entry) -> Previewed:
    request, text = entry.request, ""
    if entry.draft:
        sealed = seal(entry.draft.unsealed, 1, 1, datetime.now(UTC))
        text = decode(without_passwords(sealed), entry.draft.unsealed.addressing.charset)[0]
    return Previewed(
        place=entry.place,
        partner=request and request.order.partner,
        spec=request and request.spec.name,
        data=request.order.data if request and "edi" not in request.order.data else None,
        text=text,
        findings=entry.findings,
    )
