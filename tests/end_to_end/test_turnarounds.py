"""Our own documents: written in answer to a partner's or from JSON, and settled by its acknowledgement."""

import json
from datetime import timedelta

import pytest

from crossdock.records import outbound
from crossdock.records.schema import now
from crossdock.simulation.documents import interchange
from tests.harness import eventually, json_lines, partner
from workers.sweeper import Sweeper


def order(number, purpose="00"):
    return interchange(
        [[f"BEG*{purpose}*SA*{number}**20260914", "N1*ST*DEPOT", "PO1*1*12*EA*4.5**VP*A-7", "CTT*1"]], kind="850"
    )


def tender(number, purpose="00"):
    stops = ["S5*1*LD", "N1*SF*MILL", "S5*2*UL", "N1*ST*DEPOT"]
    return interchange([[f"B2**ABCD**{number}**PP", f"B2A*{purpose}", *stops]], kind="204")


def orders(number, purpose="00"):
    function = {"00": "9", "01": "1", "22": "31"}[purpose]
    message = (
        f"UNH+1+ORDERS:D:96A:UN'BGM+220+{number}+{function}'DTM+137:20260914:102'LIN+1++A-7:SA'QTY+21:12'UNS+S'UNT+7+1'"
    )
    return f"UNB+UNOC:3+ABCD:02+SHIPPER:ZZ+260914:0830+9'{message}UNZ+1+9'".encode()


PAIRS = [(order, "850", "997", "855"), (tender, "204", "997", "990"), (orders, "ORDERS", "CONTRL", "ORDRSP")]


def routed(inbound, reply, **route):
    return {
        "abcd": partner(
            routes=[{"document": inbound, "action": "audit", "acknowledge": True, "turnaround": reply} | route]
        )
    }


async def written(site):
    return await site.site.records.read(outbound.where)


@pytest.mark.parametrize(("make", "inbound", "acknowledgement", "reply"), PAIRS)
async def test_only_a_clean_and_delivered_document_is_turned_around(start_site, make, inbound, acknowledgement, reply):
    site = await start_site(
        partners=routed(inbound, reply),
        destinations=lambda url: {"audit": {"type": "webhook", "url": url, "attempts": 1}},
    )

    async def answers_to(data):
        before = len(await written(site))
        [document] = await site.deliver(data)
        return document, [answer.type for answer in (await written(site))[before:]]

    assert (await answers_to(make("PO-1")))[1] == [acknowledgement, reply]
    assert "PO-1" in (await site.mailbox())[1]
    assert (await answers_to(make("PO-1")))[1] == []
    assert (await answers_to(make("PO-2", purpose="01")))[1] == [acknowledgement]

    site.audit.statuses["/"] = 500
    undelivered, answers = await answers_to(make("PO-3"))
    assert answers == [acknowledgement]
    site.audit.statuses.clear()
    await site.command("retry", undelivered.id)
    await eventually(lambda: site.site.records.read(outbound.find, outbound.turnaround_id(undelivered.id)))

    site.reconfigure(partners=routed(inbound, reply, action="review", on_approve="audit"))
    held, answers = await answers_to(make("PO-4"))
    assert answers == [acknowledgement]
    await site.command("approve", held.id)
    await site.becomes(held.id, dispatch="dispatched")
    assert (await written(site))[-1].type == acknowledgement
    assert [(await site.command("answer", held.id)).returncode for _ in range(2)] == [0, 1]
    assert [answer.type for answer in await written(site)].count(reply) == 3


@pytest.mark.parametrize(("make", "inbound", "acknowledgement", "reply"), PAIRS)
async def test_a_copy_gets_no_turnaround_and_says_why(start_site, make, inbound, acknowledgement, reply):
    site = await start_site(partners=routed(inbound, reply))
    [copy] = await site.deliver(make("PO-1", purpose="22"))
    site.reconfigure(partners=routed(inbound, reply, action="review", on_approve="audit"))
    [held] = await site.deliver(make("PO-2", purpose="22"))
    await site.operate("approve", held.id)
    approved = await site.becomes(held.id, dispatch="dispatched")

    assert [answer.type for answer in await written(site)] == [acknowledgement] * 2
    assert copy.note == approved.note == f"it gets no {reply}, since its sender marked it `copy`"
    assert copy.note in (await site.command("show", copy.id)).stdout.decode()
    assert await site.alerts() == []


async def test_an_865_confirms_the_cut_and_the_deletion_that_were_asked_for(start_site):
    site = await start_site(partners=routed("860", "865"))
    change = ["BCH*04*SA*PO-1**2*20260914", "POC*1*QD*12*7*EA***VP*A-7", "POC*2*DI*3*0*EA***VP*B-1", "CTT*2"]

    await site.deliver(interchange([change], kind="860"))

    assert "*A-7~ACK*IA*7*EA~POC*2*DI*3*0*EA***VP*B-1~ACK*ID~" in (await site.mailbox())[1].replace("\n", "")


async def test_the_defaults_override_what_the_order_said(start_site):
    site = await start_site(partners=routed("850", "855"))
    (site.root / "specs/x12").mkdir(parents=True)
    (site.root / "specs/x12/855.yaml").write_text(
        'extends: x12/855\nturnaroundDefaults: {"purpose": "00", "ackType": "AC"}\n'
    )

    await site.deliver(order("PO-1", purpose="15"))

    reply = (await site.mailbox())[1]
    assert "GS*PR*SHIPPER*ABCD*" in reply
    assert "~BAK*00*AC*PO-1*20260914" in reply


@pytest.mark.both_stores
async def test_a_turnaround_that_cannot_be_written_is_owed_and_takes_no_number(start_site):
    site = await start_site(partners=routed("850", "x12/nothing"))

    [document] = await site.deliver(order("PO-1"))

    assert [answer.type for answer in await written(site)] == ["997"]
    assert b"answer owed" in (await site.command("alerts")).stdout
    assert b"spec 'x12/nothing' not found" in (await site.command("show", document.id)).stdout


@pytest.fixture
async def tendering(start_site, tmp_path):
    """A site that sends to the partner's webhook, and a function that sends it a 204."""
    settings = {"release": "005010", "element": "|", "group_receiver": "DISPATCH"}
    site = await start_site(
        partners=lambda url: {"abcd": partner(outbound={"type": "webhook", "url": url}, envelope=settings)}
    )
    [checked] = json_lines(await site.command("check", "-", "--json", stdin=tender("LOAD-1")))

    async def send(key, **changes):
        (tmp_path / "tender.json").write_text(json.dumps(checked["data"] | changes))
        return await site.command(
            "send", tmp_path / "tender.json", "--partner", "abcd", "--spec", "x12/204", "--key", key, "--json"
        )

    return site, send


async def test_a_document_is_sent_once_for_its_key_and_again_only_as_it_was(tendering):
    site, send = tendering

    [first], [repeat] = json_lines(await send("one")), json_lines(await send("one"))
    changed, broken = await send("one", shipmentId="LOAD-2"), await send("two", nonsense=1)

    [call] = await eventually(lambda: site.audit.calls)
    assert b"~GS|SM|SHIPPER|DISPATCH|" in call.body
    assert b"|1|X|005010~ST|204|0001~B2||ABCD||LOAD-1" in call.body
    assert (repeat["id"], repeat["new"]) == (first["id"], False)
    assert (b"for other content" in changed.stderr, b"nonsense" in broken.stderr) == (True, True)
    await site.command("send", "--again", first["id"])
    await eventually(lambda: len(site.audit.calls) == 2)
    assert site.audit.calls[1].body == call.body
    assert len(await written(site)) == 1


async def all_awaited(site):
    async def probe():
        return {sent.verdict for sent in await written(site)} == {"awaited"}

    await eventually(probe)


async def test_what_we_send_is_settled_by_the_partners_997_or_becomes_overdue(tendering):
    site, send = tendering
    for key in ("one", "two", "three"):
        await send(key)
    await all_awaited(site)

    accepting, rejecting = ["AK1*SM*1", "AK9*A*1*1*1"], ["AK1*SM*2", "AK2*204*0001", "AK5*R*4", "AK9*R*1*1*0"]
    found = await site.deliver(interchange([accepting, rejecting, ["AK1*SM*9", "AK9*A*1*1*1"]], kind="997"))
    await Sweeper(site.site, site.temporal, site.http).sweep(now() + timedelta(hours=25))

    assert [(sent.verdict, sent.verdict_in) for sent in await written(site)] == [
        ("accepted", found[0].id),
        ("rejected", found[1].id),
        ("overdue", None),
    ]
    assert [(document.status, document.acknowledgement) for document in found] == [("accepted", "none")] * 3
    assert found[2].note == "it names nothing that we sent"
    kinds = [alert["kind"] for alert in json_lines(await site.command("alerts", "--json"))]
    assert sorted(kinds) == ["acknowledgement overdue", "acknowledgement unmatched", "rejected by the partner"]


async def test_a_997_for_other_sets_settles_nothing_and_alerts_and_one_for_no_set_settles_the_group(tendering):
    site, send = tendering
    await send("one")
    await all_awaited(site)

    [other] = await site.deliver(interchange([["AK1*SM*1", "AK2*204*0930", "AK5*A", "AK9*A*60*60*60"]], kind="997"))

    [ours] = await written(site)
    [alert] = json_lines(await site.command("alerts", "--json"))
    assert ours.verdict == "awaited"
    assert (alert["kind"], alert["subject"]) == ("acknowledgement unmatched", other.delivery)
    assert ours.id in alert["text"]

    await site.deliver(interchange([["AK1*SM*1", "AK9*A*1*1*1"]], kind="997"))

    assert [sent.verdict for sent in await written(site)] == ["accepted"]
    assert await site.alerts(after=timedelta(days=8)) == []
