"""What partners rightly send, and values that a reader could lose or misname."""

import pytest

from tests.mapping.documents import BUILT_IN, documents_in, read_back, reading
from tests.specs.edifact_messages import MESSAGES, data_of, document, examined, stated
from tests.specs.x12_sets import SETS


def sound(name, text, release="004010"):
    found = reading(name, text, release)
    assert found.messages == []
    assert read_back(BUILT_IN.get(f"x12/{name}"), found.data, release).data == found.data
    return found.data


def test_an_order_date_is_read_day_first_where_its_code_says_so():
    assert data_of("ORDERS", "BGM+220+1 DTM+137:050126:2 UNS+S")["orderDate"] == "2026-01-05"


@pytest.mark.parametrize("date", ["050126", "201203:610"])
def test_an_order_date_that_could_be_misread_fails_the_mapping_and_rejects_nothing(date):
    data, issues = examined(document("ORDERS", f"BGM+220+1 DTM+137:{date} UNS+S"))
    assert (data, [issue.level for issue in issues]) == (None, ["mapping"])


def test_an_x12_time_keeps_its_zone():
    data = sound("850", SETS["850"].replace("DTM*002*20260305", "DTM*002*20260305*2330*MT"))
    assert [(date["time"], date["timeZone"]) for date in data["dates"]] == [("23:30", "MT")]


def test_an_edifact_time_keeps_the_name_of_its_zone():
    event = data_of("IFTSTA", MESSAGES["IFTSTA"].replace("0712:203", "0712EET:303"))["events"][0]
    for holder in (event, event["dates"][0]):
        assert (holder["date"], holder["timeZone"]) == ("2026-01-10T07:12", "EET")


@pytest.mark.parametrize(
    ("segment", "kept"),
    [
        ("DTM*002****RD8*20260305-20260309", {"periodFormat": "RD8", "period": "20260305-20260309"}),
        ("DTM*002****20*DB*03052026", {"periodFormat": "DB", "period": "03052026"}),
        ("DTM*002****20*D8*20260305", {"date": "2026-03-05"}),
        ("DTM*002*260305***20", {"date": "2026-03-05"}),
        ("DTM*002*00000000", {}),
    ],
)
def test_an_x12_date_in_another_format_is_kept_with_its_code(segment, kept):
    data = sound("850", SETS["850"].replace("DTM*002*20260305", segment))
    assert stated(data["dates"]) == [{"type": "deliveryRequested", "code": "002", **kept}]


@pytest.mark.parametrize(("code", "name"), [("OA", "outGate"), ("I1", "inGate"), ("AJ", "tenderedForDelivery")])
def test_a_status_has_the_name_that_the_standard_gives_it(code, name):
    assert sound("214", SETS["214"].replace("AT7*D1", f"AT7*{code}"))["details"][0]["events"][0]["status"] == name


@pytest.mark.parametrize("name", ["850", "855", "860", "865"])
def test_an_order_keeps_its_other_prices_and_its_requests_for_services(name):
    heading, line = SETS[name].split("~")[0], "PO1*1*8*CA*4" if name in ("850", "855") else "POC*1*AI*8*8*CA*4"
    data = sound(name, f"{heading}~SAC*N**VI*TC01~{line}~CTP*RS*RES*7.49*1*EA~SAC*N**VI*HA~SAC*A*C310***100")
    [line] = data["lines"]
    assert stated(data["services"]) == [{"indicator": "N", "agency": "VI", "agencyCode": "TC01"}]
    assert stated(line["prices"]) == [
        {"code": "RES", "price": "7.49", "tradeClass": "RS", "quantity": "1", "unit": "EA"}
    ]
    assert ([one["agencyCode"] for one in line["services"]], len(line["charges"])) == (["HA"], 1)


def test_a_price_after_a_service_belongs_to_the_line():
    data = sound("850", "BEG*00*SA*P1**20260220~PO1*1*8*CA*4~SAC*N**VI*HA~CTP**RES*7.49")
    assert [price["price"] for price in data["lines"][0]["prices"]] == ["7.49"]


def test_an_edifact_order_keeps_its_requests_for_services():
    [line] = data_of("ORDERS", "BGM+220+1 DTM+137:20260105:102 LIN+1 ALC+N++++LA UNS+S")["lines"]
    assert (stated(line["services"]), line["charges"]) == ([{"code": "LA"}], [])


@pytest.mark.parametrize(
    ("name", "text", "release"),
    [
        ("944", SETS["944"].replace("*R1*SO5", "*R1"), "004010"),
        ("204", "B2**ABCD**L-77~B2A*00", "003040"),
        ("214", "B10*PRO1*L-77", "003060"),
        ("990", "B1*ABCD**20260309*A~L11*PRO1*CN", "005010"),
    ],
)
def test_an_element_that_its_release_leaves_optional_may_be_empty(name, text, release):
    sound(name, text, release)


@pytest.mark.parametrize(
    ("name", "said", "instead", "key"),
    [
        ("204", "***125000", "***1250.00", "total"),
        ("204", "L3*900", "L3*1,900", "weight"),
        ("875", "******8000", "******80.00", "total"),
        ("943", "W10**2", "W10**2.5", "pallets"),
    ],
)
def test_a_value_that_only_informs_is_never_guessed_and_rejects_nothing(name, said, instead, key):
    found = reading(name, SETS[name].replace(said, instead))
    assert [fault[:2] for fault in found.faults] == [("warning", "invalid_number")]
    assert found.data == reading(name, SETS[name]).data | {key: None}


def test_a_measurement_in_words_leaves_the_rest_of_its_message_readable():
    data, issues = examined(document("DESADV", MESSAGES["DESADV"].replace("412,5", "HEAVY")))
    assert (data["weight"], [issue.severity for issue in issues]) == (None, ["warning"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("850", SETS["850"].replace("~CTT", "~SAC*C*D240***6.00~CTT")),
        ("875", SETS["875"].replace("******500", "******5.00")),
        ("832", SETS["832"].replace("*100*EA", "*1,000*EA")),
    ],
)
def test_a_value_that_decides_money_still_rejects(name, text):
    found = reading(name, text)
    assert (found.data, [issue.code for issue in found.errors]) == (None, ["invalid_number"])


def test_a_response_may_name_its_load_in_a_reference():
    assert reading("990", "B1*ABCD**20260309*A~L11*L-77*SI", "005010").mapped.number == "L-77"


def test_the_quantities_of_a_change_are_read_from_the_composite_of_6010():
    text = "BCH*04*SA*P1**1*20260220~POC*1*QC*10*12>>3>7>>9*EA"
    assert stated(sound("860", text, "006040")["lines"][0]) == {
        "number": "1",
        "change": "QC",
        "quantity": "10",
        "unit": "EA",
        "quantityOriginal": "12",
        "quantityDecrease": "3",
        "quantityRevised": "7",
        "quantityLeft": "9",
    }


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("count", [1, 2])
def test_a_ta1_may_end_in_the_component_separator(line_end, count):
    isa = "ISA*00*          *00*          *ZZ*MILL           *ZZ*SHOP           *260309*1405*U*00401*000000004*0*P*:"
    lines = [isa, *["TA1*000000003*260309*1400*A*000*:"] * count, "IEA*0*000000004", ""]
    assert [found.type for found in documents_in(line_end.join(lines).encode())] == ["TA1"] * count
