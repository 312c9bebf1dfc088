"""A finding about a document: one type for the CLI, the console and the acknowledgements."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Literal

from msgspec import Struct

Severity = Literal["error", "warning"]
Level = Literal["interchange", "group", "document", "conformance", "mapping"]


class Fault(StrEnum):
    """What is wrong, in our words. Each acknowledgement writer turns these into its standard's codes."""

    MALFORMED_HEADER = "malformed_header"
    HEADER_MISSING = "header_missing"
    TRAILER_MISSING = "trailer_missing"
    CONTROL_MISSING = "control_missing"
    CONTROL_MISMATCH = "control_mismatch"
    COUNT_MISMATCH = "count_mismatch"
    TYPE_MISSING = "type_missing"
    STRAY_TEXT = "stray_text"
    CHARACTER_SET = "character_set"

    SEGMENT_MISSING = "segment_missing"
    SEGMENT_REPEATED = "segment_repeated"
    SEGMENT_UNKNOWN = "segment_unknown"
    SEGMENT_OUT_OF_ORDER = "segment_out_of_order"
    ELEMENT_MISSING = "element_missing"
    ELEMENT_TOO_LONG = "element_too_long"
    INVALID_NUMBER = "invalid_number"
    INVALID_DATE = "invalid_date"
    INVALID_TIME = "invalid_time"
    INVALID_CODE = "invalid_code"

    FIELD_MISSING = "field_missing"
    TOTAL_MISMATCH = "total_mismatch"
    INTERNAL = "internal"


class Issue(Struct, frozen=True, omit_defaults=True):
    """A located problem. `position` counts segments within the document, its header being 1."""

    severity: Severity
    level: Level
    code: Fault
    message: str
    segment: str | None = None
    position: int | None = None
    element: int | None = None
    component: int | None = None
    value: str | None = None


def errors(issues: Iterable[Issue]) -> list[Issue]:
    return [issue for issue in issues if issue.severity == "error"]


def summary(issues: list[Issue]) -> str:
    """The first message, and how many follow it."""
    more = f" (and {len(issues) - 1} more)" if len(issues) > 1 else ""
    return issues[0].message + more


def quoted(text: str) -> str:
    """A partner's text as it may stand in a message: short, and with control characters spelt out."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
