"""A turnaround default that depends on what is answered.

when change=DI|CF: ...                    the first case whose conditions all hold applies
when change=QI & quantityLeft<quantity: ...
otherwise: ...
"""

import operator
import re
from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

from crossdock.mapping.values import MisreadError, decimal

OTHERWISE = "otherwise"
_WHEN = "when "
_CONDITION = re.compile(r"\s*(\w+)\s*(!=|=|<|>)\s*([^=<>]*?)\s*")
_ORDERS = {"<": operator.lt, ">": operator.gt}


class Condition(NamedTuple):
    name: str
    sign: str
    other: str  # codes with | between them, or for < and > a number or the name of one

    def holds(self, inbound: Mapping[str, Any]) -> bool:
        value = inbound.get(self.name)
        if self.sign not in _ORDERS:
            return (("" if value is None else str(value)) in self.other.split("|")) == (self.sign == "=")
        try:
            ours, other = (Decimal(decimal(str(one))) for one in (value, inbound.get(self.other, self.other)))
        except MisreadError:
            return False
        return bool(_ORDERS[self.sign](ours, other))


def has_cases(default: Any) -> bool:
    return isinstance(default, dict) and any(key == OTHERWISE or key.startswith(_WHEN) for key in default)


@cache
def conditions_of(case: str) -> tuple[Condition, ...] | None:
    """None, if it is not written as a case."""
    if case == OTHERWISE:
        return ()
    found = [_CONDITION.fullmatch(text) for text in case.removeprefix(_WHEN).split("&")]
    conditions = tuple(Condition(*one.groups()) for one in found if one)
    return conditions if case.startswith(_WHEN) and len(conditions) == len(found) else None


def chosen(cases: Mapping[str, Any], inbound: Mapping[str, Any]) -> Any:
    for case, default in cases.items():
        if (conditions := conditions_of(case)) and all(condition.holds(inbound) for condition in conditions):
            return default
    return cases.get(OTHERWISE)
