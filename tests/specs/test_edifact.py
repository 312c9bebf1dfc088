import pytest

from crossdock.syntax.envelope import Received
from crossdock.syntax.issues import errors
from crossdock.syntax.reader import read
from tests.acknowledgements.inputs import SPECS
from tests.specs.edifact_messages import MESSAGES, data_of, document, examined, stated


def pick(items, *names):
    return [tuple(item[name] for name in names) for item in items]


def test_an_order_gives_its_parties_terms_and_lines():
    order = data_of("ORDERS")
    assert pick([order], "purchaseOrder", "orderDate", "currency") == [("PO-77", "2026-01-05", "EUR")]
    assert stated(order["parties"][0]) == {
        "role": "buyer",
        "code": "BY",
        "name": "Example Shipper",
        "id": "4000001000005",
        "idType": "9",
        "street": ["1 Quay Road", "Gate 4"],
        "city": "Bremen",
        "postalCode": "28195",
        "country": "DE",
        "contacts": [{"code": "PD", "name": "Purchasing", "phone": "+49 421 1", "email": "buy@example.com"}],
        "references": [{"type": "vatNumber", "code": "VA", "value": "DE123"}],
    }
    assert pick(order["dates"], "type", "date") == [("deliveryRequested", "2026-01-12T08:30")]
    assert pick(order["terms"], "netDays", "discountDays", "discountPercent") == [(30, None, None), (None, 10, "2")]
    assert pick(order["charges"], "kind", "code", "amount") == [("charge", "FC", "15.00")]
    first, second = order["lines"]
    assert pick([first], "quantity", "unit", "unitPrice", "pricePer") == [("200", "PCE", "12.50", "100")]
    assert pick(first["productIds"], "type", "value") == [("ean13", "4000002123451"), ("buyerItem", "B-9")]
    assert pick(first["schedules"][0]["quantities"], "quantity") == [("120",), ("80",)]
    assert second["unitPrice"] is None  # its only price is for information


@pytest.mark.parametrize(
    ("function", "kind"), [("", "original"), ("1", "cancellation"), ("17", "cancellation"), ("5", "change")]
)
def test_an_order_says_whether_it_cancels(function, kind):
    assert data_of("ORDERS", MESSAGES["ORDERS"].replace("PO-77+9", f"PO-77+{function}"))["kind"] == kind


def test_a_response_names_its_order_and_answers_each_line():
    response = data_of("ORDRSP")
    assert pick([response], "ackNumber", "purchaseOrder", "orderDate") == [("R-5", "PO-77", "2026-01-05")]
    assert pick(response["lines"], "status", "confirmedQuantity") == [("changed", "150"), ("rejected", None)]


def test_a_despatch_advice_gives_its_lines_together_and_by_packing():
    advice = data_of("DESADV")
    assert pick([advice], "shipmentId", "carrier", "weight", "weightUnit") == [("D-3", "ABCD", "412.5", "kg")]
    assert pick(advice["lines"], "number", "quantity") == [("1", "150"), ("2", "3")]
    levels = [(level["id"], level["parent"], pick(level["lines"], "number")) for level in advice["levels"]]
    assert levels == [("1", None, []), ("2", "1", [("1",)]), ("3", "1", [("2",)])]
    assert advice["levels"][1]["packages"][0]["marks"][0]["identities"][0]["values"] == ["340000020000000017"]


def test_a_level_of_packing_must_have_its_parent():
    data, issues = examined(document("DESADV", MESSAGES["DESADV"].replace("CPS+3+1", "CPS+3+9")))
    assert data is None
    assert (issues[0].severity, issues[0].segment, issues[0].element) == ("error", "CPS", 2)


@pytest.mark.parametrize("kind", ["DESADV", "RECADV"])
def test_a_line_outside_any_level_is_an_error_and_not_a_loss(kind):
    body = " ".join(word for word in MESSAGES[kind].split() if not word.startswith("CPS"))
    data, issues = examined(document(kind, body))
    assert data is None
    assert "LIN" in [issue.segment for issue in errors(issues)]


def test_a_receiving_advice_gives_what_fell_short():
    (line,) = data_of("RECADV")["lines"]
    assert (line["quantity"], pick(line["differences"], "quantity", "reason")) == ("140", [("-10", "AT")])


@pytest.mark.parametrize(
    "body",
    [
        "UNS+D NAD+DP+PLANT-2 LIN+++B-9:IN QTY+113:40 SCC+4 DTM+2:202603:616 UNS+S",
        "GIS+37 NAD+DP+PLANT-2 LIN+++B-9:IN SCC+4 QTY+113:40 DTM+2:202603:616",
        "GEI+3+37 NAD+DP+PLANT-2 LIN+++B-9:IN SCC+4 QTY+113:40 DTM+2:202603:616",
    ],
    ids=["D96A", "D97A", "D16B"],
)
def test_a_delivery_schedule_is_read_in_each_of_its_structures(body):
    schedule = data_of("DELFOR", "BGM+241+F-1+5 DTM+137:20260105:102 " + body)
    (section,), (line,) = schedule["sections"], schedule["lines"]
    assert (section["parties"][0]["id"], section["lines"]) == ("PLANT-2", [line])
    (holder,) = line["schedules"] or line["quantities"]
    (quantity,) = holder.get("quantities", [holder])
    assert (holder["commitment"], quantity["quantity"]) == ("forecast", "40")
    assert pick(quantity["dates"], "date", "week") == [(None, "202603")]


def test_a_call_off_gives_the_dock_and_the_hour():
    (line,) = data_of("DELJIT")["lines"]
    assert (line["places"][0]["id"], line["quantities"][0]["dates"][0]["date"]) == ("DOCK-4", "2026-01-06T06:15")


def test_a_transport_instruction_gives_its_route_and_goods():
    instruction = data_of("IFTMIN")
    assert pick([instruction], "shipmentId", "paymentMethod", "weight") == [("T-4", "prepaid", "412.5")]
    assert pick(instruction["parties"], "role") == [("shipper",), ("consignee",)]
    assert pick(instruction["transport"][0]["places"], "type", "id") == [("loading", "DEHAM")]
    (goods,) = instruction["lines"]
    assert (goods["description"], goods["quantity"], goods["hazards"][0]["unNumber"]) == ("Paint", "2", "1263")


def test_a_status_report_keeps_each_status_with_its_consignment():
    report = data_of("IFTSTA")
    assert pick(report["events"], "code", "date") == [
        ("13", "2026-01-10T07:12"),
        ("21", "2026-01-12T08:40+01:00"),
        ("20", None),
    ]
    assert [(one["shipmentId"], len(one["events"])) for one in report["consignments"]] == [("T-4", 2), ("T-5", 1)]


def test_a_contrl_gives_each_level():
    (message,) = data_of("CONTRL")["groups"][0]["messages"]
    assert message["status"] == "rejected"
    assert message["segments"][0]["elements"] == [{"position": 2, "component": 2, "error": "12"}]


def invoice(old="", new=""):
    assert old in MESSAGES["INVOIC"]
    return examined(document("INVOIC", MESSAGES["INVOIC"].replace(old, new)))[0]


def test_an_invoice_adds_up_to_the_amount_due():
    data = data_of("INVOIC")
    assert pick([data], "total", "prepaid", "dueDate", "shipmentId") == [("49.50", "10.00", "2026-02-14", "D-3")]
    assert pick(data["lines"], "amount") == [("20.00",), ("15.00",)]
    assert pick(data["lines"][0]["charges"], "kind", "amount") == [("allowance", "-5.00")]
    assert pick(data["taxes"], "amount", "percent", "taxable") == [("9.50", "19", "50.00")]


@pytest.mark.parametrize(
    ("name", "function", "kind", "total"),
    [
        ("380", "", "invoice", "49.50"),
        ("780", "9", "invoice", "49.50"),
        ("381", "9", "credit", "-49.50"),
        ("381", "5", "credit", "-49.50"),
        ("384", "9", "correction", "49.50"),
        ("380", "5", "correction", "49.50"),
        ("380", "1", "cancellation", "49.50"),
        ("381", "1", "cancellation", "49.50"),
    ],
)
def test_the_name_and_function_decide_the_kind(name, function, kind, total):
    assert pick([invoice("380+INV-9+9", f"{name}+INV-9+{function}")], "kind", "total") == [(kind, total)]


@pytest.mark.parametrize("bgm", ["Z99+INV-9+9", "+INV-9+9", "380+INV-9+Z1"])
def test_what_is_not_known_to_be_an_invoice_is_not_mapped(bgm):
    assert invoice("380+INV-9+9", bgm) is None


def test_every_credit_note_stays_a_credit_when_it_replaces_another():
    codes = SPECS.get("edifact/INVOIC").file.codes
    credited = {code for code, kind in codes["invoiceTypeCode"].items() if kind == "credit"}
    assert credited == codes["invoiceCredited"].keys() - {"*", *codes["neverPayableType"]}


def test_the_currency_is_that_of_the_amount_due():
    assert invoice("CUX+2:EUR:4", "CUX+2:USD:9+3:EUR:4")["currency"] == "EUR"
    assert invoice("MOA+9:49.5", "MOA+9:49.5:CHF")["currency"] == "CHF"


def test_the_invoice_amount_is_due_only_if_nothing_was_prepaid():
    assert invoice("MOA+113:10 MOA+9:49.5", "MOA+113:0,00")["total"] == "59.50"
    assert (invoice(" MOA+9:49.5", "") or {}).get("total") != "59.50"


def test_a_prepayment_is_taken_from_the_invoice_amount():
    assert invoice(" MOA+9:49.5", "")["total"] == "49.50"


def test_a_charge_that_the_summary_repeats_is_listed_once():
    assert len(invoice("MOA+124:9.5", "MOA+124:9.5 ALC+C++++FC MOA+131:15")["charges"]) == 1


def test_every_id_in_a_pia_has_its_type():
    order = data_of("ORDERS", MESSAGES["ORDERS"].replace("B-9:IN", "B-9:IN+M-1:MF"))
    assert ("manufacturerPart", "M-1") in pick(order["lines"][0]["productIds"], "type", "value")


NOT_CONFORMANT = {
    "module-ballerina-edi__resources-sample-data-order-batch.edi": {"BGM segment_missing"},
    "module-ballerina-edi__sample-data-order-batch.edi": {"BGM segment_missing"},
    "staedi__invoic_d93a_una.edi": {"DTM invalid_date"},  # a 97th month
    "staedi__invoic_d97b_bad.edi": {
        *("QTY invalid_number", "PRI invalid_number"),  # 1020A and $1.179
        *("UNS segment_repeated", "MOA segment_missing"),  # the first of two summaries is empty
    },
    "vscode-edi-support__EDIFACT-interchanges.edifact": {"DTM segment_missing", "UNS segment_missing"},
    "vscode-edi-support__bug-edifact-escape.edifact": {"DTM segment_missing", "UNS segment_missing"},
    "vscode-edi-support__sample-invalid-version.edifact": {"DTM segment_missing", "UNS segment_missing"},
    "vscode-edi-support__syntaxVersion4.edifact": {"DTM segment_missing"},
}


def test_public_messages_in_sound_envelopes_conform_and_map_unless_listed(samples):
    found, totals = {}, {}
    for file in (samples / "corpus" / "edifact").iterdir():
        whole = [received for received in read(file.read_bytes()) if isinstance(received, Received)]
        for one in (one for received in whole for one in received.documents):
            if SPECS.get(f"edifact/{one.type}") and not errors(one.envelope_issues):
                data, issues = examined(one)
                faults = {f"{issue.segment} {issue.code}" for issue in errors(issues) if issue.level == "conformance"}
                assert data or faults, file.name
                totals[file.name] = data and (data.get("kind"), data.get("total"))
                if faults:
                    found.setdefault(file.name, set()).update(faults)
    assert found == NOT_CONFORMANT
    assert totals["pydifact__invoice1.edi"] == ("credit", "-1960.29")
