import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossdock.errors import CrossdockError
from crossdock.mapping.turnaround import turn_around
from tests.mapping.documents import BUILT_IN, NOW, own_spec, read_back, shown, write_body

INVOICE = {"invoiceNumber": "I1", "invoiceDate": "2026-03-01", "total": "124.17"}
PACKED = own_spec("""
    standard: edifact
    document: OWN
    version: D:96A:UN
    layout: DTM (CPS (LIN QTY)) (UNS! CNT)
    hierarchy: CPS
    counts: {UNS/CNT01.2(01=2): LIN}
    write: {always: {UNS01: S}, fill: {LIN01: $position}}
    fields:
      when: DTM01(01=137)
      pallets:
        each: CPS(03=3)
        fields:
          boxes:
            each: CPS(03=1)
            fields:
              lines: {each: LIN, fields: {quantity: {from: QTY01.2(01=12), type: decimal}}}
""")


def written(name, data, release=""):
    spec = BUILT_IN.get(f"x12/{name}")
    return shown(spec, write_body(spec, data, release))


def test_amounts_are_implied_and_dates_follow_the_release():
    assert written("810", INVOICE, "004010").startswith("BIG*20260301*I1")
    assert written("810", INVOICE, "003040").startswith("BIG*260301*I1")
    assert written("810", INVOICE).endswith("~TDS*12417~CTT*0")


def test_a_reference_goes_in_the_segment_of_its_release_and_only_once():
    data = INVOICE | {"paymentMethod": "prepaid", "carrier": "ABCD", "purchaseOrder": "P1"}
    listed = data | {"references": [{"type": "purchaseOrder", "value": "P1"}]}
    heading = "B3**I1**PP**20260301*12417****ABCD~"
    assert written("210", data) == written("210", listed) == heading + "N9*PO*P1"
    assert written("210", data, "005010") == written("210", listed, "005010") == heading + "L11*P1*PO"


def test_long_text_and_lists_of_values_take_as_many_segments_as_they_need():
    data = INVOICE | {"parties": [{"code": "ST", "street": ["a", "b", "c"]}], "lines": [{"description": "word " * 20}]}
    text = written("810", data)
    assert "N1*ST~N3*a*b~N3*c~" in text
    assert f"PID*F****{'word ' * 15}word~PID*F****word word word word~" in text


def test_nested_levels_are_numbered_and_counted():
    box = {"lines": [{"quantity": 5}]}
    assert shown(PACKED, write_body(PACKED, {"pallets": [{"boxes": [box, box]}, {"boxes": [box]}]})) == (
        "CPS+1++3~CPS+2+1+1~LIN+1~QTY+12:5~CPS+3+1+1~LIN+2~QTY+12:5~CPS+4++3~CPS+5+4+1~LIN+3~QTY+12:5~UNS+S~CNT+2:3"
    )


def test_the_levels_of_a_ship_notice_hang_from_its_shipment_unless_they_name_a_parent():
    data = {"shipmentId": "A", "date": "2026-03-03", "time": "10:15", "shipments": [{}]}
    assert written("856", data | {"lines": [{"quantity": "5", "unit": "EA"}]}) == (
        "BSN*00*A*20260303*1015~HL*1**S~HL*2*1*I~SN1**5*EA~CTT*2"
    )


@pytest.mark.parametrize(
    ("when", "text"),
    [
        ("2026-03-09", "20260309:102"),
        ("2026-03-09T14:05", "202603091405:203"),
        ("2026-03-09T14:05:30", "20260309140530:204"),
        ("2026-03-09T14:05Z", "202603091405UTC:303"),
        ("2026-03-09T14:05-05:30", "202603091405-0530:205"),
        ("2026-03-01/2026-03-07", "20260301-20260307:718"),
        ("14:05", "1405:401"),
    ],
)
def test_an_edifact_date_gets_the_format_code_that_fits_it(when, text):
    assert shown(PACKED, write_body(PACKED, {"when": when})).startswith(f"DTM+137:{text}~")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"totals": "1"}, "totals is not a field of this spec"),
        ({"lines": [{}, {"price": "1"}]}, r"lines\[1\].price is not a field"),
        ({"lines": {}}, "lines must be a list"),
        ({"lines": ["x"]}, r"lines\[0\] must be an object"),
        ({"total": 124.17}, "total must be text"),
        ({"total": True}, "total must be text"),
        ({"total": "ten"}, "total is 'ten', which is not a number"),
        ({"total": "124.175"}, "total is '124.175', which has more than the 2 decimal places"),
        ({"total": None}, "total is required"),
        ({"terms": [{"netDays": "30"}]}, r"terms\[0\].netDays must be a whole number"),
        ({"invoiceNumber": "1\x1cTDS"}, "invoiceNumber .* holds a control character"),
        ({"notes": ["a\nb"]}, r"notes\[0\] .* holds a control character"),
        ({"invoiceDate": "2026-02-30"}, "invoiceDate .* is not a date"),
        ({"invoiceDate": "2026-03-01T10:00"}, "invoiceDate .* is not a date"),
        ({"invoiceDate": "1950-03-01"}, "invoiceDate .* would change its century"),
        ({"parties": [{"role": "uncle"}]}, r"parties\[0\].role is 'uncle', which has no code"),
        ({"parties": [{"role": "shipTo", "code": "BT"}]}, r"parties\[0\].role .* disagrees with the 'BT'"),
        ({"parties": [{"name": "Shop"}]}, r"would not conform: parties\[0\].code: N101 \(role\) is mandatory"),
        ({"lines": [{"amount": "5"}]}, r"lines\[0\].amount is '5', but would be read as None"),
    ],
)
def test_data_that_cannot_be_written_as_it_is_is_refused_by_name(change, message):
    with pytest.raises(CrossdockError, match=message):
        written("810", INVOICE | change, "003040")


def test_a_spec_with_no_layout_cannot_write():
    with pytest.raises(CrossdockError, match="generic cannot write"):
        write_body(BUILT_IN.get("generic"), {})


TEXT = st.text("ab 9.:-é", min_size=1, max_size=200).map(str.strip).filter(bool)
NUMBER = st.decimals(-1000, 1000, places=3).map(str)
LINE = st.fixed_dictionaries(
    {
        "description": TEXT,
        "quantity": NUMBER,
        "notes": st.lists(TEXT, max_size=2),
        "references": st.lists(
            st.fixed_dictionaries({"code": st.sampled_from(["PO", "ZZ"]), "value": TEXT}), max_size=2
        ),
    }
)


@settings(max_examples=40)
@given(st.lists(LINE, min_size=1, max_size=3))
def test_any_order_lines_read_back_as_they_were_written(lines):
    order = {"purchaseOrder": "P1", "orderDate": "2026-03-01", "orderType": "SA", "lines": lines}
    for line, found in zip(lines, read_back(BUILT_IN.get("x12/850"), order).data["lines"], strict=True):
        found["references"] = [{"code": it["code"], "value": it["value"]} for it in found["references"]]
        assert {name: found[name] for name in line} == line


def test_turnaround_defaults_reach_every_line_and_may_name_inbound_values():
    spec = own_spec("""
        extends: x12/855
        turnaroundDefaults:
          sellerOrder: $purchaseOrder
          parties: [{role: seller, name: Mill}]
          lines: {pack: "6", responses: [{status: IB, quantity: $quantity, dateCode: "068", date: $today}]}
    """)
    lines = [{"quantity": "2", "colour": "red"}, {"quantity": None}]
    order = {"purchaseOrder": "P1", "kind": "change", "parties": [{"code": "ST"}], "lines": lines, "other": 1}
    answer = turn_around(order, spec, NOW)
    assert (answer["sellerOrder"], answer["parties"][0]["name"], len(answer["parties"])) == ("P1", "Mill", 1)
    assert [(line["pack"], line["responses"][0].get("quantity")) for line in answer["lines"]] == [(6, "2"), (6, None)]
    assert answer["lines"][1]["responses"][0]["date"] == "2026-03-09"
    assert not {"kind", "other"} & answer.keys()
