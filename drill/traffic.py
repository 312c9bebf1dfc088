"""What the carriers have to send, which the seed alone decides."""

from dataclasses import replace
from itertools import cycle
from random import Random

from crossdock.simulation.documents import freight_invoice, interchange
from drill.evidence import Bill, File

# Each carrier's SCAC, and how it sends.
CARRIERS = {"ASTW": "as2", "SFTP": "sftp", "HOOK": "webhook"}
# Bills in a file, and how often. The largest takes the path of a large delivery.
SIZES = {1: 500, 2: 200, 5: 150, 12: 100, 40: 25, 150: 5}
LARGEST = 600
SHARES = {"new": 85, "bad": 5, "corrected": 2, "duplicate": 5, "re-billed": 3}


def plan(seed: int, documents: int) -> list[File]:
    random, sizes = Random(seed), [min(LARGEST, documents // 8 + 1)]
    while sum(sizes) < documents:
        sizes += random.choices(list(SIZES), list(SIZES.values()))
    random.shuffle(sizes)
    billed: dict[str, list[Bill]] = {carrier: [] for carrier in CARRIERS}
    files = []
    for position, (size, carrier) in enumerate(zip(sizes, cycle(CARRIERS))):
        for _ in range(size):
            billed[carrier].append(_next_bill(random, carrier, billed[carrier]))
        files.append(file_of(carrier, position // len(CARRIERS) + 1, *billed[carrier][-size:]))
    return files


def file_of(carrier: str, control: int, *bills: Bill) -> File:
    dates = {True: "20260914", False: "20261345"}
    contents = [freight_invoice(bill.number, cents=bill.cents, date=dates[bill.sound]) for bill in bills]
    return File(carrier, control, bills, interchange(contents, sender=f"02/{carrier}", control=control))


def _next_bill(random: Random, carrier: str, earlier: list[Bill]) -> Bill:
    """A copy is of a recent bill, so that the two are often in flight together."""
    [kind] = random.choices(list(SHARES), list(SHARES.values()))
    cents = 10_000 + 7 * len(earlier)  # no two amounts are alike
    recent = [bill for bill in earlier[-40:] if bill.sound == (kind != "corrected")]
    if kind in ("new", "bad") or not recent:
        return Bill(f"{carrier}-{len(earlier)}", cents, sound=kind != "bad")
    other = random.choice(recent)
    return other if kind == "duplicate" else replace(other, cents=cents, sound=True)
