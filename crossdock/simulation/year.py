"""A year of bills from several carriers and a supplier: honest ones that look alike, and doubles of every kind.

It is built from plain text and knows nothing of the rules. Each bill is labelled with how it was made.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import count, groupby
from random import Random

from crossdock.simulation.documents import interchange

# A truckload carrier with flat rates, two LTL carriers whose numbers run alike, a parcel carrier and a local one.
TRUCKLOAD, NORTH, SOUTH, PARCEL, LOCAL, FACTOR, SUPPLIER = "TRKL", "NLTL", "SLTL", "PRCL", "LOCL", "FCTR", "GOODS"
SENDERS = (TRUCKLOAD, NORTH, SOUTH, PARCEL, LOCAL, FACTOR, SUPPLIER)
OUR_IDS = ("SHIPPER", "BRANCH")
FIRST_DAY = date(2026, 1, 1)
SHARE_DOUBLED = 0.08

_PLACEHOLDERS = ("NONE", "N/A", "0", "NA", "TBD", "000000", "none", "")
_ACCESSORIALS = ("DTL", "LFT", "LAY", "RCC", "IDL")


@dataclass(frozen=True, kw_only=True)
class Billed:
    made_as: str
    is_double: bool = False
    sender: str
    carrier: str = ""
    receiver: str = OUR_IDS[0]
    number: str
    dated: date
    arrives: date
    shipment: str = ""
    pro: str = ""
    lading: str = ""
    order: str = ""
    charges: tuple[tuple[str, int], ...]  # each a code and its cents or, for goods, an item and its quantity
    indicator: str = ""

    @property
    def segments(self) -> list[str]:
        return self._invoice() if self.sender == SUPPLIER else self._freight_invoice()

    def _freight_invoice(self) -> list[str]:
        cents, scac = sum(amount for _, amount in self.charges), self.carrier or self.sender
        references = (("CN", self.pro), ("BM", self.lading))
        return [
            f"B3**{self.number}*{self.shipment}*PP*L*{self.dated:%Y%m%d}*{cents}*{self.indicator}***{scac}",
            "C3*USD",
            *(f"N9*{code}*{value}" for code, value in references if value),
            *(
                segment
                for line, (code, amount) in enumerate(self.charges, 1)
                for segment in (f"LX*{line}", f"L1*{line}***{amount}****{code}")
            ),
            f"L3*1000*G***{cents}",
        ]

    def _invoice(self) -> list[str]:
        return [
            f"BIG*{self.dated:%Y%m%d}*{self.number}**{self.order}",
            "CUR*SE*USD",
            *([f"REF*SI*{self.shipment}"] if self.shipment else []),
            *(f"IT1*{line}*{cases}*CA*12.5**VP*{item}" for line, (item, cases) in enumerate(self.charges, 1)),
            f"TDS*{sum(cases for _, cases in self.charges) * 1250}",
            f"CTT*{len(self.charges)}",
        ]


def year(seed: int, shipments: int) -> list[Billed]:
    """In the order of their arrival. The few that reuse a PRO come after a bill from years before."""
    return sorted(_Year(seed).bills(shipments), key=lambda bill: bill.arrives)


def files(bills: list[Billed]) -> Iterator[tuple[list[Billed], bytes]]:
    """An interchange for what each sender has for each of our ids in a week, or for a repeat of what is in that."""
    controls = count(1)
    for _, of_week in groupby(bills, lambda bill: bill.arrives.isocalendar()[:2]):
        together: dict[tuple[bool, str, str], list[Billed]] = {}
        for bill in of_week:
            together.setdefault((bill.is_double, bill.sender, bill.receiver), []).append(bill)
        for (_, sender, receiver), some in sorted(together.items()):
            kind, contents = "810" if sender == SUPPLIER else "210", [bill.segments for bill in some]
            yield (
                some,
                interchange(
                    contents, kind=kind, sender=f"02/{sender}", receiver=f"ZZ/{receiver}", control=next(controls)
                ),
            )


class _Year:
    def __init__(self, seed: int) -> None:
        self._chance = Random(seed)
        self._numbers = {sender: count(100_001) for sender in SENDERS}  # so every sender uses the same ones
        self._ours = count(700_001)  # loads, orders and bills of lading
        self._parcels = count(1)

    def bills(self, shipments: int) -> Iterator[Billed]:
        makers: dict[Callable[[date], list[Billed]], int] = {
            self._flat_rate: 25,
            self._less_than_truckload: 30,
            self._parcel: 22,
            self._local: 10,
            self._goods: 10,
            self._reused_pro: 3,
        }
        for position, make in enumerate(self._chance.choices(list(makers), list(makers.values()), k=shipments)):
            honest = make(FIRST_DAY + timedelta(days=position * 365 // shipments))
            yield from honest
            if self._chance.random() < SHARE_DOUBLED:
                yield self._double(honest[-1] if make == self._reused_pro else honest[0])

    def _flat_rate(self, day: date) -> list[Billed]:
        bill = self._freight(
            "flat-rate lane", TRUCKLOAD, day, (("400", self._chance.choice((95_000, 120_000, 180_000))),)
        )
        if self._chance.random() > 0.15:
            return [bill]
        later = day + timedelta(days=self._chance.randint(8, 30))
        number = self._chance.choice((self._number(TRUCKLOAD), f"{bill.number}A"))
        charges = ((self._chance.choice(_ACCESSORIALS), self._chance.choice((7_500, 15_000))),)
        return [
            bill,
            replace(
                bill, made_as="accessorial billed later", number=number, dated=later, arrives=later, charges=charges
            ),
        ]

    def _less_than_truckload(self, day: date) -> list[Billed]:
        cents = self._chance.choice((12_500, self._chance.randint(12_500, 90_000)))  # a minimum charge, or by weight
        sender = self._chance.choice((NORTH, SOUTH))
        bill = self._freight("two carriers with the same numbers", sender, day, (("400", cents), ("FUE", cents // 5)))
        return [replace(bill, pro=bill.number)]

    def _parcel(self, day: date) -> list[Billed]:
        monday, tracking = day - timedelta(days=day.weekday()), f"1Z55X{next(self._parcels):011}"
        shipment, pro = self._chance.choice(((tracking, ""), ("", tracking)))
        charges = (("400", self._chance.choice((1_095, 1_095, 1_450, 2_310))),)
        number = f"W{monday:%y%m%d}"
        return [
            Billed(
                made_as="parcel invoice",
                sender=PARCEL,
                number=number,
                dated=monday,
                arrives=day,
                shipment=shipment,
                pro=pro,
                charges=charges,
            )
        ]

    def _local(self, day: date) -> list[Billed]:
        shipment, pro, lading = self._chance.choices(_PLACEHOLDERS, k=3)
        bill = self._freight("placeholder references", LOCAL, day, (("400", self._chance.choice((8_500, 11_000))),))
        return [replace(bill, shipment=shipment, pro=pro, lading=lading)]

    def _goods(self, day: date) -> list[Billed]:
        """An order may be delivered in equal parts, each with a ship notice of its own."""
        items = tuple((f"KR-{item}", self._chance.choice((12, 24, 48))) for item in self._chance.sample(range(9), 2))
        order, parts = f"PO{next(self._ours)}", self._chance.choice((1, 1, 1, 2))
        return [
            Billed(
                made_as="goods in equal parts" if parts > 1 else "goods",
                sender=SUPPLIER,
                number=self._number(SUPPLIER),
                dated=day + timedelta(days=7 * part),
                arrives=day + timedelta(days=7 * part),
                shipment=f"ASN{next(self._ours)}" if parts > 1 else "",
                order=order,
                charges=items,
            )
            for part in range(parts)
        ]

    def _reused_pro(self, day: date) -> list[Billed]:
        [bill] = self._less_than_truckload(day)
        bill = replace(bill, made_as="PRO reused after years", shipment=bill.pro)
        then = day - timedelta(days=self._chance.randint(600, 1500))
        return [replace(bill, dated=then, arrives=then, lading=f"BL{next(self._ours)}"), bill]

    def _freight(self, made_as: str, sender: str, day: date, charges: tuple[tuple[str, int], ...]) -> Billed:
        load = next(self._ours)
        number, pro = self._number(sender), f"{sender[0]}P{load * 7}"
        return Billed(
            made_as=made_as,
            sender=sender,
            number=number,
            dated=day,
            arrives=day,
            shipment=f"L{load}",
            pro=pro,
            lading=f"BL{load}",
            charges=charges,
        )

    def _number(self, sender: str) -> str:
        return str(next(self._numbers[sender]))

    def _double(self, first: Billed) -> Billed:
        chance = self._chance
        later = first.arrives + timedelta(days=chance.randint(1, 120))
        again = replace(first, is_double=True, dated=later, arrives=later)
        renumbered = replace(again, number=self._number(first.sender))
        (code, amount), *rest = first.charges
        dearer = ((code, amount + chance.randint(1, 40)), *rest)
        suffixed = first.number + chance.choice(("A", "-1", "R", "/2", "-REV", " B", ".1"))
        ways = {
            "the same content": replace(again, dated=first.dated),
            "the same number": replace(again, charges=dearer),
            "the number written otherwise": replace(again, number=self._respelt(first.number, first.sender)),
            "a suffix": replace(again, number=suffixed),
            "to another of our ids": replace(again, receiver=OUR_IDS[1]),
        }
        if first.sender == SUPPLIER:
            ways["the same goods"] = replace(renumbered, charges=first.charges[::-1])
        else:
            ways["a past-due notice"] = replace(again, indicator="PD")
            ways["a correction"] = replace(again, indicator="CO", charges=dearer)
        if first.sender not in (SUPPLIER, LOCAL):
            ways["a dropped PRO"] = replace(again, shipment="", pro="", lading="")
            ways["a suffix and a dropped PRO"] = replace(again, number=suffixed, shipment="", pro="", lading="")
            ways["a new number"] = renumbered
            ways["a new number and a new price"] = replace(renumbered, charges=dearer)
            ways["one charge again"] = replace(renumbered, charges=(first.charges[-1], ("DTL", 5_000)))
            pro = self._respelt(first.pro or first.shipment, first.sender)
            ways["the PRO written otherwise"] = replace(renumbered, shipment=pro, pro="", lading="")
        if first.lading.startswith("BL"):
            factored = replace(again, sender=FACTOR, carrier=first.sender, shipment="", pro="")
            ways["a factor's copy"] = replace(
                factored, number=chance.choice((first.number, f"F{self._number(FACTOR)}"))
            )
        made_as = chance.choice(sorted(ways))
        return replace(ways[made_as], made_as=made_as)

    def _respelt(self, number: str, sender: str) -> str:
        ways = [f"{number[:3]}-{number[3:]}", f"{number[:-2]} {number[-2:]}".lower()]
        ways += [f"000{number}"] if number.isdigit() else []
        ways += [f"{sender}{number}", f"{sender}-{number}"] if sender != SUPPLIER else []
        return self._chance.choice(ways)
