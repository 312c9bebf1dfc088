import asyncio
import re
from datetime import timedelta

import pytest

from console.web import api, guard
from console.web.server import console_app
from crossdock.credentials import passwords
from crossdock.records import accounts
from crossdock.records.schema import now, passes
from tests.console.web.visiting import PASSWORD, invoices


def every_route(site, name):
    routes = [(route.method, route.resource.canonical) for route in console_app(site.gateway).router.routes()]
    return [(method, re.sub(r"\{\w+\}", name, path)) for method, path in routes if not path.startswith("/static")]


async def test_nothing_is_given_without_sign_in_or_on_the_partner_port(console, site):
    [document] = await site.deliver(invoices("SECRET-1"))
    routes = every_route(site, document.id)
    assert len(routes) > len(api.OPERATIONS)

    for method, path in routes:
        reply = await console.stranger.ask(method, path, {"Authorization": "Bearer wrong", "Accept": "text/html"})
        assert "SECRET-1" not in reply.words
        if path not in guard.OPEN_PATHS:
            assert reply.status == (401 if path.startswith(("/api/", "/metrics")) else 303), path
    assert (await console.stranger.ask("GET", "/api/documents.csv", {"Accept": "text/html"})).status == 303
    for method, path in [*routes, ("GET", "/static/console.css")]:
        async with site.http.request(method, site.url + path, headers=console.api.headers) as reply:
            assert reply.status == (200 if path in ("/healthz", "/readyz") else 404), path


async def test_a_viewer_can_look_and_cannot_act(console, site):
    [held] = await site.deliver(invoices("A", test=True))
    acts = {
        "POST /api/review/approve": {"ids": [held.id]},
        "POST /api/outbound/x/again": {},
        **{f"POST /api/queues/audit/{act}": {} for act in ("pause", "resume", "retry")},
        "POST /api/send": {"partner": "abcd", "spec": "x12/204", "data": {}},
        "POST /api/quarantine/reprocess": {"ids": ["x"]},
        "POST /api/quarantine/dismiss": {"ids": ["x"]},
        "POST /api/partners/abcd/counters": {"kind": "group", "next": 50},
        "PUT /api/specs/x12/210": {"text": "extends: x12/210"},
    }
    assert len(acts) == sum(one.method != "GET" and one.path != "/api/try" for one in api.OPERATIONS)

    for viewer in (console.token("auditor", "own", "operator"), console.token("analyst", "narrowed", "viewer")):
        assert (await viewer.get(f"/api/documents/{held.id}"))["number"] == "A"
        assert (await viewer.ask("GET", f"/api/deliveries/{held.delivery}/original")).status == 403
        for call, body in acts.items():
            assert (await viewer.ask(*call.split(), json=body)).status == 403, call
    auditor = console.session("auditor")
    form = {"csrf": await auditor.csrf(), "act": "approve", "id": held.id}
    assert (await auditor.ask("POST", "/act", data=form)).status == 403
    assert "Approve" not in await auditor.get(f"/documents/{held.id}") + await auditor.get("/review")
    assert (await site.document(held.id)).status == "review"


async def test_a_session_acts_only_from_our_own_forms(console, site):
    [held] = await site.deliver(invoices("A", test=True))
    analyst, form = console.session("analyst"), {"act": "reject", "id": held.id}
    ours = form | {"csrf": await analyst.csrf()}

    assert (await analyst.ask("POST", "/act", data=form)).status == 403
    assert (
        await analyst.ask("POST", "/act", data=form | {"csrf": await console.session("analyst").csrf()})
    ).status == 403
    assert (await analyst.ask("POST", "/act", {"Sec-Fetch-Site": "same-site"}, data=ours)).status == 403
    assert (await analyst.ask("POST", "/api/review/reject", json={"ids": [held.id]})).status == 403
    assert (await site.document(held.id)).status == "review"
    assert "1 done, 0 not done" in await analyst.get((await analyst.ask("POST", "/act", data=ours)).headers["Location"])


@pytest.mark.both_stores
async def test_guesses_are_limited_even_when_made_side_by_side(console):
    replies = await asyncio.gather(*(console.sign_in("analyst", f"guess {number}") for number in range(8)))

    assert sorted(reply.status for reply in replies) == [401] * 5 + [429] * 3
    assert (await console.sign_in("analyst")).status == 429
    assert (await console.sign_in("auditor")).status == 303
    await console.records.write(accounts.set_password, "analyst", passwords.hashed(PASSWORD), "test")
    assert (await console.sign_in("ANALYST ")).status == 303


async def test_sign_in_leads_only_to_our_own_pages(console):
    for asked, given in (("/review?a=1", "/review?a=1"), ("//elsewhere.example", "/"), ("/\\elsewhere.example", "/")):
        reply = await console.sign_in("analyst", next=asked)
        assert reply.headers["Location"] == given
    assert "HttpOnly" in reply.headers["Set-Cookie"]
    assert "default-src 'none'" in reply.headers["Content-Security-Policy"]


@pytest.mark.both_stores
async def test_sessions_and_tokens_end(console):
    signed_out, expired, changing, other = (
        console.session(name) for name in ("analyst", "analyst", "auditor", "auditor")
    )

    await signed_out.ask("POST", "/sign-out", data={"csrf": await signed_out.csrf()})
    assert (await signed_out.ask("GET", "/api/documents")).status == 401
    form = {"csrf": await changing.csrf(), "current": PASSWORD, "password": "another long password"}
    assert (await changing.ask("POST", "/account/password", data=form)).status == 303
    assert (await other.ask("GET", "/api/documents")).status == 401
    await console.records.write(accounts.revoke_token, "analyst", "tests", "test")
    assert (await console.api.ask("GET", "/api/documents")).status == 401
    assert (await expired.ask("GET", "/api/documents")).status == 200
    age = passes.update().values(expires_at=now() - timedelta(seconds=1))
    await console.records.write(lambda connection: connection.execute(age))
    assert (await expired.ask("GET", "/api/documents")).status == 401


def test_the_first_password_is_given_once(unattended):
    records = unattended.site.records
    password = passwords.first_operator(records)

    assert passwords.is_right(password, records.read_now(accounts.password_hash_of, "admin"))
    assert passwords.first_operator(records) is None


async def test_users_and_tokens_are_made_at_the_command_line(console, site):
    added = await site.command("users", "add", "bo", "--role", "operator")
    assert (await console.sign_in("bo", added.stdout.split()[-1].decode())).status == 303
    token = (await site.command("tokens", "add", "erp", "--user", "bo")).stdout.decode().strip()
    headers = {"Authorization": f"Bearer {token}"}
    assert (await console.stranger.ask("GET", "/api/documents", headers)).status == 200

    await site.command("users", "remove", "bo")
    assert (await console.stranger.ask("GET", "/api/documents", headers)).status == 401


async def test_a_browser_on_another_machine_cannot_sign_in_over_plain_http(console):
    async def sign_in(origin):
        form = {"name": "analyst", "password": PASSWORD}
        reply = await console.stranger.ask("POST", "/sign-in", {"Origin": origin}, data=form)
        return reply.status, "Set-Cookie" in reply.headers

    for origin in (
        "http://edi.example:4081",
        "http://192.0.2.1",
        "http://[2001:db8::1]:4081",
        "http://localhost.example",
    ):
        assert await sign_in(origin) == (403, False), origin
    for origin in ("https://edi.example", "http://localhost:4081", "http://[::1]"):
        assert await sign_in(origin) == (303, True), origin
