"""On the way out every finding refuses, and names the field of the data."""

import json

import pytest

from crossdock.mapping.composing import refusal, write_document
from crossdock.mapping.turnaround import turn_around
from tests.mapping.documents import BUILT_IN, own_spec, reading, shown

LINE = {"quantity": "10", "unit": "CA", "unitPrice": "6.00"}
INVOICE = {"invoiceNumber": "I1", "invoiceDate": "2027-01-04", "total": "60.00", "lines": [LINE]}
IDS = [{"code": "VN", "value": "A"}, {"code": "UP", "value": "614141000013"}]
ORDER = "BEG*00*SA*PO1**20270104~N1*ST*{name}*UL~PO1*1*10*EA*2.50**UP*614141000013~CTT*1"


def refused(spec, data, *release, **options):
    spec = BUILT_IN.get(spec) if isinstance(spec, str) else spec
    findings = write_document(spec, data, *release, **options).findings
    assert all(issue.message.startswith(f"{issue.field}: ") for issue in findings)
    return [(issue.field, issue.code) for issue in findings if issue.severity == "error"]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, []),
        ({"total": "600.00"}, [("total", "total_mismatch")]),
        ({"invoiceNumber": "9" * 23}, [("invoiceNumber", "element_too_long")]),
        ({"parties": [{"code": "BT", "name": "A"}, {"code": "ST", "id": "12", "name": "B"}]},
         [("parties[1].idType", "conditional_element_missing")]),
        ({"parties": [{"code": "ST", "idType": "UL", "id": "0614141000013"}]},
         [("parties[0].id", "wrong_check_digit")]),
        ({"parties": [{"code": "ST", "name": "A", "street": ["B", "C" * 56], "state": "O"}]},
         [("parties[0].street", "element_too_long"), ("parties[0].state", "element_too_short")]),
        ({"parties": [{"code": "ST", "name": "A", "contacts": [{"phone": "1", "name": "B" * 61}]}]},
         [("parties[0].contacts[0].name", "element_too_long")]),
        ({"lines": [LINE | {"productIds": IDS}]}, [("lines[0].productIds[1].value", "wrong_check_digit")]),
        ({"lines": [LINE | {"unit": None}]}, [("lines[0].unit", "conditional_element_missing")]),
        ({"references": [{"code": "IA", "value": "9" * 31}]}, [("references[0].value", "element_too_long")]),
        ({"shipmentId": "9" * 31}, [("shipmentId", "element_too_long")]),
    ],
)  # fmt: skip
def test_the_built_in_guide_refuses_by_field(change, expected):
    assert refused("x12/810", INVOICE | change) == expected


def test_a_length_is_that_of_the_release():
    assert refused("x12/810", INVOICE | {"shipmentId": "9" * 31}, "005010") == []


def test_edifact_is_held_to_its_lengths_and_check_digits():
    lines = [{"number": "1", "quantity": "1", "productIds": [{"code": "EN", "value": "4012345000008"}]}]
    order = {"purchaseOrder": "9" * 36, "orderDate": "2027-01-04", "lines": lines}

    assert refused("edifact/ORDERS", order) == [
        ("purchaseOrder", "element_too_long"),
        ("lines[0].productIds[0].value", "wrong_check_digit"),
    ]


def test_the_partner_s_guide_names_the_field_that_is_lacking():
    rules = (
        "{BIG04: required, N1(01=ST): required, REF(01=IA): required, IT1/PID: {usage: required, severity: warning}}"
    )

    assert refused(own_spec(f"extends: x12/810\nguide: {rules}"), INVOICE) == [
        ("purchaseOrder", "element_missing"),
        ("parties", "segment_missing"),
        ("references", "segment_missing"),
        ("lines[0].description", "segment_missing"),
    ]


def test_a_site_can_remove_a_built_in_rule():
    spec = own_spec("extends: x12/810\nsendingGuide: {//N1: {each: {N104(03=UL): ''}}}")

    assert refused(spec, INVOICE | {"parties": [{"code": "ST", "idType": "UL", "id": "12"}]}) == []


def test_the_rules_for_sending_do_not_judge_what_comes_in():
    assert reading("850", ORDER.format(name="A")).findings == []


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ("", []),
        ("guide: {BAK08: required}", [("sellerOrder", "element_missing")]),
        ("guide: {N1(01=SE): required}", [("parties", "segment_missing")]),
        ("guide: {BAK02: {codes: [AC]}, BAK03: {length: 9}, //ACK03: {codes: [CA]}}",
         [("ackType", "invalid_code")]),
        ("guide: {//ACK01: {codes: [IA]}}\nturnaroundDefaults: {lines: {responses: {when unit=EA: [{status: IB}]}}}",
         [("lines[0].responses[0].status", "invalid_code")]),
        ("turnaroundDefaults: {parties: {name: " + "B" * 61 + "}}",
         [("parties[0].name", "element_too_long"), ("parties[0].id", "conditional_element_missing")]),
        ("turnaroundDefaults: {lines: {responses: [{status: IA, dateCode: '068'}]}}",
         [("lines[0].responses[0].date", "conditional_element_missing")]),
    ],
)  # fmt: skip
def test_a_turnaround_is_refused_only_for_what_is_ours(own, expected):
    spec = own_spec(f"extends: x12/855\n{own}")
    answer = turn_around(reading("850", ORDER.format(name="A" * 61)).data, spec)

    assert refused(spec, answer, turnaround=True) == expected
    assert ("lines[0].productIds[0].value", "wrong_check_digit") in refused(spec, answer)


def test_a_refusal_lists_the_findings_and_counts_the_rest():
    spec = BUILT_IN.get("x12/810")
    findings = write_document(spec, INVOICE | {"total": "9000", "lines": [LINE | {"unit": "C"}] * 150}).findings
    lines = refusal(spec, findings).splitlines()

    assert (lines[0], len(lines), lines[-1]) == ("the 810 would not conform:", 22, "  and 130 more")


@pytest.mark.parametrize(
    ("case", "finding"),
    [
        ("810-wrong-total", ("total", "total_mismatch")),
        ("810-too-long", ("invoiceNumber", "element_too_long")),
        ("810-too-long", ("parties[0].name", "element_too_long")),
        ("856-one-sscc-twice", ("packages[2].marks[0].value", "value_repeated")),
    ],
)
def test_the_shared_cases_are_refused(case, finding, samples):
    assert finding in refused(f"x12/{case[:3]}", json.loads((samples / f"cases/sending/{case}.json").read_text()))


SSCC = "006141410000000012"
TEXT = "Organic green tea with jasmine, twenty bags in each box of card"
PRICED = {"quantity": "10", "unitPrice": "12.50"}


def written(name, data, *release):
    spec = BUILT_IN.get(name)
    body, findings = write_document(spec, data, *release)
    assert findings == []
    return shown(spec, body)


def test_text_is_wrapped_at_the_length_of_the_release():
    lines, parties = [{"number": "1", "quantity": "1", "description": TEXT}], [{"code": "BY", "name": TEXT}]
    order = {"purchaseOrder": "1", "orderDate": "2027-01-04", "notes": [f"{TEXT} {TEXT}"]}
    order |= {"parties": parties, "lines": lines}
    old, new = written("edifact/ORDERS", order), written("edifact/ORDERS", order, "D:01B:UN")
    halves = "Organic green tea with jasmine,:twenty bags in each box of card~"

    assert (f"NAD+BY+++{halves}" in old, f":::{halves}" in old, f"{TEXT}:{TEXT}~" in old) == (True, True, True)
    assert (f"NAD+BY+++{halves}" in new, f":::{TEXT}~" in new, f"{TEXT} {TEXT}~" in new) == (True, True, True)


def test_x12_names_streets_and_notes_go_on_in_their_further_elements():
    party = {"code": "ST", "name": TEXT, "additionalNames": ["Dock 4"], "street": [TEXT]}
    text = written("x12/810", INVOICE | {"parties": [party], "notes": [f"{TEXT} {TEXT}"]})

    assert "each box of~N2*card*Dock 4~N3*Organic green tea with jasmine, twenty bags in each box*of card~" in text
    assert text.count("~NTE*") == 2


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("x12/810", INVOICE | {"terms": [{"code": "1", "netDays": 3000}]},
         [("terms[0].code", "element_too_short"), ("terms[0].netDays", "element_too_long")]),
        ("x12/810", INVOICE | {"lines": [LINE | {"productIds": [IDS[0], {"code": "VNX", "value": "A"}]}]},
         [("lines[0].productIds[1].code", "element_too_long")]),
        ("x12/810", INVOICE | {"parties": [{"code": "ST", "name": "A", "street": list("abcde")}]},
         [("parties[0].street", "segment_repeated")]),
        ("x12/940", {"orderNumber": "1", "lines": [{"quantity": "1", "unit": "CA", "productIds": IDS}]},
         [("lines[0].productIds[1].value", "wrong_check_digit")]),
        ("x12/945", {"reportType": "F", "parties": [{"code": "ST", "name": "A"}],
                     "packages": [{"number": n, "marks": [{"code": "GM", "value": SSCC}]} for n in "12"]},
         [("packages[1].marks[0].value", "value_repeated")]),
        ("x12/204", {"shipmentId": "1", "purpose": "00", "paymentMethod": "prepaid",
                     "stops": [{"number": 1, "reason": "LD", "weight": "9"}]},
         [("stops[0].weightUnit", "conditional_element_missing")]),
    ],
)  # fmt: skip
def test_each_type_is_held_to_its_lengths_notes_limits_and_check_digits(name, data, expected):
    assert refused(name, data) == expected


def test_every_sscc_of_a_gin_is_checked():
    marks = [{"code": "33E", "identities": [{"code": "BJ", "values": [SSCC, SSCC, "123"]}]}]
    advice = {"shipmentId": "1", "levels": [{"packages": [{"count": 1, "marks": marks}]}]}

    assert [code for _, code in refused("edifact/DESADV", advice)] == ["value_repeated", "wrong_check_digit"]


def test_a_turnaround_may_repeat_more_address_lines_than_the_standard_allows():
    spec = BUILT_IN.get("x12/855")
    order = reading("850", "BEG*00*SA*PO1**20270104~N1*ST*A~N3*a*b~N3*c*d~N3*e~PO1*1*1*EA*1~CTT*1")

    assert refused(spec, turn_around(order.data, spec), turnaround=True) == []


@pytest.mark.parametrize(
    ("line", "is_sound"),
    [
        ({"amount": "125.00"}, True),
        ({"amount": "1250.00"}, False),
        ({"amount": "120.00"}, False),
        ({"amount": "120.00", "charges": [{"kind": "allowance", "amount": "-5.00"}]}, True),
        ({"amount": "1.25", "pricePer": "100"}, True),
        ({"amount": "1000.00", "quantity": "3000", "unitPrice": "0.3333"}, True),
    ],
)
def test_a_line_s_amount_is_its_quantity_times_its_price_with_its_charges(line, is_sound):
    data = INVOICE | {"total": line["amount"], "lines": [{"number": "1"} | PRICED | line]}

    assert refused("edifact/INVOIC", data) == ([] if is_sound else [("lines[0].amount", "total_mismatch")])


@pytest.mark.parametrize(
    ("quantity", "in_x12", "in_edifact"),
    [("10", "*10*CA*6.00~TDS*6000", "MOA+9:60.00"), ("-10", "*-10*CA*6.00~TDS*-6000", "MOA+9:-60.00")],
)
def test_a_credit_s_quantities_and_total_have_the_same_sign(quantity, in_x12, in_edifact):
    credit = INVOICE | {"kind": "credit", "total": "-60.00", "lines": [LINE | {"number": "1", "quantity": quantity}]}

    assert (in_x12 in written("x12/810", credit), in_edifact in written("edifact/INVOIC", credit)) == (True, True)


def test_a_correction_has_a_code_in_a_freight_bill_and_a_ship_notice():
    bill = INVOICE | {"carrier": "ABCD", "paymentMethod": "prepaid"}
    bill |= {"lines": [{"number": "1", "charges": [{"code": "400", "amount": "60.00"}]}]}
    notice = {"shipmentId": "A1", "date": "2027-01-04", "time": "10:30", "shipments": [{"id": "1"}]}

    assert "*6000*RB*" in written("x12/210", bill | {"kind": "correction"})
    assert written("x12/856", notice | {"kind": "correction"}).startswith("BSN*05*")


def test_an_allowance_that_is_positive_is_told_to_be_negative():
    charges = [{"kind": "allowance", "code": "C310", "amount": "2.50"}]
    [issue] = write_document(BUILT_IN.get("x12/810"), INVOICE | {"total": "57.50", "charges": charges}).findings

    assert (issue.field, issue.message.endswith("give it as a negative amount")) == ("charges[0].amount", True)
