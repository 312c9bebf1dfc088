"""An invoice or a ship notice goes once under its number."""

import asyncio
import json
import socket
from contextlib import closing
from hashlib import sha256
from types import SimpleNamespace
from unittest.mock import AsyncMock, patch

import pytest
from aiohttp import web
from msgspec.json import encode

from console import operating
from crossdock.acts.requests import ActRequest
from crossdock.as2 import mdn
from crossdock.as2.errors import As2Error
from crossdock.as2.mime import Entity
from crossdock.errors import CrossdockError
from crossdock.records import migrations, sends, timeline
from crossdock.records.schema import outbound
from crossdock.sending import originating
from crossdock.simulation.loopback import loopback_server
from crossdock.site import Site
from tests.as2.parties import NOW, connect, key
from tests.end_to_end.test_awkward_orders import TENDER
from tests.harness import eventually, json_lines, partner
from tests.sending.documents import advice, invoic, invoice, notice, send, verdict, written

BEFORE = "has gone to abcd before"


@pytest.fixture
def pushing(unattended):
    """Its sends stay pending until the test makes an attempt."""
    unattended.reconfigure(partners={"abcd": partner(outbound={"type": "webhook", "url": "http://127.0.0.1:9"})})
    with patch("console.operating.start_driver", AsyncMock()), patch("console.operating.nudge_review", AsyncMock()):
        yield unattended


@pytest.fixture
def deaf():
    """A port of ours that takes no connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held


async def again(site, name, **more):
    return await operating.send_again(site.site, None, ActRequest(verb="send", actor="ap", ids=[name], **more))


@pytest.mark.parametrize(
    ("spec", "first", "second"),
    [
        ("x12/810", invoice(), invoice(price="99.00")),
        ("x12/810", invoice(), invoice()),
        ("x12/810", invoice("inv-1"), invoice("INV-1")),
        ("x12/810", invoice("0077"), invoice("77")),
        ("x12/810", invoice(shipmentId="A"), invoice(shipmentId="B")),
        ("x12/810", invoice(price="-5.00", kind="credit"), invoice(price="-6.00", kind="credit")),
        ("x12/810", invoice(kind="correction"), invoice()),
        ("x12/856", notice(), notice(time="11:00")),
        ("x12/856", notice(), notice(purpose="07")),
        ("x12/856", notice(purpose="14"), notice()),
        ("x12/856", notice(), notice(purpose="14")),
        ("edifact/INVOIC", invoic(), invoic(price="99.00")),
        ("edifact/DESADV", advice(), advice(date="2027-01-05")),
    ],
)
async def test_a_number_that_was_sent_is_refused_and_uses_no_control_number(unattended, spec, first, second):
    sent = await send(unattended, first, spec, "one")

    with pytest.raises(CrossdockError, match=f"{BEFORE}, in {sent.written.id}"):
        await send(unattended, second, spec, "two")

    number = {name: "OTHER" for name in ("invoiceNumber", "shipmentId") if name in second}
    assert (await send(unattended, second | number, spec, "two")).written.interchange_control == 2


@pytest.mark.parametrize(
    ("spec", "first", "second"),
    [
        ("x12/810", invoice(), invoice(price="11.00", kind="correction")),
        ("x12/810", invoice(kind="correction"), invoice(price="11.00", kind="correction")),
        ("x12/810", invoice(), invoice(kind="cancellation")),
        ("x12/810", invoice(), invoice(price="-12.50", kind="credit")),
        ("x12/810", invoice("1-11"), invoice("11-1")),
        ("x12/856", notice(), notice(purpose="05")),
        ("x12/856", notice(), notice(purpose="01")),
        ("edifact/INVOIC", invoic(), invoic(kind="correction")),
        ("edifact/DESADV", advice(), advice(purpose="5")),
    ],
)
async def test_a_correction_a_cancellation_and_a_credit_go(unattended, spec, first, second):
    await send(unattended, first, spec)

    assert (await send(unattended, second, spec)).new


async def test_numbers_are_kept_apart_by_partner_and_type_and_not_by_syntax(unattended):
    unattended.reconfigure(partners={"abcd": partner(), "wxyz": partner("02/WXYZ")})
    await send(unattended, invoice("7"))

    assert (await send(unattended, invoice("7"), to="wxyz")).new
    assert (await send(unattended, notice("7"), "x12/856")).new
    with pytest.raises(CrossdockError, match=BEFORE):
        await send(unattended, invoic("7"), "edifact/INVOIC")


async def test_a_spec_says_whether_its_type_goes_once(unattended):
    await send(unattended, TENDER, "x12/204", "one")
    await send(unattended, TENDER, "x12/204", "two")
    await send(unattended, invoice(), key="three")

    unattended.write_spec("write: {once: true}", "x12/204")
    unattended.write_spec("write: {once: false}", "x12/810")

    assert (await send(unattended, invoice(), key="four")).new
    with pytest.raises(CrossdockError, match=BEFORE):
        await send(unattended, TENDER, "x12/204", "five")


async def test_a_repeat_gets_its_first_answer_even_from_a_stricter_spec(unattended):
    first = await send(unattended, invoice(), key="one")
    unattended.write_spec("rules: {require: [BIG04]}", "x12/810")

    for force in (False, True):
        repeat = await send(unattended, invoice(), key="one", force=force)
        assert (repeat.new, repeat.written.id) == (False, first.written.id)
    with pytest.raises(CrossdockError, match="BIG04"):
        await send(unattended, invoice("INV-2"), key="two")


async def test_force_sends_it_and_is_on_the_record(site):
    first = await send(site, invoice())
    arguments = ("send", "-", "--partner", "abcd", "--spec", "810", "--key", "two", "--json")

    refused = await site.command(*arguments, stdin=json.dumps(invoice()).encode())
    [forced] = json_lines(await site.command(*arguments, "--force", stdin=json.dumps(invoice()).encode()))

    assert (refused.returncode, BEFORE.encode() in refused.stderr, forced["new"]) == (1, True, True)
    entries = await site.site.records.read(timeline.of_outbound, (await written(site))[1])
    assert any("override (force)" in entry.text and first.written.id in entry.text for entry in entries)


@pytest.mark.both_stores
async def test_of_sends_at_once_from_two_processes_one_goes(unattended):
    with closing(Site(unattended.root)) as other:
        sites = [unattended, SimpleNamespace(site=other)] * 4
        for number in "ABCDE":
            sending = (send(site, invoice(number), key=f"{number}{at}") for at, site in enumerate(sites))
            results = await asyncio.gather(*sending, return_exceptions=True)

            assert sorted(BEFORE in str(result) for result in results) == [False] + [True] * 7

    assert [one.interchange_control for one in await written(unattended)] == [1, 2, 3, 4, 5]


async def test_a_rejected_number_is_free_and_its_document_then_goes_again_only_by_force(unattended):
    first = (await send(unattended, invoice())).written
    await unattended.deliver(verdict(1, "R"))

    second = await send(unattended, invoice(price="13.00"))

    with pytest.raises(CrossdockError, match=f"{BEFORE}, in {second.written.id}"):
        await send(unattended, invoice(price="14.00"))
    with pytest.raises(CrossdockError, match=f"has gone since in {second.written.id}"):
        await again(unattended, first.id)
    assert (await again(unattended, second.written.id)).new
    assert (await again(unattended, first.id, force=True)).new


async def test_a_number_that_never_got_through_is_free_and_cannot_then_be_retried(pushing):
    first = (await send(pushing, invoice())).written
    with pytest.raises(CrossdockError, match="is on its way"):
        await send(pushing, invoice(price="13.00"))
    await pushing.attempt_sends(lambda *_: "refused")

    second = await send(pushing, invoice(price="13.00"))

    assert second.closed == [first.id]
    assert [one.state for one in await pushing.site.records.read(sends.where)] == ["abandoned", "pending"]
    assert not any(line.done for line in await pushing.operate("retry", first.id, force=True))
    with pytest.raises(CrossdockError, match="has gone since"):
        await again(pushing, first.id)


async def test_a_number_that_may_have_got_through_is_not_free(pushing):
    await send(pushing, invoice())
    await pushing.attempt_sends(lambda *_: "no answer", refused=False)

    with pytest.raises(CrossdockError, match="may have been delivered"):
        await send(pushing, invoice(price="13.00"))


@pytest.mark.parametrize("first_by", ["webhook", "mailbox"])
async def test_a_delivered_number_is_not_freed_by_a_repeat_that_fails(pushing, first_by):
    by_webhook = pushing.settings["partners"]
    pushing.reconfigure(partners=by_webhook if first_by == "webhook" else {"abcd": partner()})
    first = (await send(pushing, invoice())).written
    await pushing.attempt_sends()
    pushing.reconfigure(partners=by_webhook)
    await again(pushing, first.id)
    await pushing.attempt_sends(lambda *_: "refused")

    with pytest.raises(CrossdockError, match=BEFORE):
        await send(pushing, invoice(price="13.00"))


@pytest.mark.parametrize("way", ["webhook", "sftp", "folder", "as2"])
async def test_each_way_out_knows_when_it_delivered_nothing(site, tmp_path, deaf, way):
    async def refuse(_):
        return web.Response(status=403)

    (tmp_path / "file").touch()
    async with loopback_server(refuse) as url:
        ways = {
            "webhook": {"url": url},
            "as2": {"url": url},
            "sftp": {
                "host": "127.0.0.1",
                "port": deaf.getsockname()[1],
                "username": "us",
                "password": "x",
                "path": "in",
            }
            | {"host_key": "SHA256:" + "A" * 43},
            "folder": {"path": str(tmp_path / "file/in")},
        }
        connect(site, outbound={"type": way, "attempts": 1} | ways[way])
        await send(site, invoice())
        await eventually(lambda: site.site.records.read(sends.where, sends.FAILED))

        assert (await send(site, invoice(price="13.00"))).new


async def test_a_number_that_an_mdn_refused_is_free(site):
    async def refuse(request):
        reply = mdn.write(Entity(dict(request.headers), await request.read()), As2Error("closed"), key("ABCD"), NOW)
        return web.Response(headers=reply.headers, body=reply.body)

    async with loopback_server(refuse) as url:
        connect(site, outbound={"type": "as2", "url": url})
        await send(site, invoice())
        await eventually(lambda: site.site.records.read(sends.where, sends.FAILED))

        assert (await send(site, invoice(price="13.00"))).new


async def test_a_test_takes_neither_the_key_nor_the_number_of_production(unattended):
    trial = await send(unattended, invoice(), key="one", test=True)
    real = await send(unattended, invoice(price="13.00"), key="one")

    assert (real.new, real.written.test, real.written.interchange_control) == (True, False, 2)
    assert (await send(unattended, invoice(), key="one", test=True)).written.id == trial.written.id
    with pytest.raises(CrossdockError, match=BEFORE):
        await send(unattended, invoice(), key="two", test=True)


@pytest.mark.both_stores
async def test_what_was_sent_in_format_1_counts(unattended, monkeypatch):
    monkeypatch.setattr(originating, "AT_A_TIME", 2)
    for number in "ABCDE":
        await send(unattended, invoice(number), key=number)
    trial = (await send(unattended, invoice("T"), key="T", test=True)).written
    as_it_was_named = "o" + sha256(encode(["abcd", "T"])).hexdigest()[:19]
    records = unattended.site.records
    rename = outbound.update().where(outbound.c.id == trial.id).values(id=as_it_was_named)
    await records.write(lambda connection: connection.execute(rename))
    await records.write(migrations.downgrade, "0001")
    await records.write(migrations.upgrade)

    order = originating.Order("abcd", "810", invoice("E"), "again", test=False)
    assert BEFORE in (await operating.dry_run(unattended.site, order)).findings[0].message
    with pytest.raises(CrossdockError, match=BEFORE):
        await send(unattended, invoice("E"), key="again")
    assert not (await send(unattended, invoice("T"), key="T", test=True)).new
    assert [(await send(unattended, invoice("T"), key="T")).new for _ in range(2)] == [True, False]


async def test_a_number_that_was_accepted_is_not_freed_by_the_rejection_of_a_repeat(unattended):
    first = (await send(unattended, invoice())).written
    await unattended.deliver(verdict(1, "A"))
    await again(unattended, first.id)
    await unattended.deliver(verdict(1, "R", control=2))

    assert [one.verdict for one in await written(unattended)][:1] == ["rejected"]
    assert not (await send(unattended, invoice())).new
    with pytest.raises(CrossdockError, match=f"{BEFORE}.*was accepted"):
        await send(unattended, invoice(), key="other")


@pytest.mark.parametrize("refused", [True, False])
@pytest.mark.parametrize("kind", ["invoice", "correction", "cancellation"])
async def test_a_failed_send_is_given_up_for_whatever_follows_under_its_number(pushing, kind, refused):
    first = (await send(pushing, invoice())).written
    await pushing.attempt_sends(lambda *_: "failed", refused=refused)

    second = await send(pushing, invoice(price="13.00", kind=kind), force=kind == "invoice")

    assert second.closed == [first.id]
    assert not any(line.done for line in await pushing.operate("retry", first.id))
    assert [one.state for one in await pushing.site.records.read(sends.where)] == ["abandoned", "pending"]
    with pytest.raises(CrossdockError, match=f"has gone since in {second.written.id}"):
        await again(pushing, first.id)


async def test_an_original_that_fails_after_its_correction_has_gone_is_retried_only_by_force(pushing):
    async def states():
        return [one.state for one in await pushing.site.records.read(sends.where)]

    first = (await send(pushing, invoice())).written
    second = (await send(pushing, invoice(price="13.00", kind="correction"))).written
    await pushing.attempt_sends(lambda *_: "refused")
    await pushing.operate("retry", second.id)

    [line] = await pushing.operate("retry", first.id)

    assert (f"has gone since in {second.id}" in str(line), await states()) == (True, ["failed", "pending"])
    await pushing.operate("retry", first.id, force=True)
    assert await states() == ["pending", "pending"]


async def test_a_document_that_takes_its_number_back_ends_the_failed_send_of_the_other(pushing):
    first = (await send(pushing, invoice())).written
    await pushing.attempt_sends(lambda *_: "refused")
    second = (await send(pushing, invoice(price="13.00"))).written
    await pushing.attempt_sends(lambda *_: "refused")

    assert (await again(pushing, first.id)).closed == [second.id]


async def test_what_was_rejected_goes_as_a_new_document_and_once(unattended):
    sent = [await send(unattended, invoice())]
    for group in (1, 2):
        await unattended.deliver(verdict(group, "R", control=group))
        sent += [await send(unattended, invoice()), await send(unattended, invoice(), force=True)]

    assert [(one.new, one.written.group_control) for one in sent] == [
        (True, 1), (True, 2), (False, 2), (True, 3), (False, 3)
    ]  # fmt: skip


async def test_under_a_key_of_its_own_what_was_rejected_goes_anew_only_by_force(unattended):
    first = await send(unattended, invoice(), key="one")
    await unattended.deliver(verdict(1, "R"))

    with pytest.raises(CrossdockError, match=f"{first.written.id}, which abcd rejected"):
        await send(unattended, invoice(), key="one")
    assert [(await send(unattended, invoice(), key="one", force=force)).new for force in (True, True, False)] == [
        True, False, False
    ]  # fmt: skip
