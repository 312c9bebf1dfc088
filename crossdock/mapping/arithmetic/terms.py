"""An invoice's amounts as the terms of one sum."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from enum import StrEnum

from msgspec import Struct

from crossdock.mapping.fields import Data
from crossdock.mapping.values import MisreadError, decimal

ZERO = Decimal(0)
CENT = Decimal("0.01")


class Standing(StrEnum):
    """Whether a term is added to the total. From `SUBTOTAL` on, it is the reason why it is listed as uncounted."""

    ADDED = "added"
    WITHIN = "within"  # another term holds it, as a line's amount holds the line's charges
    SUBTOTAL = "subtotal"
    RESTATED = "restated"
    SETTLED_APART = "settledApart"
    INFORMATION = "information"
    OTHER_CURRENCY = "otherCurrency"


ADDED, WITHIN = Standing.ADDED, Standing.WITHIN


class Term(Struct, eq=False, gc=False):
    item: Data
    value: Decimal  # what it adds, with its sign
    standing: Standing = ADDED
    as_stated: Decimal | None = None
    is_derived: bool = False  # worked out from a percentage or a rate
    has_unsure_sign: bool = False
    is_listed: bool = True  # False: only the figures state it, and it joins the data if it is added


class Line(Struct, eq=False, gc=False):
    """`own` is its stated amount, or else its quantity times its price."""

    item: Data
    own: Term | None
    charges: list[Term]
    taxes: list[Term]
    price: Decimal | None  # of the whole quantity, before rounding
    is_stated: bool


def number_in(item: Data, name: str) -> Decimal | None:
    """A site's spec may use such a name for something else."""
    try:
        return Decimal(decimal(str(item[name]))) if item.get(name) else None
    except MisreadError:
        return None


def amount_of(line: Line) -> Decimal:
    total = line.own.value if line.own and line.own.standing is ADDED else ZERO
    for term in line.charges:
        if term.standing is ADDED:
            total += term.value
    return total


def sum_of(terms: Iterable[Term]) -> Decimal:
    return sum([term.value for term in terms], ZERO)


def added(terms: Iterable[Term]) -> list[Term]:
    return [term for term in terms if term.standing is ADDED]


def set_standing(terms: Iterable[Term], standing: Standing) -> None:
    for term in added(terms):
        term.standing = standing


def stated_amounts(items: Sequence[Data]) -> list[list[Decimal]]:
    """The ways to take several amounts of one type: all of them, or the one that is the sum of the rest."""
    values = [Decimal(item["amount"]) for item in items]
    whole = sum(values, ZERO)
    is_repeated = len(set(values)) == 1 < len(values)
    sums = [value for value in values if value and (2 * value == whole or is_repeated)]
    return [values, *([sums[:1]] if sums else [])] if values else []
