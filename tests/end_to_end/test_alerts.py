"""Nothing waits or fails without somebody being told, and nobody is told twice."""

import email
import email.policy
from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller
from temporalio.service import RPCError

from crossdock.credentials.certificates import create_key
from crossdock.files.payload import Payload
from crossdock.records import polls
from crossdock.records.polls import Run
from crossdock.records.schema import now
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.simulation.ports import free_listen
from edge.gateway import Arrival, Gateway, UnavailableError
from tests.harness import ROUTE_210, partner
from workers.client import connect
from workers.sweeper import Sweeper


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def inbox():
    found = Inbox()
    server = Controller(found, hostname="127.0.0.1", port=int(free_listen()["http"].partition(":")[2]))
    server.start()
    found.settings = {
        "host": "127.0.0.1",
        "port": server.port,
        "security": "none",
        "from": "edi@example.com",
        "to": "ops@example.com",
    }
    yield found
    server.stop()


async def sweep(site, after=timedelta(0)):
    await Sweeper(site.site, site.temporal, site.http).sweep(now() + after)


def posted(site):
    return [call.json for call in site.audit.calls if call.path == "/alerts" and call.status == 200]


def by_webhook(url):
    return {"webhook": {"url": f"{url}/alerts"}}


async def test_a_bad_file_of_many_invoices_is_one_message_to_each_who_should_know(start_site, inbox):
    site = await start_site(
        alerts=lambda url: by_webhook(url) | {"email": inbox.settings},
        partners={"abcd": partner(approver="ap@example.com"), "wxyz": partner("02/WXYZ", approver="other@example.com")},
    )
    found = await site.deliver(interchange([freight_invoice(f"I{n}", date="20261301") for n in range(1200)]))

    await sweep(site)
    await sweep(site)

    assert sorted(message["To"] for message in inbox) == ["ap@example.com", "ops@example.com"]
    assert inbox[0]["Subject"] == "Crossdock at Example Shipper: review needed (1)"
    assert f"{found[0].delivery} 1,200 held: not conformant" in inbox[0].get_content()
    assert [message["count"] for message in posted(site)] == [1]


async def test_a_channel_that_is_down_is_told_later_and_the_others_are_not_told_again(start_site, inbox):
    site = await start_site(alerts=lambda url: by_webhook(url) | {"email": inbox.settings})
    site.audit.statuses["/alerts"] = 502
    await site.deliver(b"<!channel> ISA")
    await sweep(site)
    site.audit.statuses.clear()

    await sweep(site)

    [message] = posted(site)
    assert [alert["kind"] for alert in message["alerts"]] == ["delivery failed"]
    assert "<!channel>" not in message["text"]
    assert len(inbox) == 1


async def test_each_kind_of_trouble_is_told(start_site):
    def partners(url):
        return {
            "abcd": partner(),
            "wxyz": partner("02/WXYZ", outbound={"type": "webhook", "url": url, "attempts": 1}, expect_every="2d"),
        }

    site = await start_site(
        alerts=by_webhook,
        partners=partners,
        destinations=lambda url: {"audit": {"type": "webhook", "url": url, "attempts": 1}},
    )
    site.audit.statuses["/"] = 500
    await site.deliver(interchange([freight_invoice("INV-1")]))
    await site.carrier().post("event-1", b"other bytes")
    await site.deliver(interchange([freight_invoice("INV-1", carrier="WXYZ")], sender="02/WXYZ"), "wxyz")
    await sweep(site)
    site.reconfigure(destinations={"audit": {"type": "pigeon"}})
    await sweep(site, timedelta(days=3))

    first, later = ({(alert["kind"], alert["partner"]) for alert in message["alerts"]} for message in posted(site))
    assert first == {
        ("dispatch failed", None),
        ("send to partner failed", "wxyz"),
        ("quarantined", "abcd"),
    }
    assert later - first == {("not collected", "abcd"), ("partner silent", "wxyz"), ("configuration not applied", None)}
    assert later & first == {("dispatch failed", None), ("send to partner failed", "wxyz")}  # the daily reminders


@pytest.mark.both_stores
async def test_the_sweeper_starts_a_delivery_whose_workflow_never_began(start_site):
    site = await start_site(partners={"abcd": partner(routes=[ROUTE_210])})
    config = await site.site.config()
    nowhere = config.model_copy(update={"temporal": config.temporal.model_copy(update={"address": None})})
    cut_off = Gateway(site.site, await connect(nowhere, lazy=True))
    with Payload.of(interchange([freight_invoice("INV-1")])) as payload, pytest.raises(UnavailableError):
        await cut_off.emit(Arrival(transport="webhook", partner="abcd", key="lost", payload=payload))
    [delivery] = await site.deliveries()

    await sweep(site, timedelta(minutes=14))
    with pytest.raises(RPCError, match="not found"):
        await site.temporal.get_workflow_handle(delivery.workflow_id).describe()
    await sweep(site, timedelta(minutes=16))

    assert (await site.finished(delivery.id)).status == "done"
    assert len(site.audit.documents()) == 1


async def test_a_failing_poll_and_a_key_with_no_successor_are_told(start_site):
    poll = {"type": "script", "command": ["false"]}
    site = await start_site(alerts=by_webhook, partners={"abcd": partner(inbound={"polls": {"nightly": poll}})})
    site.reconfigure(organization=site.settings["organization"] | {"as2": {"id": "SHIPPER", "keys": ["keys/as2.pem"]}})
    create_key(site.root / "keys/as2.pem", "SHIPPER", days=20)
    failed = Run(partner="abcd", name="nightly", started_at=now(), finished_at=now(), taken=0, error="no", log="")
    for _ in range(3):
        await site.site.records.write(polls.add_run, failed)

    await sweep(site)

    assert {alert["kind"] for alert in posted(site)[0]["alerts"]} == {"poll failing", "certificate needs replacing"}
    create_key(site.root / "keys/as2.pem", "SHIPPER")
    assert b"certificate" not in (await site.command("alerts")).stdout
