"""Whether each line of an invoice that we send is its quantity times its price, with its charges."""

from collections.abc import Iterator
from decimal import Decimal

from crossdock.mapping.arithmetic.entries import money
from crossdock.mapping.arithmetic.terms import CENT, ZERO, number_in
from crossdock.mapping.fields import Data
from crossdock.syntax.issues import Fault, Issue


def priced(line: Data) -> Decimal | None:
    """Its quantity times its price, unless it lacks either or has a price that would need converting."""
    quantity, price = number_in(line, "quantity"), number_in(line, "unitPrice")
    units = {one.get("unit") or None for one in line.get("prices") or () if isinstance(one, dict)}
    if quantity is None or price is None or line.get("priceCurrency") or units - {None, line.get("unit")}:
        return None
    return quantity * price / (number_in(line, "pricePer") or 1)


def wrong_amounts(invoice: Data) -> Iterator[Issue]:
    """A credit's amounts may have either sign, and a net price may have the line's charges in it already."""
    for index, line in enumerate(invoice.get("lines") or ()):
        stated, price = number_in(line, "amount"), priced(line)
        charges = [number_in(charge, "amount") for charge in line.get("charges") or ()]
        if stated is None or price is None or None in charges:
            continue
        added = sum(filter(None, charges), ZERO)
        signed = price.copy_sign(stated) if invoice.get("kind") in ("credit", "cancellation") else price
        margin = CENT * (1 + len(charges)) + _rounding(line, price)
        if all(abs(stated - amount) > margin for amount in (signed, signed + added)):
            parts = "quantity times its price" + ", with its charges," * bool(charges)
            message = f"the amount is {money(stated)}, but the line's {parts} is {money(round(signed + added, 2))}"
            yield Issue("error", "conformance", Fault.TOTAL_MISMATCH, message, field=f"lines[{index}].amount")


def _rounding(line: Data, price: Decimal) -> Decimal:
    """How far off the product can be if the unit price has been rounded to the places that it shows."""
    unit_price = Decimal(line["unitPrice"])
    places = len(str(line["unitPrice"]).partition(".")[2])
    return abs(price / unit_price).scaleb(-places) / 2 if unit_price else ZERO
