"""An act outlasts its caller and its worker, is done once, and has one outcome for each document whoever races it."""

import asyncio
import re
from collections import Counter
from contextlib import closing
from datetime import timedelta
from unittest.mock import patch

import pytest

from console import operating
from console.web.server import serving
from crossdock.acts import handler, on_documents
from crossdock.acts.opening import open_act
from crossdock.acts.requests import ActRequest
from crossdock.errors import CrossdockError
from crossdock.records.schema import now
from crossdock.site import Site
from tests.console.web.visiting import Console, invoices
from tests.harness import eventually, json_lines, partner
from workers.client import connect
from workers.sweeper import Sweeper
from workers.worker import working

REVIEWED = {"abcd": partner(routes=[{"document": "210", "on_approve": "audit"}])}


@pytest.fixture
async def site(start_site):
    return await start_site(partners=REVIEWED)


def failing_from(batch, error):
    decide, calls = on_documents.decide, []

    def failing(*arguments, **named):
        calls.append(1)
        if len(calls) >= batch:
            raise error
        return decide(*arguments, **named)

    return patch.object(on_documents, "decide", failing)


async def test_an_act_that_is_interrupted_says_how_far_it_has_come_and_goes_on(site, monkeypatch):
    monkeypatch.setattr(handler, "BATCH", 2)
    monkeypatch.setattr(operating, "WORKER_SECONDS", 0.3)
    held = await site.deliver(invoices(*"ABCDE"))

    with failing_from(2, OSError("the disk is full")), pytest.raises(CrossdockError, match="2 of its 5 lines"):
        await site.operate("approve", *(one.id for one in held), id="monday")

    await site.temporal.get_workflow_handle("act/monday").result()
    [result] = json_lines(await site.command("show", "monday", "--json"))
    assert (result["finished"], [line["done"] for line in result["lines"]]) == (True, [True] * 5)
    await eventually(lambda: len(site.audit.documents()) == 5)


async def test_an_act_that_meets_an_error_keeps_what_it_has_done_and_says_why_it_did_no_more(site, monkeypatch):
    monkeypatch.setattr(handler, "BATCH", 1)
    first, second = await site.deliver(invoices("A", "B"))

    with failing_from(2, CrossdockError("a spec is broken")):
        lines = await site.operate("approve", first.id, second.id)

    assert [line.done for line in lines] == [True, False]
    assert lines[1].outcome == "the act stopped at an error: a spec is broken"
    await site.becomes(first.id, dispatch="dispatched")


async def test_an_act_whose_caller_died_before_starting_it_is_started_by_the_sweeper(site):
    [held] = await site.deliver(invoices("A"))
    await site.site.records.write(open_act, ActRequest(verb="approve", actor="ap", ids=[held.id]))

    await Sweeper(site.site, site.temporal, site.http).sweep(now() + timedelta(minutes=1))

    await site.becomes(held.id, dispatch="dispatched")


async def test_a_double_click_is_one_act_with_one_result(site):
    [sent] = await site.deliver(invoices("A"))
    await site.operate("approve", sent.id)
    await site.becomes(sent.id, dispatch="dispatched")
    async with serving(site.gateway):
        analyst = Console(site).session("analyst")
        page = (await analyst.get(f"/documents/{sent.id}")).partition("Overrides")[2]
        form = dict(re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', page))
        form |= {"act": "replay", "redispatch": "on", "note": "it was lost there"}

        replies = await asyncio.gather(*(analyst.ask("POST", "/act", data=form) for _ in range(3)))

        [address] = {reply.headers["Location"] for reply in replies}
        assert "<strong>Done.</strong>" in await analyst.get(address)
        assert (await analyst.get("/activity")).count("override: redispatch") == 1
    await site.becomes(sent.id, dispatch="dispatched")
    assert len(site.audit.calls) == 2


async def test_a_signal_with_an_id_is_done_once(site):
    first, second = await site.deliver(invoices("A", "B"))
    review = site.temporal.get_workflow_handle(f"review/{first.delivery}")
    await site.operate("approve", first.id)

    for _ in range(2):
        await review.signal("replay", {"documents": [first.id], "redispatch": True, "id": "once"})
    await review.signal("reject", {"documents": [second.id]})

    await review.result()
    await site.becomes(first.id, dispatch="dispatched")
    assert len(site.audit.calls) == 2


@pytest.mark.both_stores
async def test_operators_who_race_on_two_workers_get_one_outcome_for_each_document(site, monkeypatch):
    monkeypatch.setattr(handler, "BATCH", 3)
    held = [one for n in (1, 2, 3) for one in await site.deliver(invoices(*(f"{n}-{k}" for k in range(12)), control=n))]
    ids, seen = [one.id for one in held], {one.id: 0 for one in held}
    with closing(Site(site.root)) as other:
        async with working(other, await connect(other.loaded.config)):
            asked = [("approve", ids), ("reject", ids[18:]), ("approve", ids[9:]), ("reject", ids[::2])]
            results = await asyncio.gather(
                *(site.operate(verb, *some, seen=seen, actor=f"operator {n}") for n, (verb, some) in enumerate(asked))
            )
            approved = {one.id for one in await site.documents(status="approved")}
            await eventually(lambda: len(site.audit.documents()) >= len(approved))

    lines = [line for result in results for line in result]
    assert Counter(line.id for line in lines if line.done) == Counter(ids)
    assert all("got there first" in line.outcome for line in lines if not line.done)
    assert {line.id for line in lines if line.done and line.act == "approve"} == approved
    assert sorted(document["id"] for document in site.audit.documents()) == sorted(approved)
