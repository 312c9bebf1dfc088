"""What came of a trial."""

from msgspec import Raw, Struct

from crossdock.mapping.unmapped import Unmapped
from crossdock.syntax.issues import Issue


class Body(Struct):
    """What one document would be to a destination."""

    destination: str
    input: Raw  # of the transform
    format: str | None = None
    text: str | None = None
    problem: str | None = None  # for which it would be held, and has no body
    caveat: str | None = None


class Finding(Struct):
    issue: Issue
    line: str | None


class Tried(Struct):
    standard: str
    type: str
    control: str
    number: str | None
    fits: bool
    findings: list[Finding]
    data: Raw
    unmapped: list[Unmapped] | None = None
    body: Body | None = None
    instead: str | None = None  # the spec that has read it, where the draft is not for it


class Written(Struct):
    """One document of an outbox's file."""

    place: str
    partner: str | None
    spec: str | None
    data: Raw  # after the transform
    text: str  # its EDI, if any can be written
    findings: list[str]  # each of which would refuse it


class TrialResult(Struct):
    spec_problem: str | None = None
    spec_line: int | None = None
    unreadable: list[str] = []
    documents: list[Tried] = []
    more: int = 0  # documents that were not tried
    written: list[Written] = []
    transform_problem: str | None = None
    transform_line: int | None = None
