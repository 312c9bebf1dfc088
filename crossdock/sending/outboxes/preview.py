"""From an outbox's file to its EDI and findings, with nothing stored or sent."""

from msgspec import Struct

from crossdock.config.outboxes import Outbox
from crossdock.mapping.fields import Data
from crossdock.sending.dry_runs import Finding, text_of
from crossdock.sending.outboxes.drafting import Entry, entries_in
from crossdock.site import Settings


class Previewed(Struct, kw_only=True):
    place: str  # in the file. Empty if the file cannot be read
    partner: str | None
    spec: str | None
    data: Data | None  # after the transform. Finished EDI has none
    text: str  # with control numbers of 1, and passwords masked. Empty if none can be written
    findings: list[Finding]  # each of which would refuse it


def preview(settings: Settings, outbox: Outbox, content: bytes) -> list[Previewed]:
    """It knows nothing of what has been sent before."""
    return [_previewed(entry) for entry in entries_in(settings, outbox, content) if not entry.passed_over]


def _previewed(entry: Entry) -> Previewed:
    request = entry.request
    return Previewed(
        place=entry.place,
        partner=request and request.order.partner,
        spec=request and request.spec.name,
        data=request.order.data if request and "edi" not in request.order.data else None,
        text=text_of(entry.draft.unsealed) if entry.draft else "",
        findings=entry.findings,
    )
