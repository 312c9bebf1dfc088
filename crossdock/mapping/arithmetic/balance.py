"""The reading of an invoice that comes to its total, if there is one."""

from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from functools import reduce
from itertools import chain, combinations, islice
from operator import or_

from msgspec import Struct

from crossdock.mapping.arithmetic.readings import Reading, other_readings
from crossdock.mapping.arithmetic.terms import ADDED, CENT, ZERO, Term
from crossdock.mapping.arithmetic.usual_reading import Terms

MOST_READINGS = 300
_NO_CENTS = frozenset(("CLP", "HUF", "IDR", "ISK", "JPY", "KRW", "PYG", "TWD", "UGX", "VND", "XAF", "XOF", "XPF"))
# What a total is rounded to by custom, often with no word of it.
_SMALLEST_COIN = dict.fromkeys(("CZK", "DKK", "INR", "NOK", "SEK"), Decimal(1)) | {"CHF": Decimal("0.05")}


class Target(Struct, frozen=True):
    """One way to read the foot of an invoice."""

    due: Decimal
    prepaid: Decimal = ZERO
    sign: int = 1  # -1: the parts are written with the other sign than the total

    @property
    def gross(self) -> Decimal:
        """What the terms must come to."""
        return self.sign * (self.due + self.prepaid)


def balanced(
    terms: Terms, others: list[Term], targets: Sequence[Target], currency: str | None, discounts: Collection[str]
) -> Target | None:
    """Changes the terms to the reading that fits: an exact one before a near one, and then the least unusual."""
    usual, near = terms.usual_total(), None
    slack = _rounding(terms, currency)
    for reading in islice(_readings(other_readings(terms, others, discounts)), MOST_READINGS):
        total = usual + reading.change()
        for target in targets:
            gap, coin = abs(target.gross - total), _SMALLEST_COIN.get(currency or "")
            if not gap:
                reading.apply()
                return target
            if not near and gap <= slack + (coin / 2 if coin and not target.due % coin else 0):
                near = reading, target
    if near:
        near[0].apply()
    return near[1] if near else None


def _readings(readings: list[Reading]) -> Iterator[Reading]:
    chosen = chain.from_iterable(combinations(readings, size) for size in range(len(readings) + 1))
    return (reduce(or_, some, Reading()) for some in chosen)


def _rounding(terms: Terms, currency: str | None) -> Decimal:
    """A cent, and half a cent more for each amount that may have been rounded."""
    unit = Decimal(1) if currency in _NO_CENTS else CENT
    exact = {line.own for line in terms.lines if line.price is not None and not line.price % unit}
    charges = chain(terms.charges, *(line.charges for line in terms.lines))
    exact.update(term for term in charges if not (term.item.get("percent") or term.item.get("rate")))
    return unit + unit / 2 * sum(term.standing is ADDED and term not in exact for term in terms.all())
