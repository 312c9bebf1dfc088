"""Which findings in a turnaround are the partner's own, in values that we only repeat."""

import re
from typing import Any

from crossdock.syntax.issues import Fault, Issue

_CLOCK = ("$today", "$time", "$now")
# A guide that wants a value which the order did not have is not satisfied by the order's not having it.
_NEVER_ECHOED = (Fault.ELEMENT_MISSING, Fault.DEPENDENT_ELEMENT_MISSING)


def is_echo(issue: Issue, defaults: Any) -> bool:
    """`defaults` are the spec's `turnaroundDefaults`. What they state outright is ours."""
    if not (issue.field and issue.element) or issue.code in _NEVER_ECHOED:
        return False
    around = None
    for name, index in re.findall(r"([^.\[\]]+)(?:\[(\d+)\])?", issue.field):
        if not isinstance(defaults, dict):
            break
        around, defaults = defaults, defaults.get(name)
        if isinstance(defaults, list) and index:
            defaults = defaults[int(index)] if int(index) < len(defaults) else None
    else:
        if defaults is None and issue.code is Fault.CONDITIONAL_ELEMENT_MISSING and around:
            return not any(map(_is_ours, around.values()))  # or a value of ours may be what calls for it
    return not (_is_ours(defaults) or (isinstance(defaults, list) and any(map(_is_ours, defaults))))


def _is_ours(default: Any) -> bool:
    return isinstance(default, str) and (default in _CLOCK or not (default[:1] == "$" and default[1:].isidentifier()))
