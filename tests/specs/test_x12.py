import io

import pytest
from jsonschema import Draft202012Validator
from pyx12.x12file import X12Reader

from crossdock.mapping.schema import json_schema
from crossdock.mapping.turnaround import turn_around
from tests.mapping.documents import BUILT_IN, NOW, catalog, read_back, reading, sealed, shown, write_body
from tests.specs.x12_sets import SETS


def at(data, path):
    for key in path.split("."):
        data = data[int(key) if key.isdigit() else key]
    return data


def test_every_x12_spec_has_a_document_here():
    assert {name for name in BUILT_IN.names if name.startswith("x12/")} == {f"x12/{name}" for name in SETS}


@pytest.mark.parametrize("name", SETS)
def test_a_sound_document_has_no_findings_and_a_number_and_fits_its_schema(name):
    found, schema = reading(name, SETS[name]), json_schema(BUILT_IN.get(f"x12/{name}"))
    assert found.messages == []
    assert found.mapped.number
    Draft202012Validator.check_schema(schema)
    Draft202012Validator(schema).validate(found.data)


@pytest.mark.parametrize("name", SETS)
def test_reading_then_writing_gives_the_same_segments(name):
    spec = BUILT_IN.get(f"x12/{name}")
    assert shown(spec, write_body(spec, reading(name, SETS[name]).data)) == SETS[name]


@pytest.mark.parametrize("release", ["003040", "004010", "005010", "008010"])
@pytest.mark.parametrize("name", SETS)
def test_writing_then_reading_gives_the_same_data_in_any_release(name, release):
    data = reading(name, SETS[name]).data
    assert read_back(BUILT_IN.get(f"x12/{name}"), data, release).data == data


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("204", "total", "1250.00"),
        ("204", "stops.0.goods.0.hazards.0.id", "UN1263"),
        ("204", "stops.0.parties.0.contacts.0.phone", "5550100"),
        ("204", "stops.1.orders.0.purchaseOrder", "PO1"),
        ("210", "lines.0.amount", "110.00"),
        ("214", "details.0.events.0.status", "unloaded"),
        ("214", "details.0.packages.0.events.0.time", "09:00"),
        ("315", "status", "vesselArrived"),
        ("315", "vessel.voyage", "014W"),
        ("315", "ports.0.dates.0.timeZone", "LT"),
        ("812", "total", "-42.50"),
        ("812", "lines.0.amount", "-50.00"),
        ("812", "lines.1.amount", "7.50"),
        ("824", "documents.0.status", "rejected"),
        ("824", "documents.0.errors.0.notes", ["Send it again"]),
        ("832", "lines.0.prices.1.price", "4.50"),
        ("832", "lines.0.prices.0.dates.0.date", "2026-04-01"),
        ("864", "messages.0.lines.1", "Open on Monday"),
        ("943", "lines.0.productIds.1.type", "upc"),
        ("947", "lines.0.quantity", "-2"),
        ("810", "lines.0.amount", "9.00"),
        ("820", "lines.0.paid", "95.00"),
        ("820", "lines.0.adjustments.0.amount", "-3.00"),
        ("830", "lines.0.forecasts.1.commitment", "planning"),
        ("846", "lines.0.quantities.1.dates.0.date", "2026-03-15"),
        ("850", "contacts.0.email", "buy@example.com"),
        ("850", "lines.1.unitPrice", "12.125"),
        ("852", "lines.0.activities.0.locations.1.quantity", "5"),
        ("855", "lines.0.responses.1.status", "IB"),
        ("856", "lines.1.purchaseOrder", "P1"),
        ("856", "lines.1.packageMarks", ["002"]),
        ("860", "lines.1.change", "DI"),
        ("862", "lines.0.forecasts.0.calls.1.time", "14:00"),
        ("875", "lines.0.charges.0.amount", "5.00"),
        ("940", "lines.0.productIds.2.value", "77"),
        ("944", "lines.0.exceptions.0.quantity", "2"),
        ("945", "packages.0.lines.0.quantity", "10"),
        ("990", "response", "declined"),
        ("997", "documents.0.segments.0.elements.0.position", 7),
        ("999", "documents.0.status", "rejected"),
        ("TA1", "date", "2026-03-09"),
    ],
)
def test_a_value_is_where_a_user_looks_for_it(name, path, value):
    assert at(reading(name, SETS[name]).data, path) == value


def test_the_invoices_share_their_core_keys_and_types():
    freight, goods = (json_schema(BUILT_IN.get(f"x12/{name}"))["properties"] for name in ("210", "810"))
    core = ["invoiceNumber", "invoiceDate", "kind", "currency", "total", "dueDate", "shipmentId", "purchaseOrder"]
    for key in [*core, "parties", "references", "dates", "lines", "charges", "taxes"]:
        assert freight[key]["type"] == goods[key]["type"]


@pytest.mark.parametrize(
    ("name", "original", "cancelling"),
    [("850", "BEG*00", "BEG*01"), ("204", "B2A*00", "B2A*01"), ("860", "BCH*04", "BCH*01"), ("940", "W05*N", "W05*F")],
)
def test_a_cancellation_says_so(name, original, cancelling):
    assert reading(name, SETS[name].replace(original, cancelling)).mapped.kind == "cancellation"


def test_an_order_has_a_business_key_but_its_changes_and_a_status_have_none():
    key = reading("850", SETS["850"]).mapped.business_key
    assert key
    assert key == reading("850", SETS["850"].replace("*200*", "*300*")).mapped.business_key
    assert reading("850", SETS["850"].replace("BEG*00", "BEG*05")).mapped.business_key is None
    assert not any(reading(name, SETS[name]).mapped.business_key for name in ("214", "846", "852", "860", "830"))


def test_a_tender_needs_a_stop_from_4010_on_unless_it_cancels():
    assert reading("204", "B2****L-77**PP~B2A*00").faults == [("error", "segment_missing", "S5")]
    assert reading("204", "B2****L-77**PP~B2A*00", "003040").faults == []
    assert reading("204", "B2****L-77**PP~B2A*01").faults == []


def test_an_older_invoice_has_short_dates_and_its_charges_in_ita():
    found = reading("810", "BIG*980301*INV1~IT1*1*2*EA*5~ITA*A***02***100~TDS*1200~ITA*C***06***300", "003040")
    assert found.messages == []
    assert (found.data["invoiceDate"], found.data["lines"][0]["amount"]) == ("1998-03-01", "9.00")
    assert found.data["charges"][0]["amount"] == "3.00"


def test_a_status_is_read_in_the_order_of_5010_and_from_the_q5_of_3040():
    new = reading("214", "B10*P*S*ABCD~LX*1~L11*7*PO~AT7*AF*NS***20260312~MS1*Erie~N1*CN*Shop", "005010")
    old = reading("214", "B10*P*S*ABCD~LX*1~Q5*AF*260312****Erie", "003040")
    for found in (new, old):
        assert found.messages == []
        assert [(event["date"], event["city"]) for event in found.data["details"][0]["events"]] == [
            ("2026-03-12", "Erie")
        ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("860", SETS["860"].replace("POC*2*DI", "PO1*2*3*CA")),
        ("850", SETS["850"].replace("PO1*2*3*CA", "POC*2*AI*3")),
        ("940", SETS["940"].replace("LX*1~", "")),
        ("856", SETS["856"].replace("HL*5*2*P~MAN*GM*002~HL*6*5*I~", "")),
        ("210", SETS["210"].replace("LX*1~", "")),
    ],
)
def test_a_line_that_has_no_place_is_an_error_and_fails_the_mapping(name, text):
    found = reading(name, text)
    assert found.data is None
    assert "its line would be lost" in found.errors[0].message


def test_a_misplaced_segment_takes_nothing_from_an_order_s_lines():
    sound = reading("850", SETS["850"]).data["lines"]
    segments = SETS["850"].split("~")
    for stranger in ("G53*001", "XYZ*1", segments[0]):
        rest = [segment for segment in segments if segment != stranger]
        for place in range(1, len(rest)):
            lines = reading("850", "~".join([*rest[:place], stranger, *rest[place:]])).data["lines"]
            assert lines == sound, (stranger, place)


def test_lines_after_the_totals_are_read_all_the_same():
    early = SETS["850"].replace("~CTT*2", "").replace("~PO1*2", "~CTT*2~PO1*2")
    assert reading("850", early).data["lines"] == reading("850", SETS["850"]).data["lines"]


def test_a_line_count_that_disagrees_is_a_warning():
    assert reading("850", SETS["850"].replace("CTT*2", "CTT*3")).faults == [("warning", "total_mismatch", None)]


def test_a_line_of_a_ship_notice_may_stand_at_the_order_s_level():
    data = reading("856", "BSN*00*A*20260303*1015~HL*1**S~HL*2*1*O~LIN**VP*A1~SN1**5*EA~PRF*P1~CTT*2").data
    assert [(line["purchaseOrder"], line["quantity"]) for line in data["lines"]] == [("P1", "5")]
    assert read_back(BUILT_IN.get("x12/856"), data).data == data


def test_a_finding_in_a_ta1_is_at_its_only_segment():
    assert [issue.position for issue in reading("TA1", "TA1*000000007*261399*1405*A*000").errors] == [1]


ANSWERS = {
    ("204", "990"): "B1*ABCD*L-77*20260309*A",
    ("850", "855"): "BAK*00*AD*P1*20260220*****20260309~CUR*BY*USD~REF*DP*12~FOB*PP~DTM*002*20260305~N1*ST*Shop*92*S1~"
    "N3*2 High St~N4*Erie*PA*16501~PO1*1*200*EA*5.00*HP*VP*A1*UP*012345678905~PID*F****Bolts~SDQ*EA*92*S1*200~"
    "ACK*IA*200*EA~SCH*200*EA***002*20260305~PO1*2*3*CA*12.125**VP*B2~ACK*IA*3*CA~SLN*1**I*6*EA****VP*B2-1~"
    "CTT*2~AMT*TT*46.38",
}


@pytest.mark.parametrize(("asked", "answered"), ANSWERS)
def test_pyx12_agrees_on_the_elements_of_a_turnaround(asked, answered):
    spec = BUILT_IN.get(f"x12/{answered}")
    body = write_body(spec, turn_around(reading(asked, SETS[asked]).data, spec, NOW))
    peer = X12Reader(io.StringIO(sealed(spec, body).decode()))
    segments = [[segment.get_seg_id(), *(value.format(">") for value in segment.elements)] for segment in peer]
    assert segments[3:-3] == [segment.split("*") for segment in ANSWERS[asked, answered].split("~")]
    assert peer.pop_errors() == []


def test_a_site_s_defaults_override_the_order_s_purpose():
    text = '{"extends": "x12/855", "turnaroundDefaults": { "purpose": "00", "ackType": "AC" }}'
    spec = catalog({"x12/855": text}).get("x12/855")
    replacing = reading("850", SETS["850"].replace("BEG*00", "BEG*05")).data
    assert shown(spec, write_body(spec, turn_around(replacing, spec, NOW))).startswith(
        "BAK*00*AC*P1*20260220*****20260309~"
    )
