"""Which currency an invoice is in, and which of its amounts are in another."""

import re
from collections.abc import Sequence

from crossdock.mapping.arithmetic.figures import Figures
from crossdock.mapping.fields import Data, MappingError
from crossdock.syntax.issues import Fault, quoted

_UNNAMED = "XXX"  # ISO 4217's code for none
_CODE = re.compile("[A-Z]{3}")


def currency_of_invoice(invoice: Data, lines: Sequence[Data], figures: Figures, usual: str | None) -> str | None:
    """Its own, else that of its parts, else the partner's `usual` one."""
    currency: str | None = invoice.get("currency")
    if figures.currency:
        currency = _currency_of_total(invoice, figures) or currency
    currency = currency or _currency_of_parts(invoice, lines, figures, usual)
    if currency and not _CODE.fullmatch(currency := currency.upper()):
        raise MappingError(Fault.INVALID_CODE, f"currency: {quoted(currency)} is not a code of three letters")
    return currency


def _currency_of_total(invoice: Data, figures: Figures) -> str | None:
    """It may be stated in several. Then the one that the rest of the invoice is in counts."""
    usual = Currencies(str(figures.currency).upper(), figures)
    name, stated = ("total", figures.totals) if invoice.get("total") else ("grossTotal", figures.gross_totals)
    first = next((one for one in stated if one["amount"] == invoice.get(name)), None)
    if first is None:
        return None
    return figures.currency if usual.own(stated) else usual.foreign(first)


def _currency_of_parts(invoice: Data, lines: Sequence[Data], figures: Figures, usual: str | None) -> str | None:
    stated: set[str | None] = {*figures.part_currencies}
    for holder in (invoice, *lines):
        if holder is not invoice and "currency" in holder:
            stated.add(holder["currency"] or usual)
        for charge in holder.get("charges") or ():
            if "currency" in charge and not holder.get("currency"):
                stated.add(charge["currency"] or usual)
    codes = sorted({str(one).upper() for one in stated if one})
    if len(codes) > 1:
        message = f"currency: the invoice states none, and its parts are in {' and '.join(map(quoted, codes))}"
        raise MappingError(Fault.INVALID_CODE, message)
    return codes[0] if codes else usual


class Currencies:
    def __init__(self, currency: str | None, figures: Figures) -> None:
        self.currency, self._figures = currency, figures

    def foreign(self, item: Data) -> str | None:
        """The currency of an amount, if it is not the invoice's."""
        stated = item.get("currency")
        if not stated and (role := item.get("currencyRole")):
            named = (one.get("currency") for one in self._figures.currency_roles if one.get("code") == role)
            stated = next(named, None) or _UNNAMED
        stated = stated or self._figures.currency
        return str(stated) if stated and str(stated).upper() != self.currency else None

    def of_the_figures(self) -> str | None:
        """The currency that the figures give for some parts, if it is not the invoice's."""
        for one in (self._figures.currency, *self._figures.part_currencies):
            if one and one.upper() != self.currency:
                return one
        return None

    def own(self, amounts: Sequence[Data]) -> list[Data]:
        return [one for one in amounts if one.get("amount") and not self.foreign(one)]
