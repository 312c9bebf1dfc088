"""What a person types into a search, and the entries that it matches."""

import re
from decimal import Decimal
from string import ascii_uppercase
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Dialect, column, false, or_, select, table, union_all

from crossdock.bills.numbers import plain, without_leading_zeros
from crossdock.errors import CrossdockError
from crossdock.records.schema import TRIGRAMS
from crossdock.records.schema import search_entries as entries
from crossdock.records.search_entries import ONLY_WHOLE, scaled
from crossdock.syntax.tables.numbers import number_in

SHORTEST_PART = 3  # characters
TELLING = 5  # so many different characters leave few candidates

_LABEL = re.compile(
    r"(?i)\s*(?:pro|p\.?o\.?|bol|b/l|bill of lading|purchase order|order|invoice|inv|load|shipment|ref|reference)"
    r"(?:\s+(?:number|nr|no)\b)?[\s#:.]+(?=\S)"
)
_TRIGRAMS = table(TRIGRAMS, column("rowid"), column(TRIGRAMS))


class Sought(NamedTuple):
    """An entry matches by any one of these."""

    part: str = ""
    whole: str = ""
    amounts: tuple[int, ...] = ()

    @classmethod
    def of(cls, typed: str) -> Sought:
        """In quotes it is a whole number, and with a currency's sign it is an amount. Otherwise it may be either."""
        typed = typed.strip()
        number = plain(typed)
        whole = without_leading_zeros(number)
        if len(typed) > 1 and typed[0] in '"“' and typed[-1] in '"”':
            return cls(whole=whole)
        stated = number_in(typed)
        is_padded = typed.isdigit() and typed != whole
        values = map(Decimal, stated.readings.values()) if stated and not is_padded else ()
        amounts = tuple({sign * scaled(value) for value in values for sign in (1, -1)})  # a credit too
        if stated and stated.currency and not stated.currency.isalpha():
            return cls(amounts=amounts)
        return cls(number if len(number) >= SHORTEST_PART else "", whole, amounts)

    def matches(self, terms: ColumnElement[Any], amount: ColumnElement[Any]) -> ColumnElement[bool]:
        """A plain number has only letters and digits, so none of it has a meaning in a pattern."""
        patterns = (self.part and f"%{self.part}%{ONLY_WHOLE}%", self.whole and f"% {self.whole} %")
        return or_(*(terms.like(pattern) for pattern in patterns if pattern), amount.in_(self.amounts))

    def by_index(self, dialect: Dialect) -> ColumnElement[bool]:
        """A condition that indexes serve. It takes in all that match, and some others."""
        needles = [_needle(self.part)] if self.part else []
        if self.whole != self.part:
            needles.append(_needle(self.whole) if len(self.whole) > TELLING else f" {self.whole} ")
        by_amount = [entries.c.amount.in_(self.amounts)] if self.amounts else []
        if dialect.name != "sqlite" or not needles:
            return or_(false(), *(entries.c.terms.like(f"%{needle}%") for needle in needles), *by_amount)
        wanted = (" ".join(f'"{needle[at : at + 3]}"' for at in range(len(needle) - 2)) for needle in needles)
        by_number = select(_TRIGRAMS.c.rowid).where(_TRIGRAMS.c[TRIGRAMS].match(" OR ".join(wanted)))
        others = (select(entries.c.place).where(one).correlate(None) for one in by_amount)
        return entries.c.place.in_(union_all(by_number, *others))


def without_label(typed: str) -> str | None:
    """The number in “PRO 555-503”, or None if it has no such word before it."""
    return typed[label.end() :] if (label := _LABEL.match(typed)) else None


def _needle(number: str) -> str:
    """The letters before a long number are shared by very many, so it is quicker not to look them up."""
    digits = number.lstrip(ascii_uppercase)
    return digits if len(set(digits)) >= TELLING else number


def amount_of(typed: str) -> Decimal:
    """Such as 1,234.50 or $1234.5. Where a comma or a point could be either mark, the point is the decimal one."""
    stated = number_in(typed.strip())
    if not stated or stated.is_percentage:
        raise CrossdockError(f"{typed[:40]!r} is not an amount: write 1234.50 or 1,234.50")
    return Decimal(stated.readings.get(".") or stated.readings[","])
