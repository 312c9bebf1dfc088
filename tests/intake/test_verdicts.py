"""What is done with each kind of document, and that its sender is told just that."""

import re

import pytest

from crossdock.records import counters
from crossdock.simulation.documents import freight_invoice, interchange
from tests.harness import ROUTE_210, partner

INVOICE = freight_invoice("INV-1")
PLAIN = interchange([INVOICE])
NINE_NINE_SEVEN = interchange([["AK1*SM*7", "AK9*A*1*1*1"]], kind="997")


def said(answers):
    return [" ".join(re.findall(r"(?:AK[59]|TA1)\*[^~]*", text)) for text in answers]


@pytest.mark.parametrize(
    ("data", "route", "status", "cause", "answers"),
    [
        (PLAIN, {}, "accepted", None, ["AK5*A AK9*A*1*1*1"]),
        (PLAIN, {"acknowledge": False}, "accepted", None, []),
        (NINE_NINE_SEVEN, {"document": "*"}, "accepted", None, []),
        (NINE_NINE_SEVEN.replace(b"SE*4", b"SE*5"), {"document": "997"}, "review", "bad_envelope", []),
        (interchange([INVOICE], sender="02/WHO", wants_ta1=True), {}, "review", "unknown_sender", []),
        (interchange([INVOICE], sender="02/WXYZ", wants_ta1=True), {}, "review", "sender_not_allowed", []),
        (interchange([INVOICE], receiver="ZZ/OTHER"), {}, "review", "wrong_receiver", []),
        (PLAIN.replace(b"GE*1*", b"GE*2*"), {}, "review", "bad_envelope", ["AK5*R AK9*R*2*1*0*5"]),
        (PLAIN.replace(b"IEA*1*", b"IEA*2*"), {}, "review", "bad_envelope", ["AK5*R AK9*R*1*1*0"]),
        (PLAIN.replace(b"*124500**", b"*1245.00**"), {}, "review", "not_conformant", ["AK5*R*5 AK9*R*1*1*0"]),
        (
            PLAIN.replace(b"*124500**", b"*1245.00**"),
            {"check_conformance": False},
            "review",
            "mapping_failed",
            ["AK5*A AK9*A*1*1*1"],
        ),
        (PLAIN, {"document": "810"}, "review", "no_route", []),
        (PLAIN, {"group_receiver": "OTHER"}, "review", "no_route", []),
        (PLAIN, {"spec": "x12/none"}, "review", "spec_missing", ["AK5*A AK9*A*1*1*1"]),
        (PLAIN, {"spec": "x12/810"}, "review", "spec_missing", ["AK5*A AK9*A*1*1*1"]),
        (PLAIN, {"action": "review"}, "review", "routed_to_review", ["AK5*A AK9*A*1*1*1"]),
        (interchange([INVOICE], test=True), {}, "review", "test_traffic", ["AK5*A AK9*A*1*1*1"]),
        (
            interchange([INVOICE], wants_ta1=True),
            {},
            "accepted",
            None,
            ["TA1*000000001*260916*0830*A*000", "AK5*A AK9*A*1*1*1"],
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_the_verdict_and_the_answer(unattended, data, route, status, cause, answers):
    unattended.reconfigure(partners={"abcd": partner(routes=[ROUTE_210 | route]), "wxyz": partner("02/WXYZ")})

    [document] = await unattended.deliver(data)

    assert (document.status, document.cause) == (status, cause)
    assert said(await unattended.mailbox() + await unattended.mailbox("wxyz")) == answers
    assert bool(await unattended.released()) == (status == "accepted" and document.type == "210")


async def test_a_truncated_interchange_that_asks_for_a_ta1_is_told_so(unattended):
    assert await unattended.deliver(interchange([INVOICE], wants_ta1=True)[:-50]) == []
    assert said(await unattended.mailbox()) == ["TA1*000000001*260916*0830*R*023"]


async def test_a_duplicate_is_answered_in_a_mixed_group_or_where_the_partner_wants_it(unattended):
    await unattended.deliver(PLAIN)
    await unattended.deliver(interchange([INVOICE], control=2))
    await unattended.deliver(interchange([INVOICE, freight_invoice("INV-2")], control=3))
    unattended.reconfigure(partners={"abcd": partner(acknowledge_duplicates=True)})
    await unattended.deliver(interchange([INVOICE], control=4))

    assert said(await unattended.mailbox()) == ["AK5*A AK9*A*1*1*1", "AK5*A AK5*A AK9*A*2*2*2", "AK5*A AK9*A*1*1*1"]


async def test_a_route_can_accept_with_no_destination(unattended):
    unattended.reconfigure(partners={"abcd": partner(routes=[ROUTE_210 | {"action": "accept"}])})

    [document] = await unattended.deliver(PLAIN)

    assert (document.status, document.dispatch, document.acknowledgement) == ("accepted", "none", "sent")


async def test_twins_in_one_file_are_caught(unattended):
    found = await unattended.deliver(interchange([INVOICE, INVOICE, freight_invoice("inv-1", shipment="SINV-1")]))

    assert [(document.status, document.cause) for document in found] == [
        ("accepted", None),
        ("duplicate", None),
        ("review", "sent_again"),
    ]


async def test_claims_are_apart_for_each_partner_and_for_test_traffic(unattended):
    unattended.reconfigure(partners={"abcd": partner(carries="wxyz"), "wxyz": partner("02/WXYZ", outbound="")})

    found = await unattended.deliver(
        interchange([INVOICE], test=True)
        + PLAIN
        + interchange([freight_invoice("INV-1", carrier="WXYZ")], sender="02/WXYZ")
    )

    assert [(document.partner, document.status) for document in found] == [
        ("abcd", "review"),
        ("abcd", "accepted"),
        ("wxyz", "accepted"),
    ]
    assert [text.split("*")[13] for text in await unattended.mailbox()] == ["000000001", "000000002", "000000001"]


async def test_a_currency_that_is_not_stated_is_the_partners_or_none(unattended):
    [without] = await unattended.deliver(PLAIN)
    unattended.reconfigure(partners={"abcd": partner(currency="cad")})
    [configured] = await unattended.deliver(interchange([freight_invoice("INV-2")]))

    assert b'"currency":null' in bytes(without.data)
    assert b'"currency":"CAD"' in bytes(configured.data)


async def test_control_numbers_can_be_set_forward_and_wrap(unattended):
    assert (await unattended.command("counters", "abcd", "--interchange", "999999999")).returncode == 0
    assert (await unattended.command("counters", "abcd", "--interchange", "5")).returncode == 1

    for number in (1, 2):
        await unattended.deliver(interchange([freight_invoice(f"INV-{number}")]))

    assert [text.split("*")[13] for text in await unattended.mailbox()] == ["999999999", "000000001"]
    assert await unattended.site.records.read(counters.upcoming, "abcd") == {"interchange": 2, "group": 3}


async def test_a_route_is_chosen_by_receiver(unattended):
    unattended.reconfigure(
        organization={"name": "Auditors", "ids": [{"qualifier": "ZZ", "id": name} for name in ("SHIPPER", "OTHER")]},
        partners={"abcd": partner(routes=[{"document": "210", "receiver": "OTHER"}, ROUTE_210])},
    )

    found = await unattended.deliver(PLAIN + interchange([freight_invoice("INV-2")], receiver="ZZ/OTHER"))

    assert [(document.status, document.cause) for document in found] == [
        ("accepted", None),
        ("review", "routed_to_review"),
    ]


async def test_a_partner_may_have_999s(unattended):
    unattended.reconfigure(partners={"abcd": partner(acknowledge_with="999")})

    await unattended.deliver(interchange([INVOICE], release="005010"))

    assert [("ST*999*" in answer, "IK5*A" in answer) for answer in await unattended.mailbox()] == [(True, True)]


async def test_one_bad_document_spoils_no_other_and_only_it_is_rejected(unattended):
    bad = freight_invoice("INV-2", date="20260231")

    found = await unattended.deliver(interchange([INVOICE, bad, freight_invoice("INV-3")]))

    assert [document.status for document in found] == ["accepted", "review", "accepted"]
    assert sorted(await unattended.released()) == [found[0].id, found[2].id]
    assert said(await unattended.mailbox()) == ["AK5*A AK5*R*5 AK5*A AK9*P*3*3*2"]


@pytest.mark.parametrize(
    ("data", "route", "note"),
    [
        (interchange([INVOICE], sender="02/WHO"), {}, "no trading partner matched the interchange sender"),
        (PLAIN, {"document": "810"}, "partner abcd has no route for 210 inbound"),
        (PLAIN, {"spec": "off"}, "spec 'off' not found, or disabled"),
        (PLAIN, {"spec": "wrong"}, "mapping failed: dueDate"),
    ],
    ids=["partner", "route", "spec", "mapping"],
)
async def test_each_stage_that_fails_names_its_cause(unattended, data, route, note):
    (unattended.root / "specs").mkdir()
    (unattended.root / "specs/off.yaml").write_text("extends: x12/210\ndisabled: true\n")
    wrong = "extends: x12/210\nfields: {dueDate: {from: ITD06, required: true}}\n"
    (unattended.root / "specs/wrong.yaml").write_text(wrong)
    unattended.reconfigure(partners={"abcd": partner(routes=[ROUTE_210 | route])})

    [held] = await unattended.deliver(data)

    assert (held.status, held.note[: len(note)]) == ("review", note)


async def test_what_was_not_checked_is_never_called_conformant(unattended):
    routes = [ROUTE_210 | {"check_conformance": False}, ROUTE_210 | {"document": "*"}]
    unattended.reconfigure(partners={"abcd": partner(routes=routes)})

    found = await unattended.deliver(PLAIN + interchange([["BX*00*J*PP"]], kind="404"))

    assert [(one.status, one.conformance_checked, one.conformant) for one in found] == [("accepted", False, False)] * 2


@pytest.mark.both_stores
async def test_our_ids_cannot_be_put_in_an_order_that_would_let_a_rebill_through(unattended):
    def ours(*names):
        return {"name": "Example Shipper", "ids": [{"qualifier": "ZZ", "id": name} for name in names]}

    bill = b'{"invoiceNumber": "INV-7", "invoiceDate": "2026-09-14", "total": "180.00"}'
    unattended.reconfigure(partners={"abcd": partner(routes=[{"document": "*", "action": "audit"}])})
    await unattended.deliver(bill)

    unattended.reconfigure(organization=ours("NEW", "SHIPPER"))
    [rebill] = await unattended.deliver(bill.replace(b"180", b"190"))
    assert rebill.cause == "sent_again"
    assert "keep SHIPPER first" in unattended.site.problem

    unattended.reconfigure(organization=ours("SHIPPER", "NEW"))
    assert len((await unattended.site.config()).organization.ids) == 2


async def test_a_partner_with_no_interchange_id_keeps_its_claims_through_a_rename(unattended):
    settings = partner(ids=[], routes=[{"document": "*", "action": "audit"}])
    bill = b'{"invoiceNumber": "INV-7", "invoiceDate": "2026-09-14", "total": "180.00"}'
    unattended.reconfigure(partners={"old": settings})
    [first] = await unattended.deliver(bill, "old")

    unattended.reconfigure(partners={"new": settings})
    assert list((await unattended.site.config()).partners) == ["old"]
    assert "renamed_from: old" in unattended.site.problem

    unattended.reconfigure(partners={"new": settings | {"renamed_from": "old"}})
    [twin] = await unattended.deliver(bill, "new")
    assert twin.duplicate_of == first.id

    for partners in ({}, {"another": settings}):
        unattended.reconfigure(partners=partners)
        assert list((await unattended.site.config()).partners) == list(partners)
