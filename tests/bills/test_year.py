"""A year of generated traffic, through intake and through `audit`."""

import os
from collections import Counter

import pytest

from crossdock.simulation import year
from tests.bills.billing import OURS
from tests.command import crossdock
from tests.harness import json_lines, partner

SEEDS = range(int(os.environ.get("CROSSDOCK_SEEDS", "1")))
SHIPMENTS = 2500


@pytest.mark.parametrize("seed", SEEDS)
async def test_every_double_is_stopped_and_hardly_an_honest_bill(unattended, seed):
    routes = [{"document": "*", "action": "audit"}]
    carriers = {sender.lower(): partner(f"02/{sender}", routes=routes) for sender in year.SENDERS}
    unattended.reconfigure(organization=OURS, partners=carriers | {"abcd": partner(carries=list(carriers))})
    bills, data = zip(*year.files(year.year(seed, SHIPMENTS)), strict=True)
    made = [bill for some in bills for bill in some]

    found = [
        one for start in range(0, len(data), 25) for one in await unattended.deliver(b"".join(data[start : start + 25]))
    ]

    pairs = list(zip(made, found, strict=True))
    assert len({bill.made_as for bill in made if bill.is_double}) == 15
    assert not Counter(bill.made_as for bill, document in pairs if bill.is_double and document.status == "accepted")
    honest = [(bill.made_as, document.note) for bill, document in pairs if not bill.is_double]
    assert len([one for one in honest if one[1]]) <= 0.005 * len(honest), [one for one in honest if one[1]][:20]


def test_audit_lists_the_same_doubles(tmp_path):
    bills = year.year(100, SHIPMENTS)
    for position, (_, data) in enumerate(year.files(bills)):
        (tmp_path / f"{position:04}.edi").write_bytes(data)

    done = crossdock("audit", tmp_path, "--json")

    listed = Counter((line["partner"], line["number"]) for line in json_lines(done))
    assert (done.returncode, listed) == (1, Counter((bill.sender, bill.number) for bill in bills if bill.is_double))
