"""Every way in and out, working and failing, with marked secrets that must turn up nowhere."""

import logging
from base64 import b64encode
from contextlib import suppress
from io import StringIO
from types import SimpleNamespace

import asyncssh
import pytest
import structlog
from sqlalchemy import select
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError

from console import operating
from crossdock import logs, workflow_ids
from crossdock.records import sends
from crossdock.records.schema import metadata, now
from crossdock.review.commands import Request
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.simulation.plex import plex_stand_in
from crossdock.simulation.ports import free_listen
from crossdock.simulation.sftp_carrier import SftpCarrier
from edge.polls.activity import Polling
from tests.as2.parties import connect, key
from tests.harness import ROUTE_210, SECRET, eventually, partner
from tests.openssh import PASSPHRASE, sshd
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


async def histories(site):
    subjects = [delivery.id for delivery in await site.deliveries()]
    drivers = {send.driver for send in await site.site.records.read(sends.where)}
    drivers |= {delivery.workflow_id for delivery in await site.deliveries()}
    reviews = {workflow_ids.review_workflow(subject) for subject in subjects}
    events = []
    for name in drivers | reviews:
        with suppress(RPCError):  # not every delivery has a review
            events += (await site.temporal.get_workflow_handle(name).fetch_history()).events
    return b"".join(event.SerializeToString() for event in events).decode("latin-1")


def every_row(connection):
    return repr([connection.execute(select(table)).all() for table in metadata.sorted_tables])


async def assert_discreet(site, log, *said):
    """Gives the log and the records, so that a test can show that what it provoked is in them."""
    await Sweeper(site.site, site.temporal, site.http).sweep(now())
    history, records = await histories(site), await site.site.records.read(every_row)
    alerts = repr([call.body for call in site.audit.calls if "alerts" in call.path])
    places = {"log": log.getvalue(), "history": history, "records": records, "alerts": alerts, "said": repr(said)}
    private_key = key("SHIPPER").pem.decode().splitlines()[5]
    secrets = [MARK, b64encode(f"u:{MARK}".encode()).decode(), SECRET.removeprefix("whsec_"), PASSPHRASE, private_key]
    secrets += [store["password"] for store in site.settings["stores"].values() if "password" in store]
    secrets += [store["secret_key"] for store in site.settings["stores"].values() if "secret_key" in store]
    assert [(place, secret) for place, text in places.items() for secret in secrets if secret in text] == []
    assert "DeliveryWorkflow" in history
    assert CONTENT not in history
    return places["log"], records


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
    logged, records = await assert_discreet(site, log, *shown)
    assert (logged.count("send failed"), "bad ****" in records) == (len(failing), True)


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

    logged, _ = await assert_discreet(site, log)

    assert logged.count("an alert did not go out") == 2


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
    said = []
    for name in polls:
        try:
            await Polling(site.gateway, site.http).pick_up(PollName("abcd", name))
        except ApplicationError as error:
            said.append(str(error))
    assert len(said) == 3

    await SftpCarrier(site.settings["listen"]["sftp"], "u", MARK, site.root).drop("a.edi", invoice(2))
    with pytest.raises(asyncssh.PermissionDenied):
        await SftpCarrier(site.settings["listen"]["sftp"], "u", f"{MARK}-wrong", site.root).collect()
    stranger = site.carrier(secret="whsec_" + b64encode(b"another").decode())
    replies = [await by.post("one", invoice(n)) for by, n in ((site.carrier(), 3), (site.carrier(), 4), (stranger, 5))]
    assert [reply.status for reply in replies] == [202, 409, 401]
    await eventually(lambda: len(site.audit.documents()) == 3)
    carrier, credentials = connect(site), {"Authorization": f"Bearer {MARK}", "Cookie": MARK}
    messages = [carrier.prepare(invoice(6), signer=key(name)).message for name in ("ABCD", "STRANGER")]
    said += [await carrier.post(message, credentials) for message in messages]
    await eventually(lambda: len(site.audit.documents()) == 4)

    logged, _ = await assert_discreet(site, log, said, replies)

    assert logged.count('"quarantined"') == 2


async def test_what_is_held_and_acted_on_leaves_no_content_in_a_history(site, log):
    [held] = await site.deliver(invoice(1, date=CONTENT))
    unreadable = await site.finished(await site.post(f"{CONTENT} is no EDI".encode()))

    for act in ("approve", "replay", "answer", "retry", "reject"):
        commands = await site.site.records.read(operating.by_ids, act, [held.id, unreadable.id], Request())
        assert [event async for event in operating.perform(site.site, site.temporal, commands)]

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
