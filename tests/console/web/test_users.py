import asyncio
import re
from functools import partial

import pytest
from lxml import html
from playwright.async_api import expect

from console.web.pages import users
from crossdock.errors import CrossdockError
from crossdock.records import accounts, migrations, provider_users
from crossdock.records.schema import now, passes
from tests.console.web.visiting import MARKUP, PASSWORD, Client, invoices, password_hash
from tests.harness import partner


async def submit(client, path, **form):
    return await client.ask(
        "POST",
        path,
        {"Referer": re.sub(r"/(tokens|zone|password|disable|remove|vouch)$", "", path)},
        data={"csrf": await client.csrf(), **form},
    )


def shown_once(reply):
    return re.search(r'class="secret">(.*?)<', reply.words)[1]


def kept(reply):
    return {name: value for form in html.fromstring(reply.words).forms for name, value in form.form_values()}


@pytest.fixture
def admin(console):
    console.records.write_now(accounts.add, "chief", "admin", password_hash(), "test")
    return console.session("chief")


@pytest.mark.both_stores
async def test_an_admin_takes_a_user_from_added_to_removed(console, admin):
    added = await submit(admin, "/users", name=" Clerk ", role="operator", partners="abcd", time_zone="paris")
    session = (await console.sign_in("clerk", shown_once(added))).cookies["crossdock_session"].value
    token = shown_once(await submit(admin, "/users/clerk/tokens", label="Power BI", role=""))

    async def seen():
        both = ((session, False), (token, True))
        found = [await console.records.read(accounts.visitor, secret, is_token=kind) for secret, kind in both]
        return [one and (one.role, one.partners, one.time_zone) for one in found]

    assert await seen() == [("operator", {"abcd"}, "Europe/Paris")] * 2
    await submit(admin, "/users/clerk", role="viewer", reach="all", partners="abcd", seen="operator for abcd")
    assert await seen() == [("viewer", None, None)] * 2
    await submit(admin, "/users/clerk/disable")
    assert await seen() == [None, None]
    assert (await console.sign_in("clerk", shown_once(added))).status == 403
    await submit(admin, "/users/clerk/enable")
    assert await seen() == [None, ("viewer", None, None)]
    password = shown_once(await submit(admin, "/users/clerk/password"))
    assert [(await console.sign_in("clerk", one)).status for one in (shown_once(added), password)] == [401, 303]
    await submit(admin, "/users/clerk/tokens/revoke", label="power-bi")
    assert await seen() == [None, None]
    await submit(admin, "/users/clerk/remove")
    assert (await admin.ask("GET", "/users/clerk")).status == 404
    activity = await admin.get("/activity")
    for act in ("added, as operator for abcd", "now viewer, and was", "disabled", "enabled", "revoked", "removed"):
        assert f"clerk is {act}" in activity


async def test_only_an_admin_sees_or_changes_users(console, admin):
    before, analyst = await console.records.read(accounts.listed), console.session("analyst")
    form = {"csrf": await analyst.csrf(), "name": "new", "role": "admin", "reach": "all", "label": "tests"}

    for route in users.ROUTES:
        for name in ("analyst", "nobody"):
            assert (await analyst.ask(route.method, route.path.format(name=name), data=form)).status == 403

    assert [one.access for one in await console.records.read(accounts.listed)] == [one.access for one in before]
    assert (await console.token("chief", "all").ask("GET", "/users")).status == 303


async def test_a_mistake_shows_the_form_again_as_it_was_typed(console, admin):
    sound = {"name": "clerk", "role": "operator", "reach": "some", "partners": "abcd", "time_zone": "Asia/Tokyo"}
    for wrong, complaint in (
        ({"name": "analyst"}, "is taken"),
        ({"name": MARKUP}, "small letters"),
        ({"role": "admin"}, "cannot be limited"),
        ({"partners": []}, "at least one partner"),
        ({"partners": "gone"}, "no partner"),
        ({"time_zone": "../Chicago"}, "no time zone"),
    ):
        reply, typed = await submit(admin, "/users", **sound | wrong), sound | wrong
        assert (reply.status, complaint in reply.words, MARKUP in reply.words) == (400, True, False)
        assert {name: kept(reply)[name] for name in ("name", "role", "time_zone")}.items() <= typed.items()
    assert await console.records.read(accounts.get, "clerk") is None

    for path, form, words in (
        ("/users/analyst/tokens", {"label": "tests", "days": "7"}, "already"),
        ("/account/tokens", {"label": "erp", "days": "0"}, "from 1 to"),
        ("/account/zone", {"time_zone": "Mars"}, "no time zone"),
        ("/account/password", {"current": "wrong", "password": PASSWORD}, "present password is wrong"),
    ):
        reply = await submit(admin, path, **form)
        assert (reply.status, words in reply.words) == (400, True)
        assert all(kept(reply).get(name, "") == ("" if "password" in path else form[name]) for name in form)
    await submit(admin, "/account/zone", time_zone="Asia/Tokyo")
    assert (await console.records.read(accounts.get, "chief")).time_zone == "Asia/Tokyo"


async def test_a_page_from_before_another_change_does_not_undo_it(console, admin):
    await console.records.write(accounts.set_access, "analyst", "test", role="viewer")

    reply = await submit(admin, "/users/analyst", role="operator", reach="all", time_zone="UTC", seen="operator")

    assert (reply.status, (await console.records.read(accounts.get, "analyst")).role) == (409, "viewer")


@pytest.mark.both_stores
async def test_the_last_admin_with_a_password_stays(console, admin):
    records = console.records
    await records.write(provider_users.admit, "https://id.example", "1", "remote", "admin", ())
    for path in ("/users/chief", "/users/chief/disable", "/users/chief/remove"):
        reply = await submit(admin, path, role="operator", reach="all", seen="admin")
        assert (reply.status, "last admin with a password" in reply.words) == (400, True)

    assert "disable the user instead" in (await submit(admin, "/users/remote/remove")).words

    await records.write(accounts.set_access, "analyst", "test", role="admin")
    disabling = (partial(accounts.disable, name=name, actor="test") for name in ("chief", "analyst"))
    each_other = (records.write(accounts.keeping_an_admin, change) for change in disabling)
    outcomes = await asyncio.gather(*each_other, return_exceptions=True)

    assert sum(isinstance(one, CrossdockError) for one in outcomes) == 1


async def test_the_commands_keep_the_same_rules(console, site, admin):
    await site.command("users", "partners", "analyst", "abcd")
    assert "operator for abcd" in await admin.get("/users/analyst")
    assert b"cannot be limited" in (await site.command("users", "role", "analyst", "admin")).stderr

    site.reconfigure(partners={"freight": partner(renamed_from="abcd")})
    assert "operator for freight" in await admin.get("/users/analyst")


async def test_a_command_removes_the_last_admin_and_the_site_says_how_to_get_one(console, site, admin):
    assert "no admin" not in await console.session("analyst").get("/account")

    done = await site.command("users", "remove", "chief")

    assert (done.returncode, b"crossdock users role NAME admin" in done.stderr) == (0, True)
    for path in ("/account", "/users", "/configuration"):
        assert "crossdock users role NAME admin" in (await console.session("analyst").ask("GET", path)).words


@pytest.mark.both_stores
async def test_an_admin_is_not_a_second_person_by_what_the_admin_issues(console, site, admin):
    site.reconfigure(approvals={"above": {"USD": "1"}})
    [bill] = await site.deliver(invoices("INV-1"))
    console.records.write_now(accounts.add, "deputy", "admin", password_hash(), "test")

    async def approve(client):
        headers = {"X-CSRF-Token": await client.csrf()} if "Cookie" in client.headers else {}
        reply = await client.ask("POST", "/api/review/approve", headers, json={"ids": [bill.id]})
        return (await reply.json())[0]["outcome"]

    async def takes_over(name, password):
        await submit(console.session(name), "/account/password", current=password, password=PASSWORD + "!")
        return console.session(name)

    async def vouch(client, name):
        seen = (await console.records.read(accounts.get, name)).password_chosen_at or now()
        return (await submit(client, f"/users/{name}/vouch", seen=seen.isoformat())).status

    assert "waits for a second person" in await approve(admin)
    given = shown_once(await submit(admin, "/users/analyst/tokens", label="given"))
    puppet = await takes_over(
        "puppet", shown_once(await submit(admin, "/users", name="puppet", role="admin", reach="all"))
    )
    issued = shown_once(await submit(puppet, "/users/analyst/password"))
    assert await vouch(console.session("deputy"), "analyst") == 400
    analyst = await takes_over("analyst", issued)
    early = shown_once(await submit(analyst, "/account/tokens", label="early"))
    for client in (puppet, analyst):
        assert "does not count" in await approve(client)
        assert ">Confirm<" not in await client.get("/review")
    assert "crossdock users vouch analyst" in await analyst.get("/account")
    assert [await vouch(client, "analyst") for client in (admin, puppet)] == [400, 400]

    deputy = console.session("deputy")
    [seen] = html.fromstring(await deputy.get("/users/analyst")).xpath("//button[@name='seen']/@value")
    assert (await submit(deputy, "/users/analyst/vouch", seen=now().isoformat())).status == 400
    assert (await submit(deputy, "/users/analyst/vouch", seen=seen)).status == 303
    for token in (given, early):
        assert "does not count" in await approve(Client(console, {"Authorization": f"Bearer {token}"}))
    assert "chief asked for it" in await approve(analyst)
    assert (await console.api.ask("PUT", "/api/specs/x12/210", json={"text": "extends: x12/210"})).status == 403


def test_an_earlier_format_gives_nobody_more_than_they_had(unattended):
    def go_back(connection):
        for name, role, partners in (("chief", "admin", ()), ("clerk", "operator", ["abcd"]), ("left", "viewer", ())):
            accounts.add(connection, name, role, "hash", "test", partners=partners)
            accounts.add_token(connection, name, "erp", None, None, "test")
        accounts.disable(connection, "left", "test")
        migrations.downgrade(connection, "0012")
        holders = connection.scalars(passes.select().with_only_columns(passes.c.holder)).all()
        return connection.exec_driver_sql("SELECT name, role FROM users").all(), holders

    assert unattended.site.records.write_now(go_back) == ([("chief", "operator")], ["chief"])


async def test_a_reload_after_a_password_is_shown_changes_nothing_and_says_what_to_do(console, admin, page):
    name, _, secret = admin.headers["Cookie"].partition("=")
    await page.context.add_cookies([{"name": name, "value": secret, "url": console.url}])
    await page.goto("/users")
    await page.locator("[name=name]").fill("clerk")
    await page.get_by_role("button", name="Add, and show a password").click()
    password = await page.locator(".secret").inner_text()
    await page.wait_for_url("**/users/clerk?shown=password")

    await page.reload()

    await expect(page.get_by_role("status")).to_contain_text("If you did not copy it, choose “Reset the password”")
    assert "open the user and reset it" in (await submit(admin, "/users", name="clerk", reach="all")).words
    assert (await console.sign_in("clerk", password)).status == 303
