"""A user who is limited to one partner: what is counted, and what can be done."""

import re

import pytest
from sqlalchemy import event

from console import operating
from console.web import limited_routes
from console.web.server import console_app
from crossdock.acts.handler import ActHandler
from crossdock.records import acts
from crossdock.records.limited_acts import SHARED
from crossdock.records.reach.rules import TIED_TO_ANOTHER
from edge.gateway import Gateway
from tests.console.web.busy_site import OTHER, served
from tests.harness import Unattended
from tests.sending.documents import invoice


@pytest.fixture
async def console(busy_site, tmp_path, monkeypatch):
    """Acts are carried out at once, with no Temporal."""

    async def carry_out(_, __, act):
        site = console.site.site
        await ActHandler(site, await site.settings(), act, Unattended).run()
        await site.records.write(acts.finish, act.id)

    monkeypatch.setattr(operating, "start_act", carry_out)
    monkeypatch.setattr(operating, "SEND_SECONDS", 0)
    async with served(busy_site, tmp_path / "site") as console:
        console.clerk = console.token("clerk", "tests")
        yield console


def test_every_route_says_whether_it_serves_a_limited_user():
    paths = {route.resource.canonical for route in console_app(Gateway(None, None)).router.routes()}
    unsigned = ("/sign-in", "/healthz", "/readyz", "/static", "/api/openapi.json")
    unsaid = {path for path in paths - limited_routes.SERVED if not path.startswith(limited_routes.REFUSED + unsigned)}

    assert not unsaid, "list a new route in console/web/limited_routes.py"
    assert not limited_routes.SERVED - paths


async def test_lists_and_counts_hold_only_the_users_partners(console, busy_site):
    clerk, everyone = console.clerk, console.api
    theirs = (await everyone.get("/api/documents?partner=abcd&limit=1000"))["items"]
    seen = (await clerk.get("/api/documents?limit=1000"))["items"]

    astray = [one for one in seen if one["partner"] is None]
    assert [one["number"] for one in astray] == ["abcd-ASTRAY"]
    assert [one["id"] for one in seen if one["partner"]] == [one["id"] for one in theirs]
    overview = await clerk.get("/api/overview")
    assert sum(one["received"] for one in overview["traffic"]) == len(seen)
    assert overview["held"] == sum(one["status"] == "review" for one in seen)
    assert [one["partner"] for one in overview["partners"]] == ["abcd"]
    assert await clerk.get("/api/report?partner=abcd") == await everyone.get("/api/report?partner=abcd")
    assert [one["name"] for one in await clerk.get("/api/queues")] == ["audit", "abcd-ledger", "abcd"]
    assert [line["number"] for one in await clerk.get("/api/approvals") for line in one["lines"]] == ["abcd-LARGE"]
    carried = busy_site.named["carried"]
    assert (await clerk.get(f"/api/deliveries/{carried.delivery}"))["delivery"]["documents"] == 1
    assert "abcd-CARRIED" in await clerk.get(f"/api/documents/{carried.id}/original")
    for path in (f"/api/deliveries/{carried.delivery}/original", f"/api/documents/{carried.id}/proof", "/metrics"):
        assert (await clerk.ask("GET", path)).status == 403


async def test_an_act_reaches_no_further_than_the_user(console, busy_site):
    clerk, site, named = console.clerk, console.site, busy_site.named
    before, [others, *_] = await site.documents(partner=OTHER), await site.documents(partner=OTHER, status="review")
    quarantined, written = (
        next(name for name, key in busy_site.ids[kind].items() if key == OTHER) for kind in ("quarantine", "outbound")
    )
    await console.api.post("/api/review/replay", id="taken", ids=[others.id])
    refused = {
        "/api/review/reject": {"ids": [others.id]},
        "/api/review/replay": {"id": "taken", "filter": {}},
        "/api/quarantine/dismiss": {"ids": [quarantined]},
        "/api/send": {"partner": OTHER, "spec": "x12/810", "data": invoice(), "dry_run": True},
        f"/api/outbound/{written}/again": {"force": True},
        f"/api/partners/{OTHER}/counters": {"kind": "group", "next": 5000},
        f"/api/queues/{OTHER}/resume": {},
        "/api/queues/audit/pause": {},
    }

    for path, body in refused.items():
        assert (await clerk.ask("POST", path, json=body)).status in (400, 403, 404), path
    [line] = await clerk.post("/api/review/replace", ids=[named["look_alike"].id], force=True)
    assert (line["done"], line["outcome"]) == (False, SHARED)
    assert len(await clerk.post("/api/review/retry", ids=[named["carried"].delivery])) == 2  # of the file's four sends
    lines = await clerk.post("/api/review/reject", filter={})
    assert [line["id"] for line in lines if not line["done"]] == [named["look_alike"].id]
    assert len(lines) > 3
    assert await site.documents(partner=OTHER) == before


@pytest.mark.parametrize("verb", ["approve", "reject", "replace"])
async def test_another_partners_bill_stays_hidden_after_a_look_alike_is_decided(console, busy_site, verb):
    ours = [busy_site.named[name].id for name in ("look_alike", "first")]
    held = await console.site.documents(cause="suspected_duplicate")
    assert (await console.clerk.get(f"/api/documents/{ours[0]}"))["note"] == TIED_TO_ANOTHER

    lines = await console.api.post(f"/api/review/{verb}", ids=[one.id for one in held], force=True)

    assert [line["done"] for line in lines] == [True, True]
    for path in ("/api/events", "/api/documents.csv", *(f"/api/documents/{name}" for name in ours)):
        assert OTHER not in str(await console.clerk.get(path)).lower(), path


async def test_a_limit_makes_no_query_read_a_whole_table(console, busy_site):
    engine, name = console.records._engines.reader, busy_site.named["look_alike"].id
    paths = ["/", "/review", "/queues", "/report", "/activity", "/deliveries", "/outbound", "/partners/abcd"]
    paths += ["/documents", "/documents?search=abcd-PAID", "/traces?number=abcd-PAID", f"/documents/{name}"]

    async def scans(user):
        session, found = console.session(user), set()

        def explain(_, cursor, statement, parameters, *__):
            for *_, step in cursor.connection.execute(f"EXPLAIN QUERY PLAN {statement}", parameters):
                if scan := re.match(
                    r"(?:SCAN|MATERIALIZE|SEARCH(?=.*AUTOMATIC)) (?:main\.)?([a-z_]+?)(?:_\d+)?\b", step
                ):
                    found.add((path, scan[1]))

        event.listen(engine, "after_cursor_execute", explain)
        for path in paths:
            await session.get(path)
        event.remove(engine, "after_cursor_execute", explain)
        return found

    limited, unlimited = await scans("clerk"), await scans("reviewer")
    assert unlimited, "the plans are no longer understood"
    assert {table for _, table in limited - unlimited} <= {"partner_ids", "anon", "json_each"}
