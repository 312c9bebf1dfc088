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

    # Only a guide's rules find these. "Dependent" is by a rule's `when`, and "conditional" by a syntax note.
    SEGMENT_FORBIDDEN = "segment_forbidden"
    DEPENDENT_SEGMENT_MISSING = "dependent_segment_missing"
    DEPENDENT_SEGMENT_FORBIDDEN = "dependent_segment_forbidden"
    TOO_FEW_SEGMENTS = "too_few_segments"
    TOO_FEW_LOOPS = "too_few_loops"
    LOOP_REPEATED = "loop_repeated"
    LEVEL_MISPLACED = "level_misplaced"
    ELEMENT_FORBIDDEN = "element_forbidden"
    DEPENDENT_ELEMENT_MISSING = "dependent_element_missing"
    DEPENDENT_ELEMENT_FORBIDDEN = "dependent_element_forbidden"
    CONDITIONAL_ELEMENT_MISSING = "conditional_element_missing"
    EXCLUSION_VIOLATED = "exclusion_violated"
    TOO_MANY_ELEMENTS = "too_many_elements"
    ELEMENT_TOO_SHORT = "element_too_short"
    INVALID_CHARACTER = "invalid_character"
    PATTERN_MISMATCH = "pattern_mismatch"
    WRONG_CHECK_DIGIT = "wrong_check_digit"
    VALUE_REPEATED = "value_repeated"
    VALUE_MISMATCH = "value_mismatch"

    FINDINGS_CUT_OFF = "findings_cut_off"  # its value is how many there were of its severity
    FIELD_MISSING = "field_missing"
    TOTAL_MISMATCH = "total_mismatch"
    INTERNAL = "internal"


# The segment that these name is not there. Their position is that of the one in its place.
ABSENT = (Fault.SEGMENT_MISSING, Fault.DEPENDENT_SEGMENT_MISSING, Fault.TOO_FEW_SEGMENTS, Fault.TOO_FEW_LOOPS)
MOST_ISSUES = 100  # of each severity, for one document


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
    rule: str | None = None  # the file and line of the guide's rule
    field: str | None = None  # in a document that we write: the field of its data


def errors(issues: Iterable[Issue]) -> list[Issue]:
    return [issue for issue in issues if issue.severity == "error"]


def count(issues: list[Issue]) -> int:
    """Of findings of one severity, with those that were cut off."""
    return len(issues) + sum(
        int(issue.value or 0) - MOST_ISSUES - 1 for issue in issues if issue.code is Fault.FINDINGS_CUT_OFF
    )


def summary(issues: list[Issue]) -> str:
    """The first message, and how many follow it."""
    more = f" (and {count(issues) - 1:,} more)" if len(issues) > 1 else ""
    return issues[0].message + more


def quoted(text: str) -> str:
    """A partner's text as it may stand in a message: short, and with control characters spelt out."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
