"""Approve, reject, replay and answer, against real records."""

import pytest

from console.views import dossiers
from crossdock.acts import handler
from crossdock.errors import CrossdockError
from crossdock.records import counters, documents, events
from crossdock.records.documents import Filter
from crossdock.simulation.documents import freight_invoice, interchange
from tests.harness import ROUTE_210, partner

INVOICE = freight_invoice("INV-1")
REBILL = freight_invoice("INV-1", cents=130_000)
NO_SCAC = [INVOICE[0].removesuffix("*ABCD"), *INVOICE[1:]]
REVIEWED = {"abcd": partner(routes=[ROUTE_210 | {"action": "review", "on_approve": "audit"}])}


async def test_approval_releases_to_on_approve_once_and_sends_the_partner_nothing(unattended):
    unattended.reconfigure(partners=REVIEWED)
    [held] = await unattended.deliver(interchange([INVOICE]))

    first, second = [await unattended.act("approve", held, actor=name, note="rate checked") for name in ("ap", "ar")]

    assert (first.done, first.outcome) == (True, "approved, and released to audit")
    assert (second.done, second.outcome.startswith("it is approved already (ap got there first")) == (False, True)
    assert "redispatch" not in second.outcome
    happened = await unattended.site.records.read(events.of, held.delivery, held.id)
    assert [(one.actor, one.note, one.done) for one in happened] == [
        ("ap", "rate checked", True),
        ("ar", "rate checked", False),
    ]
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
    assert reason in outcome.outcome
    assert await unattended.released() == []


async def test_what_is_approved_is_what_was_seen(unattended):
    unattended.reconfigure(partners=REVIEWED)
    [held] = await unattended.deliver(interchange([INVOICE]))
    unattended.write_spec("fields: {total: {from: LX/L104}}")

    assert "replay it" in (await unattended.act("approve", held)).outcome


async def test_a_rebill_is_released_only_by_force_or_after_the_first_is_rejected(unattended):
    unattended.reconfigure(partners=REVIEWED)
    [first], [rebill] = [await unattended.deliver(interchange([content])) for content in (INVOICE, REBILL)]

    assert first.id in (await unattended.act("approve", rebill)).outcome
    await unattended.act("reject", first)

    assert (await unattended.act("approve", rebill)).done
    assert await unattended.released() == [rebill.id]


async def test_a_forced_release_keeps_the_claim_after_the_first_holder_is_rejected(unattended):
    unattended.reconfigure(partners=REVIEWED)
    [first], [rebill] = [await unattended.deliver(interchange([content])) for content in (INVOICE, REBILL)]
    await unattended.act("approve", rebill, force=True)

    assert rebill.id in (await unattended.act("approve", first)).outcome
    await unattended.act("reject", first)

    [third] = await unattended.deliver(interchange([freight_invoice("INV-1", cents=1)]))
    assert (third.cause, third.related_to) == ("sent_again", rebill.id)


async def test_a_document_frees_only_its_own_claims_and_not_those_of_its_batch(unattended):
    unattended.reconfigure(partners={"abcd": partner(routes=[ROUTE_210 | {"action": "accept"}])})
    first, rebill = await unattended.deliver(interchange([INVOICE, REBILL]))
    unattended.write_spec("business_key: [invoiceNumber, total]")
    await unattended.act("replay", first)  # which leaves it a claim on the key that its row no longer names
    await unattended.act("reject", first, force=True)
    unattended.write_spec("")

    await unattended.act("replay", first, rebill, force=True)
    await unattended.act("reject", rebill, force=True)

    [third] = await unattended.deliver(interchange([freight_invoice("INV-1", cents=1)]))
    assert (third.cause, third.related_to) == ("sent_again", first.id)


@pytest.mark.parametrize("batch", [1, 2, 500])
async def test_of_twins_and_rebills_in_one_act_only_the_oldest_is_released(unattended, monkeypatch, batch):
    monkeypatch.setattr(handler, "BATCH", batch)
    held = await unattended.deliver(interchange([INVOICE, INVOICE, REBILL, freight_invoice("INV-2")], sender="02/NEW"))
    unattended.reconfigure(
        partners={"abcd": partner(ids=[{"qualifier": "02", "id": name} for name in ("ABCD", "NEW")])}
    )

    lines = await unattended.operate("replay", held[0].delivery, all=True)

    assert [one.status for one in await unattended.documents()] == ["accepted", "superseded", "review", "accepted"]
    assert [line.done for line in lines] == [True] * 4
    assert lines[1].outcome == f"superseded by {held[0].id}"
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
    assert "force" in (await unattended.act("approve", rejected)).outcome
    unattended.write_spec("rules: {relax: [B311]}")

    assert [(await unattended.act("replay", rejected)).done for _ in range(2)] == [True, False]
    assert (await unattended.document(rejected.id)).cause == "rejection_sent"

    [correction] = await unattended.deliver(interchange([INVOICE], control=2))
    assert (correction.status, (await unattended.document(rejected.id)).status) == ("accepted", "superseded")


async def test_force_in_bulk_releases_what_our_997_rejected_and_nothing_that_could_be_paid_twice(unattended):
    def without_scac(number, **changes):
        first, *rest = freight_invoice(number, **changes)
        return [first.removesuffix("*ABCD"), *rest]

    [paid] = await unattended.deliver(interchange([INVOICE]))
    rebill, *rejected = await unattended.deliver(
        interchange([without_scac("INV-1", cents=5), without_scac("INV-2"), without_scac("INV-3")], control=2)
    )
    assert not any(line.done for line in await unattended.operate("approve", which=Filter(), force=True))
    unattended.write_spec("rules: {relax: [B311]}")
    await unattended.operate("replay", which=Filter())

    lines = await unattended.operate("approve", which=Filter(), force=True)

    assert [(line.done, line.override) for line in lines] == [(False, "force"), (True, "force"), (True, "force")]
    assert sorted(await unattended.released()) == [paid.id, *(one.id for one in rejected)]
    assert (await unattended.document(rebill.id)).cause == "sent_again"


@pytest.mark.parametrize(("verb", "override"), [("replay", "redispatch"), ("reject", "force"), ("retry", "force")])
async def test_an_override_that_could_pay_twice_never_goes_with_a_filter(unattended, verb, override):
    with pytest.raises(CrossdockError, match="never goes with `all` or a filter"):
        await unattended.operate(verb, which=Filter(), **{override: True})


async def test_several_duplicates_are_not_replayed_together(unattended):
    bills = interchange([INVOICE, freight_invoice("INV-2")])
    firsts, twins = await unattended.deliver(bills), await unattended.deliver(bills)

    lines = await unattended.operate("replay", *(twin.id for twin in twins))

    assert [(line.done, "it is a duplicate" in line.outcome) for line in lines] == [(False, True)] * 2
    assert sorted(await unattended.released()) == [first.id for first in firsts]
    assert (await unattended.act("replay", twins[0])).override == "duplicate"


async def test_a_renamed_destination_does_not_get_a_bill_again(unattended):
    [sent] = await unattended.deliver(interchange([INVOICE]))
    await unattended.attempt_sends()
    renamed = {"erp": unattended.settings["destinations"]["audit"]}
    unattended.reconfigure(destinations=renamed, partners={"abcd": partner(routes=[ROUTE_210 | {"action": "erp"}])})

    line = await unattended.act("replay", sent)

    assert (line.done, "erp may be the same system" in line.outcome) == (False, True)
    assert await unattended.released() == [sent.id]
    assert (await unattended.act("replay", sent, force=True)).outcome == "accepted, and released to erp"


@pytest.mark.parametrize(
    "edit", ["fields: {shipmentId: N902(01=BM)}", "business_key: [invoiceNumber, total]", "business_key: []"]
)
async def test_an_edit_to_a_spec_lets_no_rebill_through(unattended, edit):
    [before] = await unattended.deliver(interchange([INVOICE]))
    unattended.write_spec(edit)
    rebill, other = await unattended.deliver(interchange([REBILL, freight_invoice("INV-2")]))

    assert (rebill.cause, rebill.related_to, other.status) == ("sent_again", before.id, "accepted")
    assert not (await unattended.act("approve", rebill)).done


async def test_a_bill_that_was_claimed_under_an_edit_is_still_known_once_that_is_undone(unattended):
    unattended.write_spec("fields: {shipmentId: N902(01=BM)}")
    [first] = await unattended.deliver(interchange([INVOICE]))
    unattended.write_spec("")

    [rebill] = await unattended.deliver(interchange([REBILL]))

    assert rebill.related_to == first.id


async def test_a_new_id_of_ours_lets_no_rebill_through_that_names_no_receiver(unattended):
    bill = b'{"invoiceNumber": "INV-7", "invoiceDate": "2026-09-14", "total": "180.00"}'
    unattended.reconfigure(partners={"abcd": partner(routes=[{"document": "*", "action": "audit"}])})
    await unattended.deliver(bill)
    unattended.reconfigure(organization={"name": "Merged", "ids": [{"qualifier": "ZZ", "id": "MERGED"}]})

    [rebill] = await unattended.deliver(bill.replace(b"180", b"190"))

    assert rebill.cause == "sent_again"


@pytest.mark.parametrize("files", [1, 2])
@pytest.mark.both_stores
async def test_a_correction_supersedes_the_copy_that_could_not_be_mapped(unattended, files):
    bills = [[INVOICE[0], f"C3*{currency}", *INVOICE[1:]] for currency in ("US", "USD")]
    for some in [bills] if files == 1 else [bills[:1], bills[1:]]:
        await unattended.deliver(interchange(some))

    first, correction = await unattended.documents()

    assert (first.status, first.related_to, correction.status) == ("superseded", correction.id, "accepted")
    assert await unattended.alerts() == []


async def test_a_copy_is_no_duplicate_of_one_that_could_not_be_mapped_once_it_can_be(unattended):
    unattended.write_spec("fields: {dueDate: {from: ITD06, required: true}}")
    for _ in range(2):
        await unattended.deliver(interchange([INVOICE]))
    unattended.write_spec("")

    await unattended.deliver(interchange([INVOICE]))

    assert [one.status for one in await unattended.documents()] == ["superseded", "duplicate", "accepted"]


async def test_a_replay_that_moves_a_document_on_is_done(unattended):
    [held] = await unattended.deliver(interchange([INVOICE], sender="02/NEW"))
    unattended.reconfigure(partners={"abcd": partner("02/NEW", routes=[{"document": "210"}])})

    line = await unattended.act("replay", held)

    assert (line.done, line.outcome) == (True, "it is now held: the route's action is review")


async def test_an_act_applies_only_in_the_state_that_was_seen(unattended):
    [sent] = await unattended.deliver(interchange([INVOICE]))
    await unattended.attempt_sends()

    lines = [await unattended.act("replay", sent, redispatch=True, seen={sent.id: 0}, actor=name) for name in "ab"]

    assert [(line.done, "a got there first" in line.outcome) for line in lines] == [(True, False), (False, True)]
    assert len(await unattended.released()) == 2


async def test_the_same_id_gives_the_first_result_and_does_nothing(unattended):
    unattended.reconfigure(partners=REVIEWED)
    [first] = await unattended.deliver(interchange([INVOICE]))
    lines = await unattended.operate("approve", which=Filter(), id="monday")
    await unattended.deliver(interchange([freight_invoice("INV-2")]))

    assert await unattended.operate("approve", which=Filter(), id="monday") == lines
    assert await unattended.released() == [first.id]
    with pytest.raises(CrossdockError, match="belongs to another act"):
        await unattended.operate("reject", which=Filter(), id="monday")


@pytest.mark.parametrize(("verb", "status"), [("replay", "failed"), ("reject", "dismissed")])
async def test_a_failed_deliverys_id_names_the_failure_and_not_what_is_held_in_it(unattended, verb, status):
    [held] = await unattended.deliver(interchange([INVOICE], test=True) + b"ISA*00*cut")

    [line] = await unattended.operate(verb, held.delivery)

    assert (line.id, "name them" in line.outcome) == (held.delivery, False)
    assert [one.status for one in (*await unattended.deliveries(), *await unattended.documents())] == [status, "review"]


async def test_a_destination_gets_a_replayed_document_again_only_when_asked(unattended):
    [accepted] = await unattended.deliver(interchange([INVOICE]))
    await unattended.attempt_sends()

    assert "have it already" in (await unattended.act("replay", accepted)).outcome
    assert await unattended.released() == [accepted.id]

    await unattended.act("replay", accepted, redispatch=True)
    assert await unattended.released() == [accepted.id] * 2


async def test_test_traffic_never_reaches_on_approve(unattended):
    unattended.reconfigure(partners=REVIEWED)
    [held] = await unattended.deliver(interchange([INVOICE], test=True))

    assert (await unattended.act("approve", held)).outcome == "approved; its route has no destination for it"
    assert await unattended.released() == []


async def test_an_answer_waits_until_it_can_speak_of_the_whole_group(unattended):
    one, other = await unattended.deliver(interchange([INVOICE, freight_invoice("INV-2")], sender="02/NEW"))
    unattended.reconfigure(partners={"abcd": partner("02/NEW")})
    await unattended.act("replay", one)

    assert "replay those first" in (await unattended.act("answer", one)).outcome
    assert (await unattended.site.records.read(counters.upcoming, "abcd"))["interchange"] == 1

    await unattended.act("reject", other)
    assert [(await unattended.act("answer", one)).done for _ in range(2)] == [True, False]
    [answer] = await unattended.mailbox()
    assert "AK5*A~AK2*210*10002~AK5*R~AK9*P*2*2*1" in answer


async def test_an_approval_that_would_go_nowhere_is_refused_unless_the_route_means_that(unattended):
    unattended.reconfigure(partners={"abcd": partner(routes=[{"document": "210"}])})
    [held] = await unattended.deliver(interchange([INVOICE]))

    assert "`on_approve`" in (await unattended.act("approve", held)).outcome
    assert (await unattended.document(held.id)).status == "review"

    unattended.reconfigure(partners={"abcd": partner(routes=[{"document": "210", "on_approve": "accept"}])})
    assert (await unattended.act("approve", held)).outcome == "approved; its route has no destination for it"


@pytest.mark.parametrize("act", ["approve", "replay"])
async def test_whoever_is_told_to_force_a_superseded_copy_hears_of_the_one_that_was_paid(unattended, act):
    [rejected] = await unattended.deliver(interchange([NO_SCAC]))
    [correction] = await unattended.deliver(interchange([INVOICE], control=2))

    assert f"released beside {correction.id}" in (await unattended.act(act, rejected)).outcome


@pytest.mark.both_stores
async def test_a_replay_that_maps_otherwise_makes_a_version_and_changes_nothing_that_was_sent(unattended):
    async def versions():
        site = unattended.site
        [row] = await site.records.read(documents.by_ids, [sent.id])
        dossier = await site.records.read(dossiers.of_document, row, site.loaded)
        assert bytes(dossier.data) == next(bytes(one.data) for one in dossier.versions if one.shown)
        return [(one.total, one.released_to, one.shown) for one in dossier.versions]

    [sent] = await unattended.deliver(interchange([INVOICE]))
    await unattended.attempt_sends()
    unattended.reconfigure(partners={"abcd": partner(routes=[ROUTE_210 | {"unbalanced": "dispatch"}])})
    unattended.write_spec("fields: {total: {from: LX/L104}}")

    for _ in range(2):
        assert "kept as version 2 and not sent" in (await unattended.act("replay", sent)).outcome
    assert await versions() == [("1245.00", ["audit"], True), ("1120.50", [], False)]

    assert (await unattended.act("replay", sent, redispatch=True)).outcome.endswith("released to audit as version 2")
    assert await versions() == [("1245.00", ["audit"], False), ("1120.50", ["audit"], True)]
    [(_, [document], _)] = await unattended.attempt_sends()
    assert document["data"]["total"] == "1120.50"


LOOSER = "business_key: [invoiceNumber, total]"


async def test_a_held_bill_keeps_its_claim_when_it_is_approved_under_an_edited_spec(unattended):
    unattended.reconfigure(partners=REVIEWED)
    first, _ = await unattended.deliver(interchange([INVOICE, REBILL]))
    unattended.write_spec(LOOSER)

    await unattended.operate("approve", which=Filter())

    assert await unattended.released() == [first.id]


async def test_a_bill_that_came_under_an_edit_claims_by_the_spec_before_it_too(unattended):
    await unattended.deliver(interchange([freight_invoice("INV-0")]))
    unattended.write_spec(LOOSER)
    [first] = await unattended.deliver(interchange([INVOICE]))
    unattended.write_spec("")

    [rebill] = await unattended.deliver(interchange([REBILL]))

    assert (rebill.cause, rebill.related_to) == ("sent_again", first.id)


@pytest.mark.both_stores
async def test_a_rejection_frees_the_claims_made_under_every_spec(unattended):
    unattended.reconfigure(partners={"abcd": partner(routes=[ROUTE_210 | {"action": "accept"}])})
    [first] = await unattended.deliver(interchange([INVOICE]))
    unattended.write_spec(LOOSER)
    await unattended.act("replay", first)
    [rebill] = await unattended.deliver(interchange([REBILL]))

    await unattended.act("reject", first, force=True)

    assert (rebill.cause, (await unattended.act("approve", rebill)).done) == ("sent_again", True)


@pytest.mark.both_stores
async def test_force_in_bulk_leaves_a_bill_whose_correction_has_another_key(unattended):
    unattended.write_spec("rules: {require: [B309]}")
    mistaken = [segment.replace("20260915", "") for segment in freight_invoice("INV-1", shipment="S9")]
    [rejected] = await unattended.deliver(interchange([[one for one in mistaken if not one.startswith("N9")]]))
    [correction] = await unattended.deliver(interchange([INVOICE], control=2))
    unattended.write_spec("")

    await unattended.operate("replay", which=Filter(), force=True)
    [line] = await unattended.operate("approve", which=Filter(), force=True)

    assert (line.id, f"{correction.id} may be its correction" in line.outcome) == (rejected.id, True)
    assert await unattended.released() == [correction.id]


async def test_rejecting_a_failed_delivery_twice_does_not_reach_what_is_held_in_it(unattended):
    [held] = await unattended.deliver(interchange([INVOICE], test=True) + b"ISA*00*cut")

    lines = [(await unattended.operate("reject", held.delivery))[0] for _ in range(2)]

    assert ([line.done for line in lines], (await unattended.document(held.id)).status) == ([True, False], "review")


async def test_an_unmapped_bill_is_not_superseded_by_one_that_is_replayed_or_that_only_an_old_key_matches(unattended):
    unattended.write_spec("business_key: [invoiceNumber]")
    await unattended.deliver(interchange([freight_invoice("INV-0")]))
    unattended.write_spec("business_key: [invoiceNumber]\nfields: {dueDate: {from: ITD06, required: true}}")
    first, rebill, other = await unattended.deliver(interchange([INVOICE, REBILL, freight_invoice("INV-2")]))

    unattended.write_spec("business_key: [invoiceNumber]")
    await unattended.act("replay", rebill)
    unattended.write_spec("")
    await unattended.deliver(interchange([freight_invoice("INV-2", shipment="ANOTHER")]))

    assert [one.id for one in await unattended.documents(status="review")] == [first.id, other.id]


async def test_of_a_rejected_bill_and_its_rejected_correction_force_in_bulk_releases_the_correction(unattended):
    unattended.write_spec("rules: {require: [ITD06]}")
    [first], [correction] = [await unattended.deliver(interchange([bill])) for bill in (INVOICE, REBILL)]
    unattended.write_spec("")
    await unattended.operate("replay", which=Filter())

    lines = await unattended.operate("approve", which=Filter(), force=True)

    assert [(line.id, line.done) for line in lines] == [(first.id, False), (correction.id, True)]
    assert (lines[0].outcome, await unattended.released()) == (f"superseded by {correction.id}", [correction.id])
