"""Drops, edits, kills and files that are moved back, in a seeded order, against what the partner should have."""

import random
from itertools import groupby

import pytest

from tests.harness import partner
from tests.outboxes.dropping import stock, tender
from tests.sending.documents import invoice

SEEDS, STEPS = range(3), 12


async def settle(box, chance):
    """Perhaps with a file that has been taken before, and with kills."""
    taken = sorted([*box.folder.glob("sent/*.json"), *box.folder.glob("failed/*.json")])
    if taken and chance.random() < 0.4:
        file = chance.choice(taken)
        file.rename(box.folder / file.name)
    while chance.random() < 0.4:
        await box.killed_run()
    assert not (await box.run()).error


@pytest.mark.parametrize("seed", SEEDS)
async def test_the_partner_has_the_last_position_and_no_kill_adds_one(box, seed):
    chance, dropped = random.Random(seed), []
    box.configure(spec="x12/846")
    for step in range(STEPS):
        for name in "abc"[: chance.randint(1, 3)]:
            quantities = chance.choices([0, 5, 9], k=chance.randint(1, 3))
            box.drop(f"{step}{name}.json", list(map(stock, quantities)))
            dropped += quantities
        await settle(box, chance)
        sent, changes = await box.stocks(), iter([quantity for quantity, _ in groupby(dropped)])
        assert sent[-1] == dropped[-1]
        assert all(quantity in changes for quantity in sent), "it is not a subsequence of what was dropped"


@pytest.mark.parametrize("seed", SEEDS)
async def test_where_repeats_are_sent_each_drop_goes_once(box, seed):
    chance, dropped = random.Random(seed), []
    box.configure(repeats="send")
    for step in range(STEPS):
        for name in "ab"[: chance.randint(1, 2)]:
            loads = chance.choices(["L-1", "L-2"], k=chance.randint(1, 2))
            box.drop(f"{step}{name}.json", list(map(tender, loads)))
            dropped += loads
        await settle(box, chance)
        assert await box.loads() == dropped


@pytest.mark.parametrize("seed", SEEDS)
async def test_each_partner_is_billed_once_whatever_is_edited(box, seed):
    chance, billed = random.Random(seed), {}  # the prefix under which each invoice has gone to each partner
    box.site.reconfigure(partners={"abcd": partner(), "wxyz": partner("02/WXYZ")})
    for step in range(STEPS):
        prefix, names = chance.choice(["", "", "X"]), chance.sample(["abcd", chance.choice(["wxy", "wxyz"])], 2)
        data = f'$merge([$$, {{"invoiceNumber": "{prefix}" & $$.invoiceNumber}}])'
        box.transform(f'{names}.{{"partner": $, "data": {data}}}', partner=None, spec="x12/810")
        numbers = chance.sample("ABCDEF", 2)
        box.drop(f"{step}.json", [invoice() | {"invoiceNumber": number} for number in numbers])
        while chance.random() < 0.4:
            await box.killed_run()
        await box.run()

        for number in numbers:
            before, now = billed.setdefault(number, {}), {name: prefix for name in names if name != "wxy"}
            if before.items() <= now.items():
                before |= now
        sent = [
            (one.partner, one.data.decode().split("~BIG*")[1].split("~")[0].split("*")[1])
            for one in await box.written()
        ]
        expected = [(name, its + number) for number, some in billed.items() for name, its in some.items()]
        assert sorted(sent) == sorted(expected)
