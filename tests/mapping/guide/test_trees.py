"""The rule language, in XML and JSON."""

import json

import pytest

from crossdock.files.yaml_file import PlacedError
from tests.mapping.documents import own_spec
from tests.mapping.guide.guided import found

XML = """<Order type="drop"><Id scheme="gln">4012345000008</Id>
<Line><Qty>2</Qty><Price>1.50</Price><Sku>A</Sku></Line><Line><Qty>1</Qty><Price>4</Price><Sku>A</Sku><Note/></Line>
<Total>7.00</Total></Order>"""
JSON = json.dumps(
    {
        "type": "drop",
        "id": "4012345000008",
        "lines": [{"qty": 2, "price": "1.50", "sku": "A"}, {"qty": 1, "price": 4, "sku": "A", "note": ""}],
        "total": "7.00",
    }
)


def codes(standard, rule, text):
    return [issue.code for issue in found(own_spec(f"standard: {standard}\nguide:\n  {rule}"), text)]


@pytest.mark.parametrize(
    ("in_xml", "in_json", "expected"),
    [
        ("Buyer/Name: required", "buyer.name: required", ["element_missing"]),
        ("Buyer: {each: {Name: required}}", "buyer: {each: {name: required}}", []),
        ("Line/Note: required", "lines.note: required", ["element_missing"] * 2),
        ("Total: forbidden", "total: forbidden", ["element_forbidden"]),
        ("Line: {occurs: 1}", "lines: {occurs: 1}", ["segment_repeated"]),
        ("'@type': {codes: [stock]}", "type: {codes: [stock]}", ["invalid_code"]),
        (".//Sku: {length: 2..}", "lines.sku: {length: 2..}", ["element_too_short"] * 2),
        ("Line/Sku: {unique: true}", "lines.sku: {unique: true}", ["value_repeated"]),
        ("Id: {checkDigit: gln, when: '@scheme = gln'}", "id: {checkDigit: gln}", ["wrong_check_digit"]),
        ("Id: {type: date}", "id: {type: date}", ["invalid_date"]),
        ("Total: {equals: sum(Line/Qty * Price)}", "total: {equals: sum(lines.qty * price)}", []),
        ("Total: {equals: count(Line)}", "total: {equals: count(lines)}", ["value_mismatch"]),
        ("Line/Price: {atMost: 1, when: Qty > 1}", "lines.price: {atMost: 1, when: qty > 1}", ["value_mismatch"]),
        (
            "Line/Store: {usage: required, when: /@type = drop}",
            "lines.store: {usage: required, when: /type = drop}",
            ["dependent_element_missing"] * 2,
        ),
        ("Line: {oneOrNone: [Qty, Sku]}", "lines: {oneOrNone: [qty, sku]}", ["exclusion_violated"] * 2),
        (".: {allOrNone: [Total, Tax]}", ".: {allOrNone: [total, tax]}", ["conditional_element_missing"]),
        ("Line[Qty='1']/Price: {pattern: '1.*'}", "lines[qty=1].price: {pattern: '1.*'}", ["pattern_mismatch"]),
        ("Sum | Total: required", "sum | total: required", []),
    ],
)
def test_a_rule_means_the_same_in_both(in_xml, in_json, expected):
    assert (codes("xml", in_xml, XML), codes("json", in_json, JSON)) == (expected, expected)


def test_a_finding_has_its_line():
    [issue] = found(own_spec("standard: json\nguide: {'lines[1].store': required}"), JSON)

    assert (issue.position, issue.message) == (10, "store is required, and the lines on line 10 has none")


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("guide: {'cac:Line': required}", "not under `namespaces`"),
        ("guide: {Line: {syntax: P0102}}", "allOrNone"),
        ("guideLayout: BEG!", "only for X12 and EDIFACT"),
    ],
)
def test_a_mistake_says_what_to_write(text, advice):
    with pytest.raises(PlacedError, match=f"line 2.*{advice}"):
        own_spec(f"standard: xml\n{text}")


@pytest.mark.parametrize("path", ["lines/number", "$.lines.number"])
def test_a_json_path_takes_dots(path):
    with pytest.raises(PlacedError, match=r"write lines\.number"):
        own_spec(f"standard: json\nguide: {{{path}: {{length: 4}}}}")


def test_two_values_are_compared_within_each_line():
    def rule(condition):
        return f"store: {{usage: required, when: {condition}}}"

    assert codes("json", rule("lines.qty > value(lines.price)"), JSON) == ["dependent_element_missing"]
    assert codes("json", rule("lines.qty = value(lines.price)"), JSON) == []


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("total: {equals: sum(lines.qty * price)}", []),
        ("total: {type: decimal, atMost: 1000}", ["value_mismatch"]),
        ("day: {type: date, atLeast: 2027-01-31}", []),
        ("day: {atMost: 20270131}", ["value_mismatch"]),
        ("store: {usage: required, when: day = 2027-02-01 and total = 1234.5}", ["dependent_element_missing"]),
    ],
)
def test_a_rule_reads_values_in_the_partner_s_formats(rule, expected):
    spec = own_spec(f"standard: json\nguide:\n  {rule}").with_formats("DD.MM.YYYY", ",")
    text = json.dumps({"day": "01.02.2027", "total": "1.234,50", "lines": [{"qty": 0.5, "price": "2.469"}]})

    assert [issue.code for issue in found(spec, text)] == expected
