"""The 812, REMADV, ORDCHG, APERAK, INVRPT and their kin."""

import pytest

from crossdock.mapping.spec import Circumstances
from crossdock.syntax.writer import UnwritableError
from tests.mapping.documents import BUILT_IN, reading, shown, write_body
from tests.specs.edifact_messages import MESSAGES, data_of, document
from tests.specs.x12_sets import SETS


def pick(items, *names):
    return [tuple(item[name] for name in names) for item in items]


def adjustment(amount="4250", flag="C"):
    return reading("812", SETS["812"].replace("*4250*C*", f"*{amount}*{flag}*"))


@pytest.mark.parametrize(
    ("amount", "flag", "total", "direction"),
    [("4250", "C", "-42.50", "credit"), ("4250", "D", "42.50", "debit"), ("0", "C", "0.00", "credit")],
)
def test_an_812_has_the_sign_of_its_flag(amount, flag, total, direction):
    found = adjustment(amount, flag)
    assert (found.mapped.total, found.data["direction"]) == (total, direction)


@pytest.mark.parametrize(
    ("amount", "flag"), [("-4250", "C"), ("-4250", "D"), ("4250", "X"), ("4250", ""), ("42.50", "C")]
)
def test_an_812_whose_amount_could_mean_two_things_is_not_mapped_and_keeps_its_number(amount, flag):
    found = adjustment(amount, flag)
    assert (found.data, found.mapped.number) == (None, "CM7")


def test_an_812_whose_line_could_mean_two_things_is_not_mapped():
    assert reading("812", SETS["812"].replace("*C*1*5000", "*C*1*-5000")).data is None


def test_an_812_is_written_from_its_signed_total_and_never_against_its_direction():
    spec = BUILT_IN.get("x12/812")
    data = {"adjustmentNumber": "7", "date": "2026-03-10", "handling": "A", "parties": [{"code": "VN", "name": "Mill"}]}
    for total, direction, written in (("-1.50", "credit", "*150*C*"), ("1.50", "debit", "*150*D*")):
        assert written in shown(spec, write_body(spec, data | {"total": total, "direction": direction}))
    with pytest.raises(UnwritableError):
        write_body(spec, data | {"total": "1.50", "direction": "credit"})


@pytest.mark.parametrize(
    ("name", "said", "instead"),
    [
        ("812", "*4250*C*", "*4000*D*"),
        ("812", "*P1*00", "*P1*05"),
        ("943", "W04*12", "W04*10"),
        ("947", "*-2*", "*-3*"),
    ],
)
def test_one_that_comes_again_with_other_content_has_the_same_business_key(name, said, instead):
    assert said in SETS[name]
    key = reading(name, SETS[name]).mapped.business_key
    assert key
    assert key == reading(name, SETS[name].replace(said, instead)).mapped.business_key


def test_inventory_adjustments_with_no_number_have_no_business_key():
    assert reading("947", SETS["947"].replace("*ADJ1", "")).mapped.business_key is None


def test_a_text_message_may_have_an_empty_line():
    assert reading("864", SETS["864"].replace("~MSG*Open", "~MSG* ~MSG*Open")).messages == []


def test_a_remittance_advice_says_what_was_paid_on_each_document():
    advice = data_of("REMADV")
    assert pick([advice], "total", "currency", "paymentDate") == [("40.00", "EUR", "2026-02-16")]
    assert pick(advice["lines"], "type", "reference", "invoiced", "paid") == [
        ("invoice", "INV-9", "49.50", "44.50"),
        ("creditNote", "CN-1", None, "-4.50"),
    ]
    assert pick(advice["lines"][0]["adjustments"], "reason", "amount", "notes") == [("3", "5.00", ["Damaged"])]
    assert pick(advice["lines"][0]["items"], "number", "paid") == [("1", "15.00")]


def test_a_remittance_advice_is_suspect_when_its_number_comes_again():
    spec, circumstances = BUILT_IN.get("edifact/REMADV"), Circumstances()
    bodies = (MESSAGES["REMADV"], MESSAGES["REMADV"].replace("RA-6+9", "RA-6+31"))
    [key] = {spec.business_key(spec.open(document("REMADV", body), circumstances), "") for body in bodies}
    assert key


def test_an_order_change_names_its_order_and_what_becomes_of_each_line():
    change = data_of("ORDCHG")
    assert pick([change], "purchaseOrder", "changeNumber", "kind") == [("PO-77", "C-2", "change")]
    assert pick(change["lines"], "change", "quantity") == [("changed", "120"), ("deleted", None)]
    assert data_of("ORDCHG", "BGM+230+PO-77+3 DTM+137:20260107:102 UNS+S")["kind"] == "change"


def test_an_application_error_says_what_was_rejected_and_why():
    advice = data_of("APERAK")
    assert (advice["status"], advice["references"][0]["value"]) == ("rejected", "INV-9")
    [error] = advice["errors"]
    assert (error["code"], error["notes"]) == ("Z17", ["No such order"])
    assert pick(error["references"], "value", "notes") == [("PO-78", ["Line 1"])]


def test_an_inventory_report_gives_each_figure_with_its_place_and_lot():
    first, second = (line["stock"] for line in data_of("INVRPT")["lines"])
    assert pick(first + second, "type", "quantity") == [("inStock", "300"), ("inStock", "20"), ("onHand", "0")]
    assert (first[0]["places"][0]["id"], first[1]["identities"][0]["values"]) == ("HALL-1", ["LOT-1"])


def test_an_inventory_report_of_a_later_directory_begins_each_figure_with_inv():
    body = "BGM+35+1 DTM+137:20260120:102 LIN+1 INV++1 QTY+145:3 QTY+17:4 LOC+18+A INV++2 QTY+145:5"
    stock = data_of("INVRPT", body)["lines"][0]["stock"]
    assert [(one["stockType"], pick(one["quantities"], "quantity")) for one in stock] == [
        ("1", [("3",), ("4",)]),
        ("2", [("5",)]),
    ]
