import json

import pytest

from tests.mapping.arithmetic.syntaxes import cii_invoice, invoic, read_file, tag, ubl_invoice, ubl_line
from tests.mapping.documents import BUILT_IN, Reading, documents_in, reading, sealed


def goods(big07="", big08="", rest=""):
    return reading("810", f"BIG*20260301*I1*****{big07}*{big08}~{rest}IT1*1*1*EA*9~TDS*900")


def edifact(name, function=9, rest="LIN+1~MOA+203:9~"):
    return invoic(f"BGM+{name}+I1+{function}~DTM+137:20260301:102~{rest}UNS+S~MOA+77:9")


def ubl(code, *inner, root="Invoice"):
    return ubl_invoice(9, *inner, ubl_line(9), code=code, root=root)


def cii(code, settlement=""):
    return cii_invoice("", settlement, tag("DuePayableAmount", 9), code)


@pytest.mark.parametrize("read", [edifact, ubl, cii])
@pytest.mark.parametrize(
    ("code", "kind", "total"),
    [
        (553, "invoice", "9.00"),
        (71, "invoice", "9.00"),
        (420, "credit", "-9.00"),
        (458, "cancellation", "9.00"),
        (325, "proForma", "9.00"),
        (389, "selfBilled", "9.00"),
        (261, "selfBilled", "-9.00"),
        (751, "notice", "9.00"),
    ],
)
def test_a_type_code_means_the_same_in_every_syntax(read, code, kind, total):
    mapped = read(code).mapped
    assert (mapped.kind, mapped.total) == (kind, total)


@pytest.mark.parametrize(
    ("found", "kind", "total"),
    [
        (goods("BZ"), "invoice", "9.00"),
        (goods("FD", "00"), "invoice", "9.00"),
        (goods("DI", "22"), "copy", "9.00"),
        (goods("CR", "07"), "copy", "-9.00"),
        (goods("BD"), "statement", "9.00"),
        (goods("38"), "test", "9.00"),
        (edifact(380, 31), "copy", "9.00"),
        (edifact(381, 7), "copy", "-9.00"),
        (edifact(380, 53), "test", "9.00"),
        (edifact(393), "invoice", "9.00"),
        (edifact(393, rest=""), "statement", "9.00"),
        (ubl(393), "invoice", "9.00"),
        (ubl(380, tag("cbc:CopyIndicator", "true")), "copy", "9.00"),
        (ubl(380, tag("cbc:CopyIndicator", "false")), "invoice", "9.00"),
        (ubl(380, root="SelfBilledInvoice"), "selfBilled", "9.00"),
        (ubl(380, root="SelfBilledCreditNote"), "selfBilled", "-9.00"),
        (
            read_file('{"invoiceNumber": "1", "invoiceDate": "2026-03-01", "total": 9, "type": "proforma"}'),
            "proForma",
            "9.00",
        ),
    ],
)
def test_what_is_not_a_bill_to_pay_says_so_in_its_kind(found, kind, total):
    assert (found.mapped.kind, found.mapped.total) == (kind, total)


def test_in_eancom_393_is_a_list_of_invoices_even_with_lines():
    spec = BUILT_IN.get("edifact/INVOIC")
    text = sealed(spec, ["BGM"]).replace(b"96A:UN'", b"96A:UN:EAN008'")
    text = text.replace(b"BGM'", b"BGM+393+L1+9'DTM+137:20260301:102'LIN+1'MOA+203:9'UNS+S'MOA+77:9'")
    assert Reading(spec, *documents_in(text)).mapped.kind == "statement"


def test_a_discount_s_deadline_is_not_the_due_date():
    def terms(date, *inner):
        return tag("SpecifiedTradePaymentTerms", tag("DueDateDateTime", tag("udt:DateTimeString", date)), *inner)

    discount = tag("ApplicableTradePaymentDiscountTerms", tag("CalculationPercent", 3))
    early = tag("cac:PaymentTerms", tag("cbc:SettlementDiscountPercent", 3), tag("cbc:PaymentDueDate", "2026-03-08"))
    readings = [
        cii(380, terms("20260308", discount) + terms("20260331")),
        ubl(380, early, tag("cac:PaymentTerms", tag("cbc:PaymentDueDate", "2026-03-31"))),
        edifact(380, rest="PAT+22~DTM+13:20260308:102~PAT+1~DTM+13:20260331:102~"),
        goods(rest="ITD*08**3*20260308~ITD*01*****20260331~"),
    ]
    assert [found.data["dueDate"] for found in readings] == ["2026-03-31"] * 4


def test_a_discount_is_read_from_xrechnung_s_note():
    note = "Net 30\n#SKONTO#TAGE=14#PROZENT=1.50#\n"
    in_ubl = ubl(380, tag("cac:PaymentTerms", tag("cbc:Note", note)))
    in_cii = cii(380, tag("SpecifiedTradePaymentTerms", tag("Description", note)))
    for (terms,) in (in_ubl.data["terms"], in_cii.data["terms"]):
        assert (terms["discountDays"], terms["discountPercent"]) == (14, "1.50")


def test_the_tax_id_is_the_vat_registration():
    def scheme(number, name):
        return tag("cac:PartyTaxScheme", tag("cbc:CompanyID", number), tag("cac:TaxScheme", tag("cbc:ID", name)))

    payee = tag("cac:PayeeParty", scheme("12/345/678", "FC"), scheme("DE999999999", "VAT"))
    assert ubl(380, payee).data["parties"][0]["taxId"] == "DE999999999"


@pytest.mark.parametrize(("payload", "order"), [("4500017", "4500017"), ("1772.9@buyer.example", None)])
def test_a_cxml_order_may_be_named_by_its_payload_id(payload, order):
    info = tag("InvoiceDetailOrderInfo", tag("OrderReference", tag("DocumentReference", payloadID=payload)))
    heading = tag("InvoiceDetailRequestHeader", invoiceID="I1", invoiceDate="2026-03-01")
    summary = tag("InvoiceDetailSummary", tag("NetAmount", tag("Money", 9)))
    request = tag("InvoiceDetailRequest", heading, tag("InvoiceDetailOrder", info), summary)
    assert read_file(tag("cXML", tag("Request", request))).data["purchaseOrder"] == order


def test_what_did_map_is_kept_when_the_rest_does_not():
    mapped = reading("810", "BIG*20260301*I7**P4~REF*BM*B9~IT1*1*1*EA*9~IT1*2*x*EA*4~TDS*1300").mapped
    kept = json.loads(mapped.salvaged)
    assert (mapped.data, mapped.number, mapped.identifiers) == (None, "I7", ["I7", "P4", "B9"])
    assert (kept["total"], [(line["quantity"], line["unitPrice"]) for line in kept["lines"]]) == (
        "13.00",
        [("1", "9.00"), (None, "4.00")],
    )


@pytest.mark.parametrize(
    ("says", "kind"),
    [
        ({"kind": "CREDIT"}, "credit"),
        ({"typeCode": "381"}, "credit"),
        ({"typeCode": "325"}, "proForma"),
        ({"kind": "credit", "type": "copy"}, "copy"),
        ({"isCopy": True}, "copy"),
        ({"status": "Void"}, "cancellation"),
        ({"status": "open", "typeCode": "DI", "copy": False}, "invoice"),
    ],
)
def test_a_json_bill_s_kind_is_seen_under_any_of_its_keys(says, kind):
    assert (
        read_file(json.dumps({"invoiceNumber": "1", "invoiceDate": "2026-03-01", "total": 9} | says)).mapped.kind
        == kind
    )
