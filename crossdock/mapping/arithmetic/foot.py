"""The foot of an invoice: the ways to read what is due, and what has been paid before."""

from decimal import Decimal

from crossdock.mapping.arithmetic.balance import Target
from crossdock.mapping.arithmetic.currencies import Currencies
from crossdock.mapping.arithmetic.figures import Figures
from crossdock.mapping.arithmetic.terms import ZERO, stated_amounts
from crossdock.mapping.fields import Data, MappingError
from crossdock.syntax.issues import Fault


class Foot:
    def __init__(self, invoice: Data, figures: Figures, currencies: Currencies) -> None:
        total, gross = invoice.get("total"), invoice.get("grossTotal")
        self._dues = _stated(total, figures.totals, currencies) if total else []
        self.gross = _stated(gross, figures.gross_totals, currencies) if gross else []
        if not (self._dues or self.gross) and "grossTotal" in invoice:
            raise MappingError(Fault.FIELD_MISSING, "total is required, and the invoice states no total at all")
        self._ways: list[list[Decimal]] = []
        self.doubt: str | None = None  # what no sum of the parts can settle
        if figures.prepayments or invoice.get("prepaid"):
            self._read_prepayments(invoice.get("prepaid"), figures.prepayments, currencies)

    @property
    def has_prepayments(self) -> bool:
        return bool(self._ways)

    @property
    def totals(self) -> list[Decimal]:
        """More than one contradict each other."""
        return self._dues or self.gross

    def targets(self) -> list[Target]:
        """The most usual first."""
        if self._dues and not self._ways:
            return [Target(due) for due in self._dues]
        paid = [sum(way, ZERO) for way in self._ways] or [ZERO]
        if self._dues:
            return list(
                dict.fromkeys(Target(due, sign * one) for sign in (1, -1) for due in self._dues for one in paid)
            )
        before = [Target(gross - paid[0].copy_sign(gross), paid[0].copy_sign(gross)) for gross in self.gross]
        after = [Target(gross, paid[0].copy_sign(gross)) for gross in self.gross if paid[0]]
        return before + after

    def _read_prepayments(self, prepaid: str | None, listed: list[Data], currencies: Currencies) -> None:
        if prepaid and all(one["amount"] != prepaid for one in listed):
            listed = [{"amount": prepaid}]
        self._ways = stated_amounts(currencies.own(listed))
        if self._dues:
            return
        if not self._ways and any(one["amount"] for one in listed):
            self.doubt = "a prepayment is in another currency, and no amount due is stated"
        elif len(self._ways) > 1 and len(set(self._ways[0])) > 1:
            self.doubt = "one prepayment may be the sum of the others, and no amount due is stated"


def _stated(value: str, again: list[Data], currencies: Currencies) -> list[Decimal]:
    """Where it is stated once at most, the field decides, since a site may have given it a path of its own."""
    codes = [one.get("code") for one in again if one["amount"] == value] if len(again) > 1 else []
    own = currencies.own(again) if codes else []
    alike = [one for one in own if one.get("code") == codes[0]] or own[:1]
    return list(dict.fromkeys(Decimal(one["amount"]) for one in alike)) or [Decimal(value)]
