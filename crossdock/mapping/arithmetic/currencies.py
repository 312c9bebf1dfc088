"""Which currency an invoice is in, and which of its amounts are in another."""

import re
from collections.abc import Sequence

from crossdock.mapping.arithmetic.figures import Figures
from crossdock.mapping.fields import Data, MappingError
from crossdock.syntax.issues import Fault, quoted

_CODE = re.compile("[A-Z]{3}")


def currency_of_invoice(invoice: Data, lines: Sequence[Data], figures: Figures, usual: str | None) -> str | None:
    """Its own, else that of its parts, else the partner's `usual` one."""
    currency: str | None = invoice.get("currency")
    totals = figures.totals or figures.gross_totals
    if figures.currency and len(totals) > 1 and Currencies(figures.currency.upper(), figures).own(totals):
        currency = figures.currency
    if not currency:
        stated = {str(line.get("currency") or usual or "").upper() for line in lines} - {""}
        charges = (charge for holder in (invoice, *lines) for charge in holder.get("charges") or ())
        stated = {str(charge["currency"]).upper() for charge in charges if charge.get("currency")} or stated
        if len(stated) > 1:
            message = (
                f"currency: the invoice states none, and its parts are in {' and '.join(map(quoted, sorted(stated)))}"
            )
            raise MappingError(Fault.INVALID_CODE, message)
        currency = stated.pop() if stated else usual
    if currency and not _CODE.fullmatch(currency := currency.upper()):
        raise MappingError(Fault.INVALID_CODE, f"currency: {quoted(currency)} is not a code of three letters")
    return currency


class Currencies:
    def __init__(self, currency: str | None, figures: Figures) -> None:
        self.currency, self._figures = currency, figures

    def foreign(self, item: Data) -> str | None:
        """The currency of an amount, if it is not the invoice's."""
        stated = item.get("currency")
        if not stated and (role := item.get("currencyRole")):
            named = (one.get("currency") for one in self._figures.currency_roles if one.get("code") == role)
            stated = next(named, None) or "another currency"
        stated = stated or self._figures.currency
        return str(stated) if stated and str(stated).upper() != self.currency else None

    def own(self, amounts: Sequence[Data]) -> list[Data]:
        return [one for one in amounts if one.get("amount") and not self.foreign(one)]
