"""Every way in and out, working and failing, with marked secrets that must turn up nowhere."""

import asyncio
import logging
import re
from base64 import b64encode
from contextlib import suppress
from html import unescape
from io import StringIO
from types import SimpleNamespace

import asyncssh
import pytest
import structlog
from sqlalchemy import select
from temporalio.client import WorkflowFailureError
from temporalio.service import RPCError

from console.web import api
from console.web.server import serving
from crossdock.config.site import Config
from crossdock.records import sends
from crossdock.records.schema import metadata, now
from crossdock.runtime import logs, workflow_ids
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.simulation.plex import plex_stand_in
from crossdock.simulation.ports import free_listen
from crossdock.simulation.sftp_carrier import SftpCarrier
from tests.as2.parties import connect, key
from tests.console.web.visiting import PASSWORD, Console
from tests.harness import ROUTE_210, SECRET, base_config, eventually, partner, running
from tests.openssh import PASSPHRASE, sshd
from tests.tls import behind_mutual_tls
from workers.client import connect as client_of
from workers.polling import polling
from workers.sweeper import Sweeper
from workflows.poll import PollName

MARK, CONTENT = "hush-5f3a9c", "QUIET7731"
BASIC = {"username": "u", "password": MARK}
ONCE = {"attempts": 1, "timeout": "20s"}
TELLTALE = {"env": {"TOKEN": MARK}, "command": ["sh", "-c", 'echo "$TOKEN"; echo "bad $TOKEN" >&2; exit 3']}


def invoice(number, **options):
    return interchange([freight_invoice(f"{CONTENT}-{number}", **options)], control=number)


def nowhere():
    return free_listen()["http"]


@pytest.fixture
def log(monkeypatch):
    """All that the product logs at its most talkative, as it would write it."""
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.root.level)
    before, stream = structlog.get_config().copy(), StringIO()
    logs.configure(stream, logging.DEBUG)
    yield stream
    structlog.configure(**before)


@pytest.fixture
async def peers(tmp_path):
    async with sshd(tmp_path) as server, plex_stand_in() as plex:
        plex.api_key = MARK
        yield SimpleNamespace(sftp=server.account | {"path": str(tmp_path / "remote")}, plex=plex.settings)


async def histories(site, others):
    subjects = [delivery.id for delivery in await site.deliveries()]
    drivers = {send.driver for send in await site.site.records.read(sends.where)}
    drivers |= {delivery.workflow_id for delivery in await site.deliveries()}
    reviews = {workflow_ids.review_workflow(subject) for subject in subjects}
    events = []
    for name in {*drivers, *reviews, *others}:
        with suppress(RPCError):  # not every delivery has a review
            events += (await site.temporal.get_workflow_handle(name).fetch_history()).events
    return b"".join(event.SerializeToString() for event in events).decode("latin-1")


async def first_run(site, poll):
    """The ID of the workflow that a poll's schedule starts at once, when that has ended."""
    schedule = site.temporal.get_schedule_handle(PollName("abcd", poll).schedule)

    async def started():
        with suppress(RPCError):  # it is not there yet
            return (await schedule.describe()).info.recent_actions

    name = (await eventually(started))[0].action.workflow_id
    with suppress(WorkflowFailureError):
        await site.temporal.get_workflow_handle(name).result()
    return name


async def pages(site):
    """Every page that links lead to, and every answer of the API. Also gives the secrets that were used to see them."""
    async with serving(site.gateway):
        console = Console(site)
        visitor, seen, waiting = console.session("analyst"), {}, {"/"}
        while waiting:
            path = waiting.pop()
            seen[path] = (await visitor.ask("GET", path)).words
            waiting |= set(re.findall(r'href="(/[^"?#]*)', seen[path])) - seen.keys()
        fixed = {operation.path for operation in api.OPERATIONS if operation.method == "GET"}
        for path in {path for path in fixed if "{" not in path} | {f"/api{path}" for path in seen}:
            seen[path] = (await console.api.ask("GET", path)).words
        attempts = (await console.sign_in(MARK, MARK), await console.sign_in("analyst"))
    assert [attempt.status for attempt in attempts] == [401, 303]
    assert {"/partners/abcd", "/api/partners/abcd", "/review", "/metrics"} <= seen.keys()
    used = (visitor.headers["Cookie"].partition("=")[2], console.api.headers["Authorization"].split()[1], PASSWORD)
    return unescape("".join(seen.values())), used


def every_row(connection):
    return repr([connection.execute(select(table)).all() for table in metadata.sorted_tables])


async def assert_discreet(site, log, *said, workflows=()):
    """Gives the text of each place, so that a test can show that what it provoked is there."""
    await Sweeper(site.site, site.temporal, site.http).sweep(now())
    shown, used = await pages(site)
    history, records = await histories(site, workflows), await site.site.records.read(every_row)
    alerts = repr([call.body for call in site.audit.calls if "alerts" in call.path])
    places = {"log": log.getvalue(), "history": history, "records": records, "alerts": alerts, "said": repr(said)}
    places["pages"] = shown
    private_key = key("SHIPPER").pem.decode().splitlines()[12]  # past the modulus, which the certificate has too
    secrets = [MARK, b64encode(f"u:{MARK}".encode()).decode(), SECRET.removeprefix("whsec_"), PASSPHRASE, private_key]
    secrets += used
    secrets += [store["password"] for store in site.settings["stores"].values() if "password" in store]
    secrets += [store["secret_key"] for store in site.settings["stores"].values() if "secret_key" in store]
    assert [(place, secret) for place, text in places.items() for secret in secrets if secret in text] == []
    assert "DeliveryWorkflow" in history
    assert CONTENT not in history
    return SimpleNamespace(**places)


async def test_destinations_keep_their_secrets_whether_they_work_or_fail(site, peers, log):
    def webhook(url, **auth):
        return {"type": "webhook", "url": f"{url}?token={MARK}", "auth": auth or ""}

    ways = [
        {"type": "basic", **BASIC},
        {"type": "bearer", "token": MARK},
        {"type": "api_key", "key": MARK},
        {"type": "signature", "key": key("SHIPPER").pem.decode()},
    ]
    site.audit.statuses["/closed"] = 401
    working = [
        *(webhook(site.audit.url, **auth) for auth in ways),
        peers.sftp,
        peers.plex,
        {"type": "script", "env": {"TOKEN": MARK}, "command": ["sh", "-c", 'echo "$TOKEN"']},
        {"type": "folder", "path": "out"},
    ]
    failing = [
        *(webhook(f"{site.audit.url}/closed", **auth) for auth in ways),
        webhook(f"http://u:{MARK}@{nowhere()}/{MARK}"),
        webhook(f"http://u:{MARK}@{nowhere()}", type="bearer", token=MARK),
        webhook(site.audit.url.replace("http", "https")),
        webhook(site.audit.url, type="bearer", token=f"{MARK}\n{MARK}"),
        webhook(site.audit.url, type="signature", key=MARK, passphrase=MARK),
        peers.sftp | {"passphrase": MARK},
        peers.sftp | {"key": MARK},
        peers.sftp | {"key": "", "password": MARK},
        peers.plex | {"api_key": f"{MARK}-wrong"},
        peers.plex | {"url": f"http://{nowhere()}"},
        {"type": "script", **TELLTALE},
        {"type": "script", **TELLTALE, "command": ["./missing"]},
        {"type": "folder", "path": "crossdock.yaml"},
    ]
    destinations = {f"to{n}": one | ONCE for n, one in enumerate(working + failing)}
    site.reconfigure(
        destinations=destinations,
        partners={"abcd": partner(routes=[ROUTE_210 | {"action": list(destinations)}])},
        alerts={"webhook": {"url": f"{site.audit.url}/alerts/{MARK}"}},
    )

    [document] = await site.deliver(invoice(1))

    states = {send.endpoint: send.state for send in await site.site.records.read(sends.where)}
    assert [states[name] for name in destinations] == ["sent"] * len(working) + ["failed"] * len(failing)
    shown = [await site.command("show", name) for name in (document.id, document.delivery)]
    found = await assert_discreet(site, log, *shown)
    assert found.log.count("send failed") == len(failing)
    assert ("bad ****" in found.records, "bad ****" in found.pages) == (True, True)


async def test_ways_to_a_partner_and_alert_channels_keep_their_secrets(site, peers, log):
    site.audit.statuses["/closed"] = 401
    carrier = connect(site)
    async with carrier.serving() as url:
        ways = [
            ("sent", {"type": "as2", "url": f"{url}?token={MARK}", **BASIC}),
            ("failed", {"type": "as2", "url": f"{site.audit.url}/closed?token={MARK}", **BASIC}),
            ("failed", {"type": "as2", "url": f"{site.audit.url}/no-mdn?token={MARK}", **BASIC}),
            ("failed", {"type": "as2", "url": f"http://{nowhere()}/{MARK}", **BASIC}),
            ("failed", {"type": "webhook", "url": f"http://{nowhere()}/{MARK}", "auth": {"type": "basic", **BASIC}}),
            ("failed", peers.sftp | {"key": "", "password": MARK}),
            ("failed", {"type": "script", **TELLTALE}),
        ]
        for number, (expected, way) in enumerate(ways, 1):
            connect(site, outbound=way | ONCE)
            [document] = await site.deliver(invoice(number))
            assert document.acknowledgement == expected
    mail = {"host": "127.0.0.1", "port": nowhere().partition(":")[2], "from": "a@example.com", "to": "b@example.com"}
    site.reconfigure(alerts={"webhook": {"url": f"http://{nowhere()}/{MARK}"}, "email": mail | BASIC})

    found = await assert_discreet(site, log)

    assert found.log.count("an alert did not go out") == 2


async def test_ways_in_keep_their_secrets_whether_they_accept_or_refuse(start_site, peers, log, tmp_path):
    (tmp_path / "remote").mkdir()
    (tmp_path / "remote/a.edi").write_bytes(invoice(1))
    polls = {
        "sftp": peers.sftp | {"ready": "renamed"},
        "plex": peers.plex,
        "sftp-refused": peers.sftp | {"key": "", "password": MARK},
        "plex-refused": peers.plex | {"api_key": f"{MARK}-wrong"},
        "script-failing": {"type": "script", **TELLTALE},
    }
    inbound = {"webhook": {"secrets": [SECRET]}, "sftp": BASIC, "polls": polls}
    site = await start_site(partners={"abcd": partner(inbound=inbound)})
    async with polling(site.gateway):
        runs = await asyncio.gather(*(first_run(site, name) for name in polls))

    await SftpCarrier(site.settings["listen"]["sftp"], "u", MARK, site.root).drop("a.edi", invoice(2))
    for name, password in (("u", f"{MARK}-wrong"), (MARK, "u")):
        with pytest.raises(asyncssh.PermissionDenied):
            await SftpCarrier(site.settings["listen"]["sftp"], name, password, site.root).collect()
    stranger = site.carrier(secret="whsec_" + b64encode(b"another").decode())
    replies = [await by.post("one", invoice(n)) for by, n in ((site.carrier(), 3), (site.carrier(), 4), (stranger, 5))]
    assert [reply.status for reply in replies] == [202, 409, 401]
    await eventually(lambda: len(site.audit.documents()) == 3)
    carrier, credentials = connect(site), {"Authorization": f"Bearer {MARK}", "Cookie": MARK}
    messages = [carrier.prepare(invoice(6), signer=key(name)).message for name in ("ABCD", "STRANGER")]
    said = [await carrier.post(message, credentials) for message in messages]
    await eventually(lambda: len(site.audit.documents()) == 4)

    found = await assert_discreet(site, log, said, replies, workflows=runs)

    assert found.log.count('"quarantined"') == 2
    assert (found.history.count("PollWorkflow") >= len(polls), "PollFailed" in found.history) == (True, True)


async def test_temporals_key_shows_nowhere_whether_it_connects_or_not(tmp_path, temporal, log):
    async with behind_mutual_tls(temporal, tmp_path) as settings:
        settings["api_key"] = MARK
        client = await client_of(Config.model_validate(base_config() | {"temporal": settings}))
        async with running(tmp_path / "site", client, stores={}) as site:
            site.reconfigure(temporal=settings)
            await site.deliver(invoice(1))
            said = [await site.command("doctor")]
            for fault in ({"address": nowhere()}, {"namespace": "misspelt"}, {"api_key": f"{MARK}\n{MARK}"}):
                site.reconfigure(temporal=settings | fault)
                said.append(await site.command("worker", env={"CROSSDOCK_LOG_LEVEL": "debug"}))

            await assert_discreet(site, log, said)

    assert [done.returncode for done in said] == [0, 1, 1, 1]


@pytest.mark.both_stores
async def test_what_is_held_and_acted_on_leaves_no_content_in_a_history(site, log):
    [held] = await site.deliver(invoice(1, date=CONTENT))
    unreadable = await site.finished(await site.post(f"{CONTENT} is no EDI".encode()))

    for act in ("approve", "replay", "answer", "retry", "reject"):
        assert await site.operate(act, held.id, unreadable.id)

    await assert_discreet(site, log)


@pytest.mark.parametrize(
    "destination",
    [
        f"{{type: webhook, url: 'ftp://u:{MARK}@127.0.0.1'}}",
        f"{{type: webhook, url: 'http://127.0.0.1', auth: {{type: bearer, token: [{MARK}]}}}}",
        f"{{type: webhook, url: 'http://127.0.0.1', auth: {{type: bearer, token: *{MARK}}}}}",
        f"{{type: webhook, url: 'http://127.0.0.1', auth: {{type: bearer, token: '{MARK}}}}}",
        f"{{type: webhook, url: 'http://127.0.0.1', auth: {{type: bearer, tokn: {MARK}}}}}",
        f"{{type: webhook, url: 'http://127.0.0.1', auth: {MARK}}}",
    ],
)
async def test_a_mistake_beside_a_secret_is_reported_without_it(unattended, log, destination):
    file = unattended.root / "crossdock.yaml"
    file.write_text(file.read_text().replace("destinations:\n", f"destinations:\n  other: {destination}\n"))

    await unattended.site.settings()

    assert "crossdock.yaml, line" in unattended.site.problem
    assert MARK not in unattended.site.problem + log.getvalue()
