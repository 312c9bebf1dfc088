"""An outbound document's history only grows, and its verdict is true."""

from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import text

from crossdock.errors import CrossdockError
from crossdock.monitoring import metrics
from crossdock.records import latest, migrations, outbound, timeline
from crossdock.records.schema import now
from crossdock.sending import reconciling
from crossdock.simulation.documents import interchange
from crossdock.site import Site
from tests.harness import json_lines
from tests.sending.documents import invoice, send, verdict, written
from tests.sending.test_sent_numbers import again, pushing  # noqa: F401 (a fixture)


async def verdicts(site, *, after=timedelta(0)):
    await site.site.records.write(reconciling.mark_overdue, now() + after)
    return [one.verdict for one in await written(site)]


async def story(site, which=0):
    entries = await site.site.records.read(timeline.of_outbound, (await written(site))[which])
    return [entry.text.split(" ", 3)[3] for entry in entries if entry.text.startswith("810 number")]


async def collect(site, name):
    await site.site.records.write(outbound.mark_collected, name)


@pytest.mark.both_stores
async def test_nothing_is_erased_by_a_second_997_or_by_sending_again(unattended):
    name = (await send(unattended, invoice())).written.id
    await collect(unattended, name)
    assert await verdicts(unattended, after=timedelta(days=2)) == ["overdue"]
    [rejection] = await unattended.deliver(verdict(1, "R"))
    await again(unattended, name)
    await collect(unattended, name)
    await collect(unattended, name)
    assert await verdicts(unattended) == ["awaited"]
    await unattended.deliver(verdict(1, "A", control=2))
    await again(unattended, name)
    await unattended.deliver(verdict(1, "R", control=3))
    await unattended.act("replay", rejection)

    assert await verdicts(unattended) == ["accepted"]
    assert sorted(await story(unattended)) == sorted(
        [
            *("put in the mailbox for abcd", "collected", "is overdue for its acknowledgement"),
            *("is rejected: no reason is given", "put in the mailbox of abcd", "collected", "is accepted"),
            *("put in the mailbox of abcd", "is named in a duplicate acknowledgement, as rejected"),
        ]
    )
    [shown] = json_lines(await unattended.command("show", name, "--json"))
    assert rejection.id in [entry["link"] for entry in shown["timeline"]]


async def test_one_that_is_never_collected_is_not_awaited_or_overdue(unattended):
    await send(unattended, invoice())

    assert await verdicts(unattended, after=timedelta(days=9)) == ["undelivered"]
    assert [alert.kind for alert in await unattended.alerts(timedelta(days=5))] == ["not collected"]


@pytest.mark.both_stores
async def test_the_time_for_an_acknowledgement_runs_from_delivery(pushing):  # noqa: F811
    name = (await send(pushing, invoice())).written.id
    await pushing.attempt_sends(lambda *_: "HTTP 404")
    assert await verdicts(pushing, after=timedelta(days=9)) == ["undelivered"]

    await pushing.operate("retry", name)
    before = now()
    await pushing.attempt_sends()

    [one] = await written(pushing)
    assert (one.verdict, one.verdict_due_at > before + timedelta(hours=24)) == ("awaited", True)
    assert await verdicts(pushing, after=timedelta(hours=25)) == ["overdue"]


@pytest.mark.parametrize(
    "rows", [["AK9*E*1*1*1"], ["AK2*810*0001", "AK3*BIG*2**8", "AK4*1**8*X", "AK5*E*5", "AK9*A*1*1*1"]]
)
async def test_accepted_with_errors_is_told_apart_and_keeps_its_number(unattended, rows):
    name = (await send(unattended, invoice())).written.id
    await unattended.deliver(interchange([["AK1*IN*1", *rows]], kind="997"))
    records = unattended.site.records

    assert [one.id for one in await records.read(latest.outbound, only="accepted_with_errors", limit=9)] == [name]
    assert await records.read(latest.outbound, only="accepted", limit=9) == []
    assert [(alert.kind, alert.subject) for alert in await unattended.alerts()] == [("accepted with errors", name)]
    counted = await records.read(metrics.exposition, unattended.site, now())
    assert b'crossdock_outbound_verdicts{verdict="accepted_with_errors"} 1.0' in counted
    with pytest.raises(CrossdockError, match="has gone to abcd before"):
        await send(unattended, invoice(price="1.00"))


@pytest.mark.both_stores
async def test_an_earlier_formats_verdicts_become_true_and_begin_the_history(unattended):
    names = [(await send(unattended, invoice(f"INV-{number}"))).written.id for number in range(4)]
    for name in names[1:]:
        await collect(unattended, name)
    await unattended.deliver(verdict(3, "E"))
    await unattended.deliver(verdict(4, "R", control=2))
    before = [await story(unattended, which) for which in range(4)]
    records = unattended.site.records
    await records.write(migrations.downgrade, "0006")
    old = await records.read(lambda it: it.scalars(text("SELECT verdict FROM outbound ORDER BY serial")).all())
    assert old == ["awaited", "awaited", "accepted", "rejected"]

    with closing(Site(unattended.root)):
        assert await verdicts(unattended) == ["undelivered", "awaited", "accepted_with_errors", "rejected"]
    assert [await story(unattended, which) for which in range(4)] == before
    await collect(unattended, names[0])
    assert (await verdicts(unattended, after=timedelta(hours=23)))[0] == "awaited"
    assert (await verdicts(unattended, after=timedelta(hours=25)))[0] == "overdue"
