"""One invoice of 124.17 dollars, in two lines, in every syntax that can carry it."""

import pytest

from crossdock.syntax.issues import errors
from tests.acknowledgements.inputs import documents_in, gs, isa, message, transaction_set, unb
from tests.specs.edifact_messages import examined

LINES = [("1", "2", "50.00", "100.00"), ("2", "1", "24.17", "24.17")]
TOTAL = "124.17"


def x12_210(correction="", sign=""):
    lines = "".join(f"LX*{n}~L1*{n}***{sign}{amount.replace('.', '')}~" for n, _, _, amount in LINES)
    body = f"B3**INV-1*S1*PP**20260105*{sign}12417*{correction}***ABCD~C3*USD~{lines}"
    return isa(gs(transaction_set(body=body)))


def x12_810(kind="DI", purpose="00"):
    lines = "".join(f"IT1*{n}*{quantity}*EA*{price}~" for n, quantity, price, _ in LINES)
    body = f"BIG*20260105*INV-1*****{kind}*{purpose}~CUR*SE*USD~{lines}TDS*12417~"
    return isa(gs(transaction_set(body=body, kind="810"), kind="IN"))


def invoic(name="380", function="9"):
    lines = "".join(f"LIN+{n}'QTY+47:{many}'MOA+203:{amount}'PRI+AAA:{price}'" for n, many, price, amount in LINES)
    body = f"BGM+{name}+INV-1+{function}'DTM+137:20260105:102'CUX+2:USD:4'{lines}UNS+S'MOA+77:{TOTAL}'"
    return unb(message(body=body.replace(".", ",")))


def ubl(code="380", root="Invoice"):
    schema = "urn:oasis:names:specification:ubl:schema:xsd"
    lines = "".join(
        f"""<cac:{root}Line><cbc:ID>{n}</cbc:ID>
        <cbc:LineExtensionAmount currencyID="USD">{amount}</cbc:LineExtensionAmount>
        <cac:Item><cbc:Name>Freight</cbc:Name></cac:Item></cac:{root}Line>"""
        for n, _, _, amount in LINES
    )
    party = "<cac:Party><cac:PartyName><cbc:Name>A firm</cbc:Name></cac:PartyName></cac:Party>"
    return f"""<{root} xmlns="{schema}:{root}-2" xmlns:cac="{schema}:CommonAggregateComponents-2"
        xmlns:cbc="{schema}:CommonBasicComponents-2">
      <cbc:ID>INV-1</cbc:ID><cbc:IssueDate>2026-01-05</cbc:IssueDate><cbc:{root}TypeCode>{code}</cbc:{root}TypeCode>
      <cac:AccountingSupplierParty>{party}</cac:AccountingSupplierParty>
      <cac:AccountingCustomerParty>{party}</cac:AccountingCustomerParty>
      <cac:LegalMonetaryTotal><cbc:PayableAmount currencyID="USD">{TOTAL}</cbc:PayableAmount></cac:LegalMonetaryTotal>
      {lines}</{root}>"""


def cii(code="380", purpose="9"):
    schema = "urn:un:unece:uncefact:data:standard"
    lines = "".join(
        f"""<IncludedSupplyChainTradeLineItem>
        <AssociatedDocumentLineDocument><LineID>{n}</LineID></AssociatedDocumentLineDocument>
        <SpecifiedLineTradeSettlement><SpecifiedTradeSettlementLineMonetarySummation>
          <LineTotalAmount>{amount}</LineTotalAmount>
        </SpecifiedTradeSettlementLineMonetarySummation></SpecifiedLineTradeSettlement>
        </IncludedSupplyChainTradeLineItem>"""
        for n, _, _, amount in LINES
    )
    return f"""<rsm:CrossIndustryInvoice xmlns:rsm="{schema}:CrossIndustryInvoice:100"
        xmlns="{schema}:ReusableAggregateBusinessInformationEntity:100" xmlns:udt="{schema}:UnqualifiedDataType:100">
      <rsm:ExchangedDocument><ID>INV-1</ID><TypeCode>{code}</TypeCode>
        <IssueDateTime><udt:DateTimeString format="102">20260105</udt:DateTimeString></IssueDateTime>
        <PurposeCode>{purpose}</PurposeCode></rsm:ExchangedDocument>
      <rsm:SupplyChainTradeTransaction>{lines}<ApplicableHeaderTradeSettlement>
        <InvoiceCurrencyCode>USD</InvoiceCurrencyCode>
        <SpecifiedTradeSettlementHeaderMonetarySummation><DuePayableAmount>{TOTAL}</DuePayableAmount>
        </SpecifiedTradeSettlementHeaderMonetarySummation>
      </ApplicableHeaderTradeSettlement></rsm:SupplyChainTradeTransaction></rsm:CrossIndustryInvoice>"""


def cxml(purpose="standard", operation="new", sign=""):
    lines = "".join(
        f"""<InvoiceDetailItem invoiceLineNumber="{n}" quantity="{sign}{quantity}">
        <UnitPrice><Money currency="USD">{price}</Money></UnitPrice>
        <SubtotalAmount><Money currency="USD">{sign}{amount}</Money></SubtotalAmount></InvoiceDetailItem>"""
        for n, quantity, price, amount in LINES
    )
    return f"""<cXML payloadID="1"><Request><InvoiceDetailRequest>
      <InvoiceDetailRequestHeader invoiceID="INV-1" invoiceDate="2026-01-05T23:30:00-08:00"
        purpose="{purpose}" operation="{operation}"/>
      <InvoiceDetailOrder>{lines}</InvoiceDetailOrder>
      <InvoiceDetailSummary><NetAmount><Money currency="USD">{sign}{TOTAL}</Money></NetAmount></InvoiceDetailSummary>
      </InvoiceDetailRequest></Request></cXML>"""


# cXML has no correction: an invoice is deleted and sent anew.
FILES = {
    "invoice": {"210": x12_210(), "810": x12_810(), "INVOIC": invoic(), "UBL": ubl(), "CII": cii(), "cXML": cxml()},
    "credit": {
        "210": x12_210(sign="-"),
        "810": x12_810("CN"),
        "810 that replaces": x12_810("CN", "05"),
        "INVOIC": invoic("381"),
        "INVOIC that replaces": invoic("381", "5"),
        "UBL": ubl("381"),
        "UBL CreditNote": ubl("381", "CreditNote"),
        "CII": cii("381"),
        "cXML": cxml("lineLevelCreditMemo", sign="-"),
    },
    "correction": {
        "210": x12_210("RB"),
        "810": x12_810("CO"),
        "INVOIC": invoic("384"),
        "UBL": ubl("384"),
        "CII": cii("384"),
    },
    "cancellation": {
        "210": x12_210("CA"),
        "810": x12_810(purpose="01"),
        "INVOIC": invoic(function="1"),
        "UBL": ubl("457"),
        "CII": cii(purpose="1"),
        "cXML": cxml(operation="delete"),
    },
}


@pytest.mark.parametrize(("kind", "syntax"), [(kind, syntax) for kind, files in FILES.items() for syntax in files])
def test_every_syntax_gives_the_same_invoice(kind, syntax):
    data, issues = examined(*documents_in(FILES[kind][syntax]))
    sign = "-" if kind == "credit" else ""
    assert issues == []
    assert (data["invoiceNumber"], data["invoiceDate"], data["currency"]) == ("INV-1", "2026-01-05", "USD")
    assert (data["kind"], data["total"]) == (kind, sign + TOTAL)
    assert [line["amount"] for line in data["lines"]] == [sign + amount for *_, amount in LINES]


@pytest.mark.parametrize(
    "file",
    [x12_210("ZZ"), x12_810("ZZ"), invoic("325"), ubl("325"), cii("325"), cxml("quotation")],
    ids=FILES["invoice"],
)
def test_a_code_that_we_do_not_know_never_makes_an_invoice_to_pay(file):
    data, issues = examined(*documents_in(file))
    assert data["kind"] != "invoice" if data else errors(issues)


def test_a_cii_credit_note_that_replaces_another_keeps_its_sign():
    data, _ = examined(*documents_in(cii("381", "5")))
    assert (data["kind"], data["total"]) == ("credit", "-" + TOTAL)


def test_every_syntax_has_the_same_core_fields():
    core = {"dueDate", "shipmentId", "purchaseOrder", "parties", "references", "dates", "charges", "taxes"}
    for file in FILES["invoice"].values():
        assert core <= examined(*documents_in(file))[0].keys()
