"""Which findings in a turnaround are the partner's own, in values that we only repeat."""

import re
from collections.abc import Iterable
from typing import Any

from crossdock.mapping.turnaround import is_ours
from crossdock.mapping.turnaround_cases import has_cases
from crossdock.syntax.issues import Fault, Issue

# A guide that wants a value which the order did not have is not satisfied by the order's not having it.
_NEVER_ECHOED = (Fault.ELEMENT_MISSING, Fault.DEPENDENT_ELEMENT_MISSING)


def is_echo(issue: Issue, defaults: dict[str, Any]) -> bool:
    """`defaults` are the spec's `turnaroundDefaults`. What they state outright, in any of their cases, is ours."""
    is_of_values = issue.element or issue.code in (Fault.SEGMENT_REPEATED, Fault.LOOP_REPEATED)
    if not (issue.field and is_of_values) or issue.code in _NEVER_ECHOED:
        return False
    holders: list[dict[str, Any]] = []
    stated: list[Any] = [defaults]
    for name in re.sub(r"\[\d+\]", "", issue.field).split("."):
        holders = [one for one in stated if isinstance(one, dict)]
        stated = _each(holder[name] for holder in holders if name in holder)
    if not stated and issue.code is Fault.CONDITIONAL_ELEMENT_MISSING:  # a value of ours may be what calls for it
        stated = _each(default for holder in holders for default in holder.values())
    return not any(map(is_ours, stated))


def _each(defaults: Iterable[Any]) -> list[Any]:
    """With cases and lists taken apart."""
    return [
        one
        for default in defaults
        for one in (
            _each(default.values()) if has_cases(default) else default if isinstance(default, list) else [default]
        )
    ]
