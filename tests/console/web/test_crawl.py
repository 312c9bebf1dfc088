"""The whole console, as each kind of user, on a site that has every kind of record."""

import pytest

from console import operating
from console.web.pages import acts as act_pages
from tests.console.web.busy_site import ISA_PASSWORD, OTHER, SECRET, USERS, served
from tests.console.web.crawling import Crawler, filled_in
from tests.sending.documents import invoice

# Nothing links to these.
STARTS = ("/", "/sign-in", "/healthz", "/readyz")
DRAFT = {"name": "x12/210", "spec": "extends: x12/210"}
SAVING = {"name": "x12/214", "text": "extends: x12/214", "partner": None}
# Most is hidden from these, so they open every record. Others, and all while Temporal is down, open one of each sort.
THOROUGH = ("onlooker", "clerk")
# Each of these starts a process, so only some users call them.
SLOW, TRYING = ("/api/try", "/api/specs"), ("clerk", "admin")
# A site has them only with an OpenID Connect provider, and their own tests have one.
NEED_A_PROVIDER = {("GET", "/sign-in/provider"), ("GET", "/sign-in/callback")}


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(act_pages, "PATIENCE_SECONDS", 0.05)
    monkeypatch.setattr(operating, "PARKED_SECONDS", 0.05)
    monkeypatch.setattr(operating, "SEND_SECONDS", 0.5)


def forbidden_to(user, built):
    role, partners = USERS[user]
    marks = [SECRET, "$argon2"] + [ISA_PASSWORD] * (role == "viewer")
    if partners:
        marks += [
            OTHER,
            *(name for ids in built.ids.values() for name, key in ids.items() if key == OTHER),
        ]
    return marks


def bodies(key, name):
    """What the calls that change something are sent, by their last word."""
    return {
        "{act}": {"ids": [name]},
        "reprocess": {"ids": [name]},
        "dismiss": {"ids": [name]},
        "send": {"partner": key, "spec": "x12/810", "data": invoice("CRAWLED")},
        "counters": {"kind": "group", "next": 5000},
        "try": DRAFT | {"partner": key},
        "{id}": {"text": "extends: x12/850"},
    }


async def call_the_api(crawler, built, methods):
    """Every call that the description has, on the records of each partner, whether or not the user was shown them."""
    is_limited, description = bool(USERS[crawler.user][1]), await crawler.api.get("/api/openapi.json")
    for path, operations in description["paths"].items():
        kind = path.split("/")[2] if path.startswith("/api/") else ""
        for method in set(map(str.upper, operations)) & methods:
            if path.startswith(SLOW) and method != "GET" and not (crawler.console.is_up and crawler.user in TRYING):
                continue
            for key in ("abcd", OTHER) if is_limited else ("abcd",):
                of_kind = built.ids.get("documents" if kind == "review" else kind, {})
                names = [name for name, its in of_kind.items() if its == key or (key == OTHER and its != "abcd")]
                acts = [one.rpartition("/")[2] for one in sorted(crawler.paths) if one.startswith("/acts/")]
                names = names or {"acts": acts, "specs": ["x12/850"]}.get(kind, [key])
                every = method == "GET" and "{" in path and crawler.is_thorough
                for name in names if every else names[-1:]:
                    body = None if method == "GET" else bodies(key, name).get(path.rpartition("/")[2], {})
                    address = filled_in(path.replace("{act}", "reject"), name)
                    reply = await crawler.ask(crawler.api, method, address, "the description", json=body)
                    if is_limited and of_kind.get(name) == OTHER and "{" in path and reply.status < 400:
                        crawler.faults.append(f"{method} {address} serves another partner's record")


@pytest.mark.timeout(900)
@pytest.mark.parametrize("is_up", [True, False], ids=["Temporal up", "Temporal down"])
async def test_no_error_no_dead_link_and_nothing_that_a_user_may_not_see(
    busy_site, tmp_path, new_temporal, monkeypatch, is_up
):
    if not is_up:
        monkeypatch.setattr(operating, "WORKER_SECONDS", 0.01)
    async with served(busy_site, tmp_path / "site", await new_temporal() if is_up else None) as console:
        crawlers = [
            Crawler(console, user, forbidden_to(user, busy_site), is_thorough=is_up and user in THOROUGH)
            for user in USERS
            if is_up or user != "reviewer"  # who asks nothing of Temporal that the admin does not
        ]

        for crawler in crawlers:
            await crawler.crawl(*STARTS)
            await call_the_api(crawler, busy_site, {"GET"})
        for crawler in crawlers:
            await call_the_api(crawler, busy_site, {"POST", "PUT", "DELETE"})
            if is_up and crawler.user in TRYING:
                headers = {"X-CSRF-Token": crawler.csrf}
                await crawler.ask(crawler.session, "POST", "/mapping/results", json=DRAFT, headers=headers)
                await crawler.ask(crawler.session, "POST", "/mapping/save", json=SAVING, headers=headers)
            await crawler.submit_forms()

    faults = [f"{crawler.user}: {fault}" for crawler in crawlers for fault in crawler.faults]
    registered = {(route.method, route.resource.canonical) for route in console.app.router.routes()}
    if is_up:
        missed = {one for one in registered if one[0] != "HEAD"} - console.reached - NEED_A_PROVIDER
        faults += [f"nobody was served {method} {path}" for method, path in sorted(missed)]
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)
