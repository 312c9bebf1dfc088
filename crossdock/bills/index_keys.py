"""The keys under which a bill is filed, and those under which its look-alikes and its chain are sought.

A key only finds candidates, which the rules then judge. Keys are not hashed, so that numbers which run in sequence
are written to neighbouring pages of the index.

Most keys come in two forms: one for bills that name a shipment, and one for those that do not. A bill that names one
seeks only the second form, since it finds the rest by the shipment. So the thousands of shipments of a parcel
invoice, which share a number and perhaps a total, are never read for each other.
"""

from crossdock.bills.facts import Bill, Purpose
from crossdock.bills.rules import NOT_PAYABLE

# Of the bills under one key, so many are read: those that are released, and of those the latest, come first.
MOST_UNDER_A_KEY = 25
_LONGEST_TOTAL = 40


def filed_under(bill: Bill) -> list[str]:
    """Within its partner."""
    form = "+" if bill.shipments and not bill.untyped else "-"
    keys = [f"S {shipment}" for shipment in bill.shipments] + _with_total(bill, form)
    if bill.number and bill.purpose not in NOT_PAYABLE:
        keys.append(f"N{form}{bill.number}")
    if bill.purpose is not Purpose.NEW:
        keys += [f"A {name}" for name in bill.names]
    return keys


def sought_under(bill: Bill) -> list[str]:
    keys = [f"S {shipment}" for shipment in bill.shipments]
    for form in "-" if bill.shipments else "+-":
        keys += _with_total(bill, form)
    if bill.purpose is not Purpose.NEW:
        return keys + [f"{kind}{name}" for kind in ("A ", "N+", "N-") for name in bill.names]
    if bill.number:
        keys += (f"A {bill.number}", f"N-{bill.number}")
        if not bill.shipments:
            keys.append(f"N+{bill.number}")
    return keys


def across_partners(bill: Bill) -> list[str]:
    """Both filed and sought."""
    return [f"L {lading} {bill.total[:_LONGEST_TOTAL]}" for lading in bill.ladings]


def _with_total(bill: Bill, form: str) -> list[str]:
    total = bill.total[:_LONGEST_TOTAL]
    keys = [f"T{form}{name} {total}" for name in bill.names]
    return [*keys, f"G{form}{bill.goods} {total}"] if bill.goods else keys
