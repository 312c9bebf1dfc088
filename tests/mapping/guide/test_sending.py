"""On the way out every finding refuses, and names the field of the data."""

import json

import pytest

from crossdock.mapping.composing import refusal, write_document
from crossdock.mapping.turnaround import turn_around
from tests.mapping.documents import BUILT_IN, own_spec, reading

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
