"""In any order of arrival and of acts, what a destination has been sent adds up to what is owed.

The judge is told which bill each was made as. It knows only that a replacement or a cancellation voids what is older.
"""

import os
import random
from collections import Counter
from decimal import Decimal
from typing import NamedTuple

import pytest

from tests.bills.billing import bill

LOADS = int(os.environ.get("CROSSDOCK_SEEDS", "2")) * 12
INDICATORS = {"correction": "CO", "cancellation": "CA", "balance": "BD", "reminder": "PD", "credit": ""}


class Made(NamedTuple):
    kind: str
    day: int
    dollars: int


def story(chance, load):
    """An original and what follows it, each on a day of its own."""
    made = {Made("original", 1, 1000): bill(load, load, date="20260901")}
    for day, kind in enumerate(chance.choices(list(INDICATORS), [4, 1, 2, 1, 2], k=chance.randint(1, 5)), 2):
        dollars = {"credit": -day, "balance": 10 + day, "reminder": 1000}.get(kind, 1000 + 7 * day)
        number = chance.choice([load, f"{load}-{day}", f"X{load}N{day}"])
        names = chance.choice(["", load])
        shipment = "" if names and chance.random() < 0.3 else load
        charges = {f"C{day:02}" if kind in ("credit", "balance") else "LHS": dollars}
        segments = bill(number, shipment, INDICATORS[kind], date=f"202609{day:02}", of=names, **charges)
        made[Made(kind, day, dollars)] = segments
    return made


def owed(released):
    restated = max(
        (one for one in released if one.kind in ("correction", "cancellation")), key=lambda one: one.day, default=None
    )
    if restated:
        whole, since = restated.dollars * (restated.kind == "correction"), restated.day
    else:
        whole, since = 1000 * any(one.kind in ("original", "reminder") for one in released), 0
    return whole + sum(one.dollars for one in released if one.kind in ("credit", "balance") and one.day > since)


@pytest.mark.timeout(0 if "CROSSDOCK_SEEDS" in os.environ else 300)
@pytest.mark.parametrize(
    "route", [{}, {"adjustments": "dispatch"}, {"action": "review", "on_approve": "audit"}], ids=str
)
async def test_net_change_sums_to_what_is_owed(office, route):
    office.configure(route)
    met = Counter()
    for seed in range(LOADS):
        chance, known, sent, happened = random.Random(f"{seed}{route}"), {}, {}, []
        coming = list(story(chance, str(5000 + seed)).items())
        chance.shuffle(coming)
        for _ in range(14):
            if coming and (not known or chance.random() < 0.6):
                made, segments = coming.pop()
                known[made] = await office.receive(segments)
                happened.append((known[made].id, *segments[:3], known[made].note))
            else:
                verb = chance.choices(["approve", "reject", "replay", "replace"], [6, 1, 1, 1])[0]
                made = chance.choice([one for one in known if verb != "replace" or one.kind == "correction"] or [None])
                if made:
                    line = await office.site.act(verb, known[made], force=chance.random() < 0.6 and verb != "reject")
                    met[verb] += line.done
                    happened.append((line.id, verb, line.outcome))
            before = len(sent)
            for _, documents, _ in await office.site.attempt_sends():
                sent |= {document["id"]: Decimal(document["net_change"]) for document in documents}
            released = [made for made, document in known.items() if document.id in sent]
            now = {one.id: Decimal(one.net_change) for one in [await office.now(known[made]) for made in released]}
            assert now == sent, f"a released bill's net change has moved, with seed {seed}"
            # Until the original has come, nothing may show that two of its adjustments belong together.
            if len(sent) > before and any(made.kind == "original" for made in known):
                met["sums"] += 1
                assert sum(sent.values()) == owed(released), f"with seed {seed}: {happened}"

    assert all(met[verb] for verb in ("approve", "reject", "replay", "sums"))
