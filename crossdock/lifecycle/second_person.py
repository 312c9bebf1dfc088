"""What takes two people, and who counts as the second.

The first person's act changes nothing, and is kept as a request. The same act by another person is then carried out,
if it would still do exactly what the first one's would have done.
"""

from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from crossdock.assessment.stages import Assessment
from crossdock.lifecycle.states import RELEASED, Authority, Change, RefusedError, State

OVERRIDE = "it is an override"


class Intent(NamedTuple):
    person: str | None  # None: it is not known who acts
    digest: str  # of all that the act would do


class Total(NamedTuple):
    currency: str | None
    amount: str | None

    def is_above(self, limits: Mapping[str, Decimal]) -> bool:
        limit = limits.get((self.currency or "").upper())
        return bool(limit is not None and self.amount and Decimal(self.amount) > limit)


def above_limit(
    limits: Mapping[str, Decimal], currency: str | None, total: str | None, net_change: str | None = None
) -> str | None:
    """Why a bill's amount takes two people. So does one that cannot be compared, since nothing is converted."""
    if not limits:
        return None
    if total is None:
        return "it has no total to compare with the limit"
    if (amount := max(Decimal(total), Decimal(net_change or total))) <= 0:
        return None
    if (limit := limits.get((currency or "").upper())) is None:
        return (
            f"no limit is set for {currency}"
            if currency
            else "it states no currency, and its partner has no `currency`"
        )
    return f"{amount:,f} {currency} is above the limit of {limit:,f}" if amount > limit else None


def bill_above_limit(assessment: Assessment, net_change: str | None) -> str | None:
    action, spec, mapped = assessment.plan.action, assessment.plan.spec, assessment.mapped
    if not (action and action.limits):
        return None
    if not (spec and spec.file.shape):
        return "its spec has no `shape: invoice`, so its amount cannot be compared with the limit"
    return above_limit(action.limits, mapped.currency, mapped.total, net_change)


def read_as_smaller(limits: Mapping[str, Decimal], recorded: Total, assessment: Assessment) -> str | None:
    """Or one person could bring a held bill under the limit, by an edit to its spec or its partner and a replay."""
    spec, mapped = assessment.plan.spec, assessment.mapped
    is_still_above = spec and spec.file.shape and Total(mapped.currency, mapped.total).is_above(limits)
    if is_still_above or not recorded.is_above(limits):
        return None
    return f"it was read as {Decimal(recorded.amount or 0):,f} {recorded.currency}, above the limit, and is not now"


def why_two(
    before: State, assessment: Assessment | None, change: Change, authority: Authority, *, for_overrides: bool
) -> str | None:
    """An override counts even if it releases nothing, since it may leave a document for one person to approve."""
    if not change.done:
        return None
    releases = change.releases or (change.state.status in RELEASED and before.status not in RELEASED)
    amount = bill_above_limit(assessment, change.state.net_change) if assessment and releases else None
    is_override = for_overrides and (authority.force or authority.redispatch or change.override)
    return "; and ".join(filter(None, [OVERRIDE if is_override else None, amount])) or None


def is_second(own: Intent, first: Intent | None) -> bool:
    """False: it is a request of its own, in the place of any other."""
    if own.person is None:
        raise RefusedError(
            "it takes two people, and only a user of the console counts as one: a command needs your token in "
            "CROSSDOCK_TOKEN, and a password or token that an admin has issued does not count (see your account page)"
        )
    if own == first:
        raise RefusedError("you have asked for this already, and it waits for a second person")
    return first is not None and first.digest == own.digest
