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
        self._prepayments: list[list[Decimal]] = []  # each way to take them
        self.doubt: str | None = None  # what no sum of the parts can settle
        if "prepaid" in invoice and (invoice["prepaid"] or figures.prepayments):
            self._read_prepayments(invoice["prepaid"], figures.prepayments, currencies)

    @property
    def has_prepayments(self) -> bool:
        return bool(self._prepayments)

    @property
    def totals(self) -> list[Decimal]:
        """More than one contradict each other."""
        return self._dues or self.gross

    def targets(self) -> list[Target]:
        """The most usual first."""
        if self._dues and not self._prepayments:
            return [Target(due) for due in self._dues]
        paid = [sum(way, ZERO) for way in self._prepayments] or [ZERO]
        if self._dues:
            # Its sign may have been left off a negative invoice, or put on to show that it is deducted.
            turned = [Target(due, -one) for due in self._dues for one in paid if due < 0 or one < 0]
            return [Target(due, one) for due in self._dues for one in paid] + turned
        before = [Target(gross - paid[0].copy_sign(gross), paid[0].copy_sign(gross)) for gross in self.gross]
        after = [Target(gross, paid[0].copy_sign(gross)) for gross in self.gross if paid[0]]
        return before + after

    def _read_prepayments(self, prepaid: str | None, listed: list[Data], currencies: Currencies) -> None:
        if prepaid and all(one["amount"] != prepaid for one in listed):
            listed = [{"amount": prepaid}]
        self._prepayments = stated_amounts(currencies.own(listed))
        if self._dues:
            return
        if not self._prepayments and any(one["amount"] for one in listed):
            self.doubt = "a prepayment is in another currency, and no amount due is stated"
        elif len(self._prepayments) > 1 and len(set(self._prepayments[0])) > 1:
            self.doubt = "one prepayment may be the sum of the others, and no amount due is stated"


def _stated(value: str, again: list[Data], currencies: Currencies) -> list[Decimal]:
    """Where it is stated once at most, the field decides, since a site may have given it a path of its own."""
    codes = [one.get("code") for one in again if one["amount"] == value] if len(again) > 1 else []
    if not codes:
        return [Decimal(value)]
    own = currencies.own(again)
    alike = [one for one in own if one.get("code") == codes[0]] or own[:1]
    return list(dict.fromkeys(Decimal(one["amount"]) for one in alike)) or [Decimal(value)]
