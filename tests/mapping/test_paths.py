import pytest

from tests.mapping.documents import own_spec, read_back, reading

HEAD = """
standard: x12
document: "900"
group: ZZ
layout: REF DTM (N1 N3 PER) (PO1 PID) TDS
"""
TEXT = (
    "REF*PO*P1~REF*BM*B1~REF*BM*B2~N1*SH*Mill>East~N3*1 Race St*Dock 4~N1*CN*Shop~PER*IC**FX*1*TE*2~"
    "PO1*1*2*EA*3**VP*A1***UP*99~PID*F****Hex~PID*F****bolts~TDS*600"
)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("REF02", "P1"),
        ("REF02(01=BM|CN)", "B1"),
        ("REF02(01!=PO&02!=B1)", "B2"),
        ("[REF02(01=CN), REF02(01=PO)]", "P1"),
        ("{from: REF02(01=CN), default: none}", "none"),
        ("{from: REF02(01=BM), take: all}", ["B1", "B2"]),
        ("{from: PO1/PID05, take: join}", "Hex bolts"),
        ("{from: [N1(01=SH)/N301, N1(01=SH)/N302], take: all}", ["1 Race St", "Dock 4"]),
        ("N102", "Mill>East"),
        ("N1/PER04(pairs=03&03=TE)", "2"),
        ("{each: PO1/PO1(pairs=06), fields: {id: PO107}}", [{"id": "A1"}, {"id": "99"}]),
        ("{each: N1(has=PER), fields: {name: N102}}", [{"name": "Shop"}]),
        ("{each: [DTM, REF(01=PO), REF], fallback: true, fields: {id: REF02}}", [{"id": "P1"}]),
        ("{in: N1(01=CN), fields: {name: N102}}", {"name": "Shop"}),
        ("{in: N1(01=BT), fields: {name: N102}}", None),
        ("TDS01", "6.00"),
        ("{from: TDS01, type: text}", "600"),
        ("{from: N101, codes: {SH: shipper}}", "shipper"),
        ("{from: N101, codes: {CN: consignee}, unknown: keep}", "SH"),
        ("{from: N101, codes: {CN: consignee}, unknown: ignore}", None),
    ],
)
def test_a_field_finds_its_value(field, value):
    assert reading(own_spec(f"{HEAD}fields:\n  it: {field}"), TEXT).data == {"it": value}


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("{from: DTM02, required: true}", "it is required, and there is no DTM02"),
        ("{from: N101, codes: {CN: consignee}}", "it: N101 is 'SH', which is not in the spec's table of codes"),
        ("{from: REF02, type: amount}", "it: REF02 is 'P1', which is not a number"),
    ],
)
def test_a_failed_mapping_names_the_field_and_the_path(field, message):
    found = reading(own_spec(f"{HEAD}fields:\n  it: {field}"), TEXT)
    assert (found.data, found.messages) == (None, [message])


def test_repeated_composites_are_read_and_written_each_by_itself():
    spec = own_spec("""
        standard: edifact
        document: OWN
        version: D:96A:UN
        layout: PIA
        fields:
          ids: {each: PIA(repeats=02), fields: {purpose: PIA01, value: PIA02.1, code: PIA02.2}}
    """)
    data = reading(spec, "PIA+5+B-9:IN+M-1:MF").data
    assert [(found["code"], found["value"]) for found in data["ids"]] == [("IN", "B-9"), ("MF", "M-1")]
    assert read_back(spec, data).data == data
