import pytest

from crossdock.files.yaml_file import PlacedError
from crossdock.mapping.turnaround import no_reply_reason, turn_around
from tests.mapping.documents import BUILT_IN, NOW, catalog, reading, shown, write_body
from tests.specs.edifact_messages import MESSAGES, data_of
from tests.specs.x12_sets import SETS


def confirmation(line, specs=BUILT_IN):
    spec, change = specs.get("x12/865"), reading("860", f"BCH*04*SA*P1**1*20260220~POC*1*{line}*EA")
    segments = shown(spec, write_body(spec, turn_around(change.data, spec, NOW))).split("~")
    assert segments[1] == f"POC*1*{line}*EA"
    return segments[2]


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        *((f"{code}*12*0", "ACK*ID") for code in ("DI", "CF")),
        *((f"{code}*12*7", "ACK*IA*7*EA") for code in ("QD", "QC", "PQ", "RQ", "MU", "CA", "RZ")),
        *((f"{code}*12*0", "ACK*IA*12*EA") for code in ("AI", "RE", "RM", "PC", "CT", "RS", "PR", "NC", "CE")),
        ("QD*12*0", "ACK*IA*0*EA"),
        ("QI*12*15", "ACK*IA*15*EA"),
        ("AI*0*15", "ACK*IA*15*EA"),
        ("QD*7*", "ACK*IA*7*EA"),
        ("QC*12*12>>5>7", "ACK*IA*7*EA"),
        # The numbers do not say what the quantity becomes.
        *((line, "ACK*IA") for line in ("QI*12*3", "QD*7*12", "CA*12*0", "QC*12*12>3", "TI*12*3", "ZZ*12*3")),
    ],
)
def test_an_865_confirms_the_change_that_was_asked_for(line, answer):
    assert confirmation(line) == answer


def test_a_site_may_add_a_case_or_replace_them_all():
    def specs(responses):
        return catalog({"x12/865": f"extends: x12/865\nturnaroundDefaults: {{lines: {{responses: {responses}}}}}"})

    assert confirmation("TI*12*3", specs("{when change=TI: [{status: IR}]}")) == "ACK*IR"
    assert confirmation("DI*12*0", specs("[{status: IH}]")) == "ACK*IH"
    with pytest.raises(PlacedError, match="a case such as"):
        specs("{when change: []}")
    with pytest.raises(PlacedError, match="no such field"):
        specs("{when change=TI: [{state: IR}]}")


@pytest.mark.parametrize(("name", "start"), [("850", "BEG*00"), ("860", "BCH*04"), ("204", "B2A*00")])
@pytest.mark.parametrize(
    ("purpose", "reason"),
    [
        *[("22", "copy"), ("07", "duplicate"), ("06", "confirmation"), ("77", "test"), ("24", "draft")],
        *[("16", "proposal"), ("01", "cancellation"), ("00", None), ("05", None), ("15", None), ("ZZ", None)],
    ],
)
def test_an_x12_document_that_places_no_order_says_why_it_needs_no_reply(name, start, purpose, reason):
    assert no_reply_reason(reading(name, SETS[name].replace(start, start[:4] + purpose)).mapped) == reason


def test_a_site_may_answer_a_confirming_order():
    spec = catalog({"own": 'extends: x12/850\ncodes: {purposeWithNoReply: {"06": ""}}'}).get("own")
    assert no_reply_reason(reading(spec, SETS["850"].replace("BEG*00", "BEG*06")).mapped) is None


def test_an_order_may_be_a_copy_by_its_type():
    assert no_reply_reason(reading("850", SETS["850"].replace("*SA*", "*IN*")).mapped) == "copy"


@pytest.mark.parametrize("kind", ["ORDERS", "ORDCHG"])
@pytest.mark.parametrize(
    ("function", "reason"),
    [("31", "copy"), ("7", "duplicate"), ("6", "confirmation"), ("53", "test"), ("16", "proposal"), ("9", None)],
)
def test_an_edifact_message_that_places_no_order_says_why_it_needs_no_reply(kind, function, reason):
    assert data_of(kind, f"BGM+220+1+{function} DTM+137:20260105:102 UNS+S")["noReplyReason"] == reason


def test_an_order_change_is_answered_with_its_new_quantity_and_its_deletion():
    spec = BUILT_IN.get("edifact/ORDRSP")
    segments = shown(spec, write_body(spec, turn_around(data_of("ORDCHG", MESSAGES["ORDCHG"]), spec, NOW))).split("~")
    assert segments[0] == "BGM+231+C-2+29"
    assert {"RFF+ON:PO-77", "RFF+PP:C-2", "LIN+1+5+4000002123451:EN", "QTY+21:120:PCE", "LIN+2+2+S-2:SA"} <= set(
        segments
    )
