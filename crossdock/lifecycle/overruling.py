"""When a later document on a subject takes the place of an earlier one, which must then not follow it."""

from collections.abc import Iterable

from crossdock.assessment.stages import Assessment
from crossdock.lifecycle.positions import states_of
from crossdock.lifecycle.states import Later


def overruling(assessment: Assessment, later: Iterable[Later]) -> Later | None:
    """A bill has the rules of its chain."""
    return None if assessment.mapped.bill else overruling_type(assessment.document.type, states_of(assessment), later)


def overruling_type(own_type: str, states: str | None, later: Iterable[Later]) -> Later | None:
    """An event stays true whatever follows it."""
    if states == "event":
        return None
    return next(
        (
            one
            for one in later
            if (one.type == own_type and (states or one.kind == "change"))
            or (one.kind == "cancellation" and not states)
        ),
        None,
    )
