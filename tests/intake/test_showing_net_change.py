"""A bill that changes what is owed by other than its total reaches no destination as a new bill."""

import pytest

from crossdock.simulation.documents import interchange
from tests.bills.billing import bill
from tests.harness import ROUTE_210, Unattended, partner
from tests.intake.test_shaping import put, sent
from tests.manual import ROOT

EXAMPLE = ROOT / "examples/freight-desk"
TMS = {"type": "folder", "path": "tms", "transform": "transforms/tms.jsonata", "format": "csv"}
CORRECTION, CANCELLATION = bill(says="CO", LHS=900), bill(says="CA")


@pytest.fixture
def desk(tmp_path):
    made = []

    def make(transform=None, adjustments="dispatch"):
        put(tmp_path, "transforms/tms.jsonata", transform or "$")
        put(tmp_path, "lookups/carriers.csv", "partner,vendor\nabcd,V1\n")
        put(tmp_path, "lookups/accounts.csv", "code,account\nLHS,5010\nFUE,5020\nADJUSTMENT,5090\n")
        tms = TMS if transform else {"type": "folder", "path": "tms", "content": "original"}
        routes = [ROUTE_210 | {"action": "tms", "adjustments": adjustments}]
        made.append(Unattended(tmp_path, destinations={"tms": tms}, partners={"abcd": partner(routes=routes)}))
        return made[0]

    yield make
    made[0].site.close()


async def receive(site, *bills):
    return [(await site.deliver(interchange([one], control=control)))[0] for control, one in enumerate(bills, 1)]


@pytest.mark.parametrize(
    ("cell", "is_held"),
    [
        ("data.total", True),
        ("$now()", True),
        ('effect = "cancels" ? -data.total : data.total', True),
        ("net_change", False),
        ("effect", False),
        ("$string($)", False),
    ],
)
async def test_a_correction_is_held_unless_the_transform_shows_it(desk, cell, is_held):
    first, second = await receive(desk(f'{{"Cell": {cell}}}'), bill(), CORRECTION)

    assert (first.cause, second.cause) == (None, "transform_failed" if is_held else None)
    assert not is_held or "its total is 900.00, but it changes what is owed by -100.00" in second.note


async def test_force_does_not_send_a_cancellation_as_a_new_bill(desk):
    site = desk('{"Amount": data.total}', "review")
    _, cancellation = await receive(site, bill(), CANCELLATION)

    line = await site.act("approve", cancellation, force=True)

    assert (line.done, "have it post `net_change`" in line.outcome) == (False, True)
    assert list((await sent(site)).values()) == ["Amount\r\n1000.00\r\n"]


async def test_the_example_posts_what_each_bill_changes(desk):
    site = desk((EXAMPLE / "transforms/payable.jsonata").read_text())
    posted = []
    for control, one in enumerate([bill(LHS=1000), CORRECTION, bill(says="CA", LHS=900)], 1):
        await site.deliver(interchange([one], control=control))
        posted += [row.split(",")[4:6] for body in (await sent(site)).values() for row in body.splitlines()[1:]]

    assert posted == [["5010", "1000.00"], ["5090", "-100.00"], ["5090", "-900.00"]]


async def test_an_original_goes_only_if_it_says_that_it_corrects(desk):
    site = desk()
    _, correction, again = await receive(site, bill(), CORRECTION, bill(LHS=800))

    line = await site.act("replace", again, force=True)

    assert (correction.status, line.done, "tms gets only the original" in line.outcome) == ("accepted", False, True)
