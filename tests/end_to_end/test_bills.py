"""Look-alikes on real workers, and `replace` by each way in."""

import asyncio
import csv
from collections import Counter

import pytest

from crossdock.simulation.documents import interchange
from tests.bills.billing import bill, partners
from tests.end_to_end.test_processes import process
from tests.harness import eventually

PAIRS = 12


@pytest.mark.both_stores
@pytest.mark.parametrize("other", ["abcd", "fctr"])
async def test_of_two_look_alikes_that_arrive_at_once_one_is_released(start_site, tmp_path, other):
    """One comes by webhook and the other by `submit`, and a second worker runs in a process of its own."""
    site, files = await start_site(partners=partners()), []
    for load in range(PAIRS):
        files.append(tmp_path / f"{load}.edi")
        again = bill(f"X{load}", f"L{load}", BM=f"B{load}")
        files[-1].write_bytes(interchange([again], sender=f"02/{other.upper()}", control=100 + load))

    async def post(load):
        await eventually(lambda: site.deliveries())
        await site.post(interchange([bill(f"{load + 1}", f"L{load}", BM=f"B{load}")], control=load + 1))

    async def is_over():
        found = await site.deliveries()
        return len(found) == 2 * PAIRS and all(delivery.finished for delivery in found)

    async with process("worker", site.root):
        await eventually(lambda: "worker up" in (site.root / "worker.log").read_text())
        await asyncio.gather(site.command("submit", *files, "--partner", other), *map(post, range(PAIRS)))
        await eventually(is_over)

    assert Counter(one["data"]["shipmentId"] for one in site.audit.documents()) == {f"L{n}": 1 for n in range(PAIRS)}
    assert len(await site.documents(cause="suspected_duplicate")) == PAIRS


async def test_history_is_taken_as_it_was_paid_and_is_a_rival(site, tmp_path):
    (tmp_path / "old.edi").write_bytes(
        interchange([bill(), bill("1001A"), bill("2", "L2"), bill("2", "L2", "CO", LHS=9)])
    )
    await site.command("submit", tmp_path / "old.edi", "--partner", "abcd", "--record-only")
    await site.finished((await site.deliveries())[0].id)

    [again] = await site.deliver(interchange([bill("3", "L2", LHS=9)], control=2))

    assert [one.status for one in await site.documents()] == ["accepted"] * 4 + ["review"]
    assert (again.cause, site.audit.calls) == ("suspected_duplicate", [])


async def test_replace_by_command_and_by_signal(site):
    _, second, _, fourth = await site.deliver(
        interchange([bill(), bill(LHS=1100), bill("2", "L2"), bill("3", "L2", LHS=700)])
    )

    shown = await site.command("show", second.id)
    assert f"`crossdock replace {second.id} --force` changes what is owed by 100.00".encode() in shown.stdout
    assert f"`crossdock reject {second.id}` leaves".encode() in shown.stdout
    assert (await site.command("replace", second.id)).returncode == 1
    assert (await site.command("replace", second.id, "--force")).returncode == 0
    review = site.temporal.get_workflow_handle(f"review/{fourth.delivery}")
    await review.signal("replace", {"documents": [fourth.id], "force": True})
    await site.becomes(fourth.id, dispatch="dispatched")

    assert [one["net_change"] for one in site.audit.documents()] == ["1000.00", "1000.00", "100.00", "-300.00"]
    lines = csv.DictReader((await site.command("report", "--csv")).stdout.decode().splitlines())
    assert [(line["status"], line["amount"], line["owed"]) for line in lines] == [
        ("accepted", "2000.00", "2000.00"),
        ("approved", "-200.00", "-200.00"),
    ]
