"""One bill, sent and handled in random orders, against a model that knows only who holds which claim."""

import random
from dataclasses import dataclass

import pytest

from crossdock.simulation.documents import freight_invoice, interchange
from tests.harness import ROUTE_210, partner

BILLS_EACH, STEPS = 12, 14


@dataclass
class Copy:
    cents: int
    sound: bool
    attributed: bool
    status: str = "review"
    told_rejected: bool = False


class Model:
    def __init__(self):
        self.copies, self.holders = {}, {}  # a claim is an amount (the content) or "key"

    def rival(self, name, claim):
        return self.holders.get(claim, name) != name

    def free(self, name):
        self.holders = {claim: holder for claim, holder in self.holders.items() if holder != name}

    def take(self, name):
        copy = self.copies[name]
        taken = [claim for claim in (copy.cents, "key") if claim not in self.holders]
        self.holders |= dict.fromkeys(taken, name)
        for place, (other, held) in enumerate(self.copies.items()):
            earlier = place < list(self.copies).index(name)
            unclaimed = other != name and held.status == "review" and other not in self.holders.values()
            if unclaimed and (held.cents == copy.cents or earlier) and ("key" in taken or held.cents in taken):
                held.status = "superseded"

    def decide(self, name, known, automatic):
        copy = self.copies[name]
        copy.attributed = known
        twin, rebill = self.rival(name, copy.cents), self.rival(name, "key")
        held_before = {claim: name for claim, holder in self.holders.items() if holder == name}
        self.free(name)
        if known and twin:
            copy.status = "duplicate"
        elif known and copy.sound:
            self.take(name)
            self.holders |= held_before
            copy.status = "accepted" if automatic and not rebill else "review"

    def approve(self, name, known):
        copy = self.copies[name]
        if known and self.rival(name, copy.cents):
            copy.status = "duplicate"
        elif known and not self.rival(name, "key") and not copy.told_rejected:
            self.free(name)
            self.take(name)
            copy.status = "approved"


@pytest.mark.parametrize("seed", range(4))
async def test_twins_and_rebills_are_never_both_released_without_an_override(unattended, seed):
    chance, releases = random.Random(seed), 0
    for bill in range(BILLS_EACH):
        model, found, sender = Model(), {}, f"02/S{bill}"
        known, automatic = False, True
        for step in range(STEPS):
            if step == 0 or chance.random() < 0.25:
                known, automatic = known or chance.random() < 0.6, chance.random() < 0.4
                route = ROUTE_210 if automatic else ROUTE_210 | {"action": "review", "on_approve": "audit"}
                unattended.reconfigure(partners={"abcd": partner(sender if known else "02/NOBODY", routes=[route])})
            held = [name for name, copy in model.copies.items() if copy.status == "review"]
            act = chance.choice(["arrive", "arrive", "approve", "replay", "reject"]) if held else "arrive"
            if act == "arrive":
                copy = Copy(chance.choice([100, 200]), chance.random() < 0.8, known)
                copy.told_rejected = known and not copy.sound
                data = interchange([freight_invoice(f"B{bill}", cents=copy.cents)], sender=sender, control=step + 1)
                [document] = await unattended.deliver(data if copy.sound else data.replace(b"SE*25", b"SE*26"))
                found[document.id], model.copies[document.id] = document, copy
                model.decide(document.id, known, automatic)
            else:
                name = chance.choice(held)
                await unattended.act(act, found[name])
                if act == "reject":
                    model.copies[name].status = "rejected"
                    model.free(name)
                else:
                    model.decide(name, known, automatic) if act == "replay" else model.approve(name, known)

            statuses = {name: (await unattended.document(name)).status for name in found}
            assert statuses == {name: copy.status for name, copy in model.copies.items()}, (bill, step, act)
            released = [name for name in await unattended.released() if name in found]
            assert len(released) <= 1
        releases += len(released)
    assert releases >= BILLS_EACH // 3
