"""The keys under which a bill is filed, and those under which its look-alikes and its chain are sought.

A key only finds candidates, which the rules then judge. Keys are not hashed, so that numbers which run in sequence
are written to neighbouring pages of the index.

Most keys come in two forms: one for bills that name a shipment, and one for those that do not. A bill that names one
seeks only the second form, since it finds the rest by the shipment. So the thousands of shipments of a parcel
invoice, which share a number and perhaps a total, are never read for each other.
"""

from functools import lru_cache
from typing import NamedTuple

from crossdock.bills.facts import Bill, Purpose
from crossdock.bills.rules import NOT_PAYABLE

# Of the bills under one key, so many are read: those that are released, and of those the latest, come first.
MOST_UNDER_A_KEY = 25
_LONGEST_TOTAL = 40


class Keys(NamedTuple):
    filed: list[str]  # within its partner
    sought: list[str]
    across_partners: list[str]  # both filed and sought


@lru_cache(maxsize=1024)  # a batch's, which are asked for several times
def keys_of(bill: Bill) -> Keys:
    total, names, number = bill.total[:_LONGEST_TOTAL], bill.names, bill.number
    shipments = [f"S {shipment}" for shipment in bill.shipments]

    def with_total(form: str) -> list[str]:
        keys = [f"T{form}{name} {total}" for name in names]
        return [*keys, f"G{form}{bill.goods} {total}"] if bill.goods else keys

    form = "+" if shipments and not bill.untyped else "-"
    filed = shipments + with_total(form)
    sought = shipments + with_total("-") + ([] if shipments else with_total("+"))
    # Where a bill is numbered by its PRO:
    if bill.stem and number in bill.shipments:
        filed.append(f"S {bill.stem}")
        sought.append(f"S {bill.stem}")
    if not bill.consolidated:
        sought += [f"T-{shipment} {total}" for shipment in bill.shipments] or [f"S {number}"]
    if number and bill.purpose not in NOT_PAYABLE:
        filed.append(f"N{form}{number}")
    if revised := bill.revises:
        filed.append(f"N{form}{revised}")
        sought += (f"N-{revised}",) if shipments else (f"N-{revised}", f"N+{revised}")
    if bill.purpose is not Purpose.NEW:
        filed += [f"A {name}" for name in names]
        sought += [f"{kind}{name}" for kind in ("A ", "N+", "N-") for name in names]
    elif number:
        sought += (f"A {number}", f"N-{number}") if shipments else (f"A {number}", f"N-{number}", f"N+{number}")
    return Keys(filed, sought, [f"L {lading} {total}" for lading in bill.ladings])
