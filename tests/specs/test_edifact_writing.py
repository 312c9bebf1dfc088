import pytest
from pydifact.segmentcollection import Interchange

from crossdock.mapping.turnaround import turn_around
from crossdock.syntax.envelope import COMPONENT
from crossdock.syntax.outgoing import OutboundDocument, reply_to, seal
from tests.acknowledgements.inputs import NOON, SPECS, body_of, documents_in
from tests.mapping.documents import write_body
from tests.specs.edifact_messages import MESSAGES, data_of, document, examined


def sealed(kind, data):
    spec = SPECS.get(f"edifact/{kind}")
    addressing = reply_to(document("ORDERS").group)
    return seal(
        OutboundDocument(addressing=addressing, type=kind, version=spec.file.version, body=write_body(spec, data)),
        1,
        0,
        NOON,
    )


def response(order):
    return sealed("ORDRSP", turn_around(order, SPECS.get("edifact/ORDRSP"), NOON))


@pytest.mark.parametrize("kind", [kind for kind in MESSAGES if kind != "CONTRL"])
def test_what_is_written_reads_back_the_same(kind):
    data = data_of(kind)
    assert examined(*documents_in(sealed(kind, data))) == (data, [])


def test_a_credit_note_is_written_with_its_code_and_positive_amounts():
    data = data_of("INVOIC", MESSAGES["INVOIC"].replace("BGM+380", "BGM+381"))
    written = sealed("INVOIC", data)
    assert {"BGM+381+INV-9+9", "MOA+9:49.50"} <= set(body_of(written))
    assert examined(*documents_in(written)) == (data, [])


def test_the_least_that_an_invoice_needs_makes_a_whole_message():
    data = {"invoiceNumber": "7", "invoiceDate": "2026-01-05", "kind": "invoice", "currency": "EUR", "total": "5"}
    assert body_of(sealed("INVOIC", data)) == [
        *("BGM+380+7+9", "DTM+137:20260105:102"),
        *("UNS+S", "CNT+2:0", "MOA+9:5.00:EUR"),
    ]


def test_an_order_is_turned_round_into_its_acceptance():
    order = data_of("ORDERS")
    written = response(order)
    answer, issues = examined(*documents_in(written))
    assert issues == []
    assert body_of(written)[0] == "BGM+231+PO-77+29"
    assert (answer["status"], answer["purchaseOrder"], answer["orderDate"]) == ("accepted", "PO-77", "2026-01-05")
    assert answer["parties"] == order["parties"]
    for ours, theirs in zip(answer["lines"], order["lines"], strict=True):
        assert ours["status"] == "accepted"
        assert all(ours[name] == theirs[name] for name in ("number", "productIds", "quantity", "unitPrice"))


@pytest.mark.parametrize(
    "line",
    [
        "LIN+1++1:EN PIA+1+2:IN PIA+1+3:SA",
        "LIN+1++1:EN PIA+1+2:IN PIA+1+3:SA+4:SA",
        "LIN+1++1:EN PIA+1+2:EN",
        "LIN+1++1 PIA+1+2:SA",
        "LIN+1 QTY+21:1 DTM+2:202603:616",
        "LIN+1 QTY+21:1 DTM+2:20260105-20260109:718",
        "LIN+1 QTY+21:1 PRI+AAB:10.00 ALC+A RTE+1:0.5",
        "LIN+1 QTY+21:1 DTM+2:202601120830CET:303",
        "LIN+1 QTY+21:1",
    ],
)
def test_the_response_repeats_a_line_as_it_was_ordered(line):
    order = data_of("ORDERS", f"BGM+220+1 DTM+137:20260105:102 {line} UNS+S")
    (ordered,), (answered,) = order["lines"], examined(*documents_in(response(order)))[0]["lines"]
    assert ordered | {"actionCode": "5"} == {name: answered[name] for name in ordered}


def test_an_invoice_line_with_no_price_is_written_with_none():
    data = data_of("INVOIC", "BGM+380+1 DTM+137:20260105:102 LIN+1 MOA+203:5 UNS+S MOA+9:5")
    assert not [line for line in body_of(sealed("INVOIC", data)) if line.startswith("PRI")]


@pytest.mark.filterwarnings("ignore::pydifact.exceptions.MissingImplementationWarning")
def test_pydifact_reads_the_same_elements_from_the_response():
    written = response(data_of("ORDERS"))
    (theirs,) = Interchange.from_str(written.decode()).get_messages()
    rows = [
        [segment.tag, *(value if isinstance(value, str) else COMPONENT.join(value) for value in segment.elements)]
        for segment in theirs.segments
    ]
    assert rows == documents_in(written)[0].segments()[1:-1]


@pytest.mark.parametrize(
    "date", ["202601120830CET:303", "083000EST:404", "0800-1200:501", "3:803", "20260112-00000000:718"]
)
def test_a_date_is_written_in_the_format_that_it_was_read_in(date):
    order = data_of("ORDERS", f"BGM+220+1 DTM+137:20260105:102 LIN+1 DTM+2:{date} RFF+CT:1 DTM+171:{date} UNS+S")
    assert {f"DTM+2:{date}", f"DTM+171:{date}"} <= set(body_of(sealed("ORDERS", order)))
