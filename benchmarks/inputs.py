"""Generated invoices that differ as real ones do, so that no cache is flattered. The same seed gives the same."""

import random
from datetime import date, timedelta

from crossdock.simulation.documents import interchange

WORDS = ("NORTH", "RIVER", "LAKE", "UNION", "PAPER", "STEEL", "FOODS", "SUPPLY", "MILL", "DEPOT", "VALLEY", "PLASTICS")
STATES = ("OH", "IL", "TX", "GA", "PA", "WA")


def _name(chance: random.Random, words: int = 2) -> str:
    return " ".join(chance.choices(WORDS, k=words))


def _day(chance: random.Random) -> str:
    return f"{date(2026, 1, 1) + timedelta(chance.randrange(300)):%Y%m%d}"


def freight_bill(number: int, chance: random.Random) -> list[str]:
    charges = [chance.randrange(1_000, 400_000) for _ in range(chance.randint(1, 4))]
    weight = chance.randrange(100, 40_000)
    segments = [f"B3**F{number:08}*S{number:07}*PP*L*{_day(chance)}*{sum(charges)}**{_day(chance)}*035*ABCD"]
    reference = 10**9 + number * 3**18 % 10**9  # scattered, and never another bill's, which would make a look-alike
    segments += [f"N9*{code}*{reference}{at}" for at, code in enumerate(("PO", "BM", "CN")[: chance.randint(1, 3)])]
    for role in ("SH", "CN", "BT"):
        segments += [
            f"N1*{role}*{_name(chance, 3)}",
            f"N3*{chance.randrange(1, 9999)} {_name(chance)} RD",
            f"N4*{_name(chance, 1)}TON*{chance.choice(STATES)}*{chance.randrange(10**4, 10**5)}*US",
        ]
    for line, cents in enumerate(charges, 1):
        segments += [f"LX*{line}", f"L5*{line}*{_name(chance, 3)}"]
        segments += [f"L0*{line}***{weight}*G***{chance.randint(1, 26)}*PLT**L"] * (line == 1)
        segments.append(f"L1*{line}*{cents / weight:.2f}*PH*{cents}****{chance.choice(['400', 'FUE', 'DET'])}")
    return [*segments, f"L3*{weight}*G***{sum(charges)}"]


def x12(count: int, *, first: int = 1, seed: int = 1) -> bytes:
    chance = random.Random(seed + first)
    return interchange([freight_bill(first + index, chance) for index in range(count)], control=first)


def edifact(count: int, *, seed: int = 1) -> bytes:
    chance, segments = random.Random(seed), ["UNB+UNOC:3+ABCD:ZZ+SHIPPER:ZZ+260916:0830+1"]
    for number in range(1, count + 1):
        lines = [(chance.randint(1, 90), chance.randrange(100, 90_000)) for _ in range(chance.randint(1, 5))]
        body = [f"UNH+{number}+INVOIC:D:96A:UN", f"BGM+380+E{number:08}+9", f"DTM+137:{_day(chance)}:102"]
        body.append(f"RFF+ON:{chance.randrange(10**9)}")
        for role in ("SU", "BY"):
            place = f"{chance.randrange(1, 999)} {_name(chance)}+{_name(chance, 1)}++{chance.randrange(10**4, 10**5)}"
            body.append(f"NAD+{role}+{chance.randrange(10**12, 10**13)}::9++{_name(chance, 3)}+{place}+DE")
        body.append("CUX+2:EUR:4")
        for line, (quantity, cents) in enumerate(lines, 1):
            body += [
                f"LIN+{line}++{chance.randrange(10**12, 10**13)}:EN",
                f"IMD+F++:::{_name(chance, 3)}",
                f"QTY+47:{quantity}:PCE",
                f"MOA+203:{quantity * cents / 100:.2f}",
                f"PRI+AAA:{cents / 100:.2f}",
            ]
        body += ["UNS+S", f"MOA+77:{sum(quantity * cents for quantity, cents in lines) / 100:.2f}"]
        segments += [*body, f"UNT+{len(body) + 1}+{number}"]
    return "'".join([*segments, f"UNZ+{count}+1", ""]).encode()
