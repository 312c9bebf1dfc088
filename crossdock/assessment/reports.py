"""A document as JSON: one shape for `check`, `documents`, the API and a dispatch."""

from datetime import datetime
from typing import Any

from msgspec import UNSET, Raw, Struct, UnsetType

from crossdock.assessment.plan import Hold
from crossdock.assessment.stages import Assessment
from crossdock.mapping.unmapped import Unmapped
from crossdock.syntax.as_json import envelope_of
from crossdock.syntax.issues import Issue

NO_DATA = Raw(b"null")


class Checked(Struct, kw_only=True):
    file: str | None
    standard: str
    type: str
    control: str
    envelope: dict[str, Any]
    test: bool
    valid: bool
    conformance_checked: bool
    conformant: bool
    fingerprint: str
    issues: list[Issue]
    data: Raw


class Examined(Checked, kw_only=True):
    """As `check` gives it."""

    unmapped: list[Unmapped] | None  # None: it was not looked for
    cause: str | None  # why it would be held, whatever came before it
    note: str | None
    salvaged: Raw | UnsetType = UNSET  # only where mapping failed


class Recorded(Checked, kw_only=True):
    id: str
    delivery: str
    received_at: datetime
    partner: str | None
    status: str
    dispatch: str
    acknowledgement: str
    note: str | None
    duplicate_of: str | None
    related_to: str | None
    cause: str | None
    number: str | None
    rule: str | None
    adjusts: str | None
    effect: str | None
    net_change: str | None


def checked(
    file: str | None, assessment: Assessment, hold: Hold | None, unmapped: list[Unmapped] | None = None
) -> Examined:
    salvaged = assessment.mapped.salvaged
    return Examined(
        **_findings(file, assessment),
        unmapped=unmapped,
        cause=hold.cause if hold else None,
        note=hold.note if hold else None,
        salvaged=Raw(salvaged) if salvaged else UNSET,
    )


def recorded(file: str | None, assessment: Assessment, **record: Any) -> Recorded:
    """As the records will give it, before they have it."""
    number, partner = assessment.mapped.number, assessment.plan.partner
    return Recorded(**_findings(file, assessment), number=number, partner=partner, **record)


def _findings(file: str | None, assessment: Assessment) -> dict[str, Any]:
    document, data = assessment.document, assessment.mapped.data
    return {
        "file": file,
        "standard": document.standard,
        "type": document.type,
        "control": document.control,
        "envelope": envelope_of(document.group),
        "test": document.group.interchange.test,
        "valid": assessment.valid,
        "conformance_checked": assessment.findings is not None,
        "conformant": assessment.conformant,
        "fingerprint": assessment.fingerprint,
        "issues": assessment.issues,
        "data": Raw(data) if data else NO_DATA,
    }
