"""The search, against a plain filter and sort of the same documents."""

import random
from contextlib import closing
from datetime import UTC
from decimal import Decimal

import pytest

from crossdock.errors import CrossdockError
from crossdock.records import migrations, schema, search
from crossdock.records.found import found_page
from crossdock.records.reach.rules import Reach
from crossdock.records.search import NONE, Search
from crossdock.simulation.documents import interchange
from crossdock.site import Site
from crossdock.syntax.envelope import COMPONENT, ELEMENT, SEGMENT
from crossdock.syntax.references import references_in
from crossdock.upkeep import retention
from tests.bills.billing import bill
from tests.tracing.traffic import Traffic

pytestmark = pytest.mark.both_stores


def finder(records):
    def find(text=None, after=None, limit=100, **typed):
        return records.read_now(found_page, Search.as_typed(UTC, search=text, **typed), after=after, limit=limit)

    return find


async def a_days_traffic(unattended):
    traffic = Traffic(unattended)
    await traffic.tender("LD-7781", BM="B-5150")
    await traffic.receive("abcd", "210", bill("INV-0042", "S1", CN="00912", LHS=1234.5, BM="B 5150", ZZ="dock/9ü"))
    await traffic.receive("abcd", "210", bill("INV-10420", "LD-7781", currency="CAD", date="20260801", LHS=77.81))
    await traffic.bill("INV-9", "S3", "SPO*4500-1", "SPO*4500-2*SO-31", lines=[["SPO*4500-3"]])
    await traffic.receive("abcd", "210", bill("CR-1", "S4", "CD", LHS=-1234.5))
    await traffic.pay("INV-0042")
    return traffic


FOUND = {
    "inv-0042": ["INV-0042", None],
    "INV42": ["INV-0042", None],
    "042": ["INV-0042", "INV-10420", None],
    '"inv 1042"': [],
    '"INV.10420"': ["INV-10420"],
    "912": ["INV-0042"],
    "PRO# 00912": ["INV-0042"],
    "Invoice no. 10420": ["INV-10420"],
    "inv 0042": ["INV-0042", None],
    "000912": ["INV-0042"],
    "b5150": ["LD-7781", "INV-0042"],
    "DOCK 9Ü": ["INV-0042"],
    "7781": ["LD-7781", "INV-10420"],
    "1,234.50": ["INV-0042", "CR-1"],
    "$1234.5": ["INV-0042", "CR-1"],
    "1.234,50 EUR": ["INV-0042", "CR-1"],
    "$77.81": ["INV-10420"],
    "$7781": [],
    "s3": ["INV-9"],
    "4500-1": ["INV-9"],
    "IN": [],
    "%": [],
    "___": [],
    '"': [],
    "9" * 300: [],
}
UNMAPPED = {"45002": ["INV-9"], "4500 3": ["INV-9"], "so-31": ["INV-9"]}


def found_by(find, texts):
    return {text: [one.number for one in find(text, order="ascending")] for text in texts}


async def test_a_document_is_found_by_a_part_of_any_reference_or_by_its_amount(unattended):
    traffic = await a_days_traffic(unattended)
    find = finder(unattended.site.records)

    assert found_by(find, FOUND | UNMAPPED) == FOUND | UNMAPPED
    [first] = find("912")
    assert (first.invoice_date, first.pro_number, first.bill_of_lading) == ("2026-09-14", "00912", "B 5150")
    assert [one.number for one in find("INV", direction="received", sort="number")] == [
        "INV-10420",
        "INV-0042",
        "INV-9",
    ]
    assert [(one.type, one.total) for one in find(direction="sent")] == [("820", "1.00"), ("204", None)]
    assert finder(unattended.site.records.within(Reach("bo", frozenset({"wxyz"}))))("inv") == []

    await unattended.deliver(interchange([bill("BIG", "S9")], control=765432))
    assert found_by(find, ["765432", "000765432", "6543"]) == {"765432": ["BIG"], "000765432": ["BIG"], "6543": []}
    for mistake in ({"min_amount": "ten"}, {"min_amount": "5", "max_amount": "4"}, {"invoiced_since": "May"}):
        with pytest.raises(CrossdockError, match=r"is not a|ends before it starts"):
            find(**mistake)

    stranger = interchange([bill("NEW-1", "S8", LHS=5)], sender="02/NEWW")
    [held] = await traffic.unattended.deliver(stranger)
    assert [one.id for one in find(partner=NONE)] == [held.id]
    partners = unattended.settings["partners"]
    partners["abcd"]["ids"] = [*partners["abcd"]["ids"], {"qualifier": "02", "id": "NEWW"}]
    unattended.reconfigure()
    await unattended.act("replay", held)
    assert (find(partner=NONE), [one.id for one in find("new1", partner="abcd", max_amount="5")]) == ([], [held.id])


async def test_no_text_is_too_long_for_the_indexes(unattended):
    long = random.Random(1).randbytes(4000).hex()
    await unattended.deliver(interchange([bill(long, "S2", CN=long)]))
    await unattended.deliver(interchange([["BEG*00*SA*P1**20260914", f"CUR*BY*{long}"]], kind="850", control=2))

    assert len(finder(unattended.site.records)(direction="received")) == 2


@pytest.mark.parametrize("pruned", [False, True])
async def test_what_was_stored_without_entries_is_found_once_the_site_is_opened(unattended, pruned):
    await a_days_traffic(unattended)
    records = unattended.site.records
    before = finder(records)()
    if pruned:
        await unattended.attempt_sends()
        await records.write(lambda connection: connection.execute(schema.outbound.update().values(mailbox=None)))
        assert await records.write(retention.prune, schema.now(), [one.delivery for one in before], "ap")
    [added] = (migrations.FOLDER / "versions").glob("*_search_entries.py")
    await records.write(migrations.downgrade, migrations.revision_of(int(added.name[:4]) - 1))

    with closing(Site(unattended.root)) as site:
        find, expected = finder(site.records), FOUND if pruned else FOUND | UNMAPPED

        assert found_by(find, expected) == expected
        assert [one.invoice_date for one in find()] == [one.invoice_date for one in before]
        assert pruned or find() == before


FILTERS = [
    ({"partner": "abcd"}, lambda one: one.partner == "abcd"),
    ({"direction": "received"}, lambda one: one.direction == "received"),
    ({"direction": "sent"}, lambda one: one.direction == "sent"),
    ({"currency": "cad"}, lambda one: one.currency == "CAD"),
    ({"currency": NONE}, lambda one: one.currency is None),
    ({"min_amount": "3", "max_amount": "$5"}, lambda one: one.total and 3 <= Decimal(one.total) <= 5),
    ({"invoiced_until": "2026-09-12"}, lambda one: one.invoice_date and one.invoice_date <= "2026-09-12"),
    ({"status": "accepted"}, lambda one: one.status == "accepted"),
    ({"status": "duplicate"}, lambda one: one.status == "duplicate"),
    ({"since": "2020-01-01"}, lambda one: True),
    ({"type": "210"}, lambda one: one.type == "210"),
    ({"text": "num"}, lambda one: one.number.startswith("NUM")),
    ({"text": "m-11"}, lambda one: one.number.startswith("NUM-11")),
]
KEYS = {
    "time": lambda one: one.at,
    "number": lambda one: (one.number[:2], int(one.number.partition("-")[2])),
    "partner": lambda one: one.partner and (one.partner, one.at),
    "amount": lambda one: one.total and Decimal(one.total),
    "invoice_date": lambda one: one.invoice_date,
}


async def test_every_way_of_finding_a_page_gives_each_match_once_and_in_order(unattended, monkeypatch):
    traffic, chance = Traffic(unattended), random.Random(1)
    for load in range(3):
        bills = [
            bill(
                f"NUM-{chance.randrange(105, 120)}",
                "S1",
                date=f"202609{chance.randrange(10, 15)}",
                currency=chance.choice(["USD", "CAD"]),
                LHS=chance.randrange(1, 12),
            )
            for _ in range(6)
        ]
        await unattended.deliver(interchange([*bills, bills[0]], control=100 + load))
        await traffic.tender(f"LD-{load + 9}", key=chance.choice(["abcd", "wxyz"]))
        await traffic.status(f"LD-{load}", "P1")
    find = finder(unattended.site.records)
    everything = find()
    assert len(everything) == 27

    for _ in range(60):
        for name, sizes in (("NEAREST", (2, 8, 4000)), ("FEW", (1, 8, 4000)), ("SAMPLE", (0, 8))):
            monkeypatch.setattr(search, name, chance.choice(sizes))
        chosen = chance.sample(FILTERS, chance.randrange(3))
        typed = {name: value for given, _ in chosen for name, value in given.items()}
        matching = [
            one for one in everything if all(test(one) for given, test in chosen if given.items() <= typed.items())
        ]
        sort, order = chance.choice(list(KEYS)), chance.choice(["ascending", "descending"])
        key, backwards = KEYS[sort], order == "descending"
        matching.sort(key=lambda one: one.place, reverse=backwards)
        expected = sorted(filter(key, matching), key=key, reverse=backwards) + [one for one in matching if not key(one)]

        paged = []
        while page := find(after=paged[-1].place if paged else None, limit=4, sort=sort, order=order, **typed):
            paged += page

        assert paged == expected, (typed, sort, order)

    monkeypatch.setattr(search, "NEAREST", 4000)
    statuses = sorted((one for one in everything if one.type == "214"), key=lambda one: one.place, reverse=True)
    assert len(statuses) == 3
    assert find(type="214", sort="amount", limit=2) == statuses[:2]


def test_an_edifact_message_has_the_references_of_its_rff_segments():
    text = "UNH+1'RFF+ON:45-1:7'RFF+AAK'RFF+CN:P2'".translate(str.maketrans("'+:", SEGMENT + ELEMENT + COMPONENT))

    assert references_in("edifact", text) == ["45-1", "P2"]
