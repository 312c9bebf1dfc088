"""Approve, reject, replay and answer, against real records."""

import pytest

from crossdock.records import counters
from crossdock.review import obeying
from crossdock.simulation.documents import freight_invoice, interchange
from tests.harness import ROUTE_210, partner

INVOICE = freight_invoice("INV-1")
REBILL = freight_invoice("INV-1", cents=130_000)
NO_SCAC = [INVOICE[0].removesuffix("*ABCD"), *INVOICE[1:]]
REVIEWED = {"abcd": partner(routes=[ROUTE_210 | {"action": "review", "on_approve": "audit"}])}


def write_spec(site, text):
    (site.root / "specs/x12").mkdir(parents=True, exist_ok=True)
    (site.root / "specs/x12/210.yaml").write_text(f"extends: x12/210\n{text}\n")


async def test_approval_releases_to_on_approve_once_and_sends_the_partner_nothing(unattended):
    unattended.reconfigure(partners=REVIEWED)
    [held] = await unattended.deliver(interchange([INVOICE]))

    first, second = [await unattended.act("approve", held, by="ap", note="rate checked") for _ in range(2)]

    assert (first.done, first.detail, first.actor, first.note) == (
        True,
        "approved, and released to audit",
        "ap",
        "rate checked",
    )
    assert (second.done, "approved already" in second.detail) == (False, True)
    assert await unattended.released() == [held.id]
    assert len(await unattended.mailbox()) == 1


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (interchange([INVOICE], sender="02/WXYZ"), "no partner has the sender's id"),
        (interchange([INVOICE], receiver="ZZ/OTHER"), "not addressed to us"),
        (interchange([["BIG*20260914*7", "TDS*100"]], kind="810"), "no route for the type"),
        (interchange([freight_invoice("INV-1", date="20260231")]), "no mapped object"),
    ],
)
async def test_an_approval_that_cannot_be_honoured_says_why_even_with_force(unattended, data, reason):
    [held] = await unattended.deliver(data)

    outcome = await unattended.act("approve", held, force=True)

    assert not outcome.done
    assert reason in outcome.detail
    assert await unattended.released() == []


async def test_what_is_approved_is_what_was_seen(unattended):
    unattended.reconfigure(partners=REVIEWED)
    [held] = await unattended.deliver(interchange([INVOICE]))
    write_spec(unattended, "fields: {total: {from: LX/L104}}")

    assert "replay it" in (await unattended.act("approve", held)).detail


async def test_a_rebill_is_released_only_by_force_or_after_the_first_is_rejected(unattended):
    unattended.reconfigure(partners=REVIEWED)
    [first], [rebill] = [await unattended.deliver(interchange([content])) for content in (INVOICE, REBILL)]

    assert first.id in (await unattended.act("approve", rebill)).detail
    await unattended.act("reject", first)

    assert (await unattended.act("approve", rebill)).done
    assert await unattended.released() == [rebill.id]


async def test_a_forced_release_keeps_the_claim_after_the_first_holder_is_rejected(unattended):
    unattended.reconfigure(partners=REVIEWED)
    [first], [rebill] = [await unattended.deliver(interchange([content])) for content in (INVOICE, REBILL)]
    await unattended.act("approve", rebill, force=True)

    assert rebill.id in (await unattended.act("approve", first)).detail
    await unattended.act("reject", first)

    [third] = await unattended.deliver(interchange([freight_invoice("INV-1", cents=1)]))
    assert (third.cause, third.related_to) == ("sent_again", rebill.id)


async def test_a_document_frees_only_its_own_claims_and_not_those_of_its_batch(unattended):
    unattended.reconfigure(partners={"abcd": partner(routes=[ROUTE_210 | {"action": "accept"}])})
    first, rebill = await unattended.deliver(interchange([INVOICE, REBILL]))
    write_spec(unattended, "business_key: [invoiceNumber, total]")
    await unattended.act("replay", first)  # which leaves it a claim on the key that its row no longer names
    await unattended.act("reject", first, force=True)
    write_spec(unattended, "")

    await unattended.act("replay", first, rebill, force=True)
    await unattended.act("reject", rebill, force=True)

    [third] = await unattended.deliver(interchange([freight_invoice("INV-1", cents=1)]))
    assert (third.cause, third.related_to) == ("sent_again", first.id)


@pytest.mark.parametrize("batch", [1, 2, 500])
async def test_of_twins_and_rebills_in_one_act_only_the_oldest_is_released(unattended, monkeypatch, batch):
    monkeypatch.setattr(obeying, "BATCH", batch)
    held = await unattended.deliver(interchange([INVOICE, INVOICE, REBILL, freight_invoice("INV-2")], sender="02/NEW"))
    unattended.reconfigure(
        partners={"abcd": partner(ids=[{"qualifier": "02", "id": name} for name in ("ABCD", "NEW")])}
    )

    await unattended.act("replay", held[0], all=True)

    twin = "superseded" if batch == 1 else "duplicate"  # a release supersedes the copies that are still held
    assert [one.status for one in await unattended.documents()] == ["accepted", twin, "review", "accepted"]
    assert sorted(await unattended.released()) == [held[0].id, held[3].id]


async def test_replaying_a_duplicate_by_its_id_processes_it_anyway(unattended):
    [first], [twin] = [await unattended.deliver(interchange([INVOICE], control=n)) for n in (1, 2)]

    assert not (await unattended.act("replay", twin, all=True)).done
    assert (await unattended.act("replay", twin)).done
    assert sorted(await unattended.released()) == [first.id, twin.id]


async def test_a_held_twin_becomes_a_duplicate_when_it_is_approved(unattended):
    [first] = await unattended.deliver(interchange([INVOICE]))
    [twin] = await unattended.deliver(interchange([INVOICE], sender="02/ABCD2"))
    unattended.reconfigure(
        partners={"abcd": partner(ids=[{"qualifier": "02", "id": name} for name in ("ABCD", "ABCD2")])}
    )

    assert not (await unattended.act("approve", twin)).done

    twin = await unattended.document(twin.id)
    assert (twin.status, twin.duplicate_of) == ("duplicate", first.id)


async def test_a_rejection_that_was_sent_is_not_undone_without_force(unattended):
    [rejected] = await unattended.deliver(interchange([NO_SCAC]))
    assert "AK4*11**1" in (await unattended.mailbox())[0]
    assert "force" in (await unattended.act("approve", rejected)).detail
    write_spec(unattended, "rules: {relax: [B311]}")

    assert not (await unattended.act("replay", rejected)).done
    assert (await unattended.document(rejected.id)).cause == "rejection_sent"

    [correction] = await unattended.deliver(interchange([INVOICE], control=2))
    assert (correction.status, (await unattended.document(rejected.id)).status) == ("accepted", "superseded")


async def test_force_never_goes_with_all(unattended):
    [held] = await unattended.deliver(interchange([NO_SCAC]))

    assert "never go with `all`" in (await unattended.act("approve", held, all=True, force=True)).detail
    assert await unattended.released() == []


async def test_a_destination_gets_a_replayed_document_again_only_when_asked(unattended):
    [accepted] = await unattended.deliver(interchange([INVOICE]))

    assert "have it already" in (await unattended.act("replay", accepted)).detail
    assert await unattended.released() == [accepted.id]

    await unattended.act("replay", accepted, redispatch=True)
    assert await unattended.released() == [accepted.id] * 2


async def test_test_traffic_never_reaches_on_approve(unattended):
    unattended.reconfigure(partners=REVIEWED)
    [held] = await unattended.deliver(interchange([INVOICE], test=True))

    assert (await unattended.act("approve", held)).detail == "approved; its route has no destination for it"
    assert await unattended.released() == []


async def test_an_answer_waits_until_it_can_speak_of_the_whole_group(unattended):
    one, other = await unattended.deliver(interchange([INVOICE, freight_invoice("INV-2")], sender="02/NEW"))
    unattended.reconfigure(partners={"abcd": partner("02/NEW")})
    await unattended.act("replay", one)

    assert "replay those first" in (await unattended.act("answer", one)).detail
    assert (await unattended.site.records.read(counters.upcoming, "abcd"))["interchange"] == 1

    await unattended.act("reject", other)
    assert [(await unattended.act("answer", one)).done for _ in range(2)] == [True, False]
    [answer] = await unattended.mailbox()
    assert "AK5*A~AK2*210*10002~AK5*R~AK9*P*2*2*1" in answer


async def test_an_approval_that_would_go_nowhere_is_refused_unless_the_route_means_that(unattended):
    unattended.reconfigure(partners={"abcd": partner(routes=[{"document": "210"}])})
    [held] = await unattended.deliver(interchange([INVOICE]))

    assert "`on_approve`" in (await unattended.act("approve", held)).detail
    assert (await unattended.document(held.id)).status == "review"

    unattended.reconfigure(partners={"abcd": partner(routes=[{"document": "210", "on_approve": "accept"}])})
    assert (await unattended.act("approve", held)).detail == "approved; its route has no destination for it"


@pytest.mark.parametrize("act", ["approve", "replay"])
async def test_whoever_is_told_to_force_a_superseded_copy_hears_of_the_one_that_was_paid(unattended, act):
    [rejected] = await unattended.deliver(interchange([NO_SCAC]))
    [correction] = await unattended.deliver(interchange([INVOICE], control=2))

    assert f"released beside {correction.id}" in (await unattended.act(act, rejected)).detail


async def test_the_record_of_a_released_bill_keeps_the_amount_that_was_sent(unattended):
    [sent] = await unattended.deliver(interchange([INVOICE]))
    write_spec(unattended, "fields: {total: {from: LX/L104}}")

    assert "takes `redispatch`" in (await unattended.act("replay", sent)).detail
    assert b'"total":"1245.00"' in bytes((await unattended.document(sent.id)).data)

    assert (await unattended.act("replay", sent, redispatch=True)).done
    assert b'"total":"1120.50"' in bytes((await unattended.document(sent.id)).data)
