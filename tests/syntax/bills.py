"""One small invoice in each XML and JSON syntax: two lines, 150.00 of goods, 30.00 of tax, 180.00 due."""

import json

from crossdock.assessment.stages import assess
from crossdock.intake.offline import Examiner
from crossdock.mapping.catalog import Catalog
from crossdock.syntax.envelope import Received
from crossdock.syntax.reader import DEFAULTS, read

SECRET = "open-sesame"
_CATALOG = Catalog()


def documents_in(data, options=DEFAULTS):
    found = list(read(data.encode() if isinstance(data, str) else data, options))
    assert all(isinstance(each, Received) for each in found), found
    return [document for each in found for document in each.documents]


def refusal(data, options=DEFAULTS):
    [error] = read(data.encode() if isinstance(data, str) else data, options)
    assert not isinstance(error, Received)
    return str(error)


def assessed(data, catalog=_CATALOG):
    [document] = documents_in(data)
    return assess(Examiner(catalog).plan(document), document)


def data_of(data, catalog=_CATALOG):
    return json.loads(assessed(data, catalog).mapped.data)


def ubl(root="Invoice", *, code="380", number="INV-7", date="2026-09-14", due="180.00", seller="Müller Fracht"):
    name = "CreditNote" if root == "CreditNote" else "Invoice"
    quantity = "CreditedQuantity" if root == "CreditNote" else "InvoicedQuantity"
    lines = "".join(
        f"""<cac:{name}Line><cbc:ID>{line}</cbc:ID><cbc:{quantity} unitCode="EA">{line}</cbc:{quantity}>
        <cbc:LineExtensionAmount currencyID="EUR">{line * 50}</cbc:LineExtensionAmount>
        <cac:Item><cbc:Name>Pallet</cbc:Name></cac:Item>
        <cac:Price><cbc:PriceAmount currencyID="EUR">50</cbc:PriceAmount></cac:Price></cac:{name}Line>"""
        for line in (1, 2)
    )
    schemas = "urn:oasis:names:specification:ubl:schema:xsd"
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<{root} xmlns="{schemas}:{root}-2" xmlns:cac="{schemas}:CommonAggregateComponents-2"
    xmlns:cbc="{schemas}:CommonBasicComponents-2">
  <cbc:ID>{number}</cbc:ID><cbc:IssueDate>{date}</cbc:IssueDate>
  <cbc:{name}TypeCode>{code}</cbc:{name}TypeCode>
  <cac:OrderReference><cbc:ID>PO-9</cbc:ID></cac:OrderReference>
  <cac:AccountingSupplierParty><cac:Party><cac:PartyName><cbc:Name>{seller}</cbc:Name></cac:PartyName></cac:Party>
  </cac:AccountingSupplierParty>
  <cac:AccountingCustomerParty><cac:Party><cac:PartyName><cbc:Name>Us</cbc:Name></cac:PartyName></cac:Party>
  </cac:AccountingCustomerParty>
  <cac:TaxTotal><cbc:TaxAmount currencyID="SEK">345.00</cbc:TaxAmount></cac:TaxTotal>
  <cac:TaxTotal><cbc:TaxAmount currencyID="EUR">30.00</cbc:TaxAmount></cac:TaxTotal>
  <cac:LegalMonetaryTotal><cbc:PayableAmount currencyID="EUR">{due}</cbc:PayableAmount></cac:LegalMonetaryTotal>
  {lines}
</{root}>"""


def cii(*, code="380", number="INV-7", date="20260914", due="180.00"):
    lines = "".join(
        f"""<IncludedSupplyChainTradeLineItem>
        <AssociatedDocumentLineDocument><LineID>{line}</LineID></AssociatedDocumentLineDocument>
        <SpecifiedTradeProduct><SellerAssignedID>P1</SellerAssignedID><Name>Pallet</Name></SpecifiedTradeProduct>
        <SpecifiedLineTradeAgreement><NetPriceProductTradePrice><ChargeAmount>50</ChargeAmount>
        </NetPriceProductTradePrice></SpecifiedLineTradeAgreement>
        <SpecifiedLineTradeDelivery><BilledQuantity unitCode="EA">{line}</BilledQuantity></SpecifiedLineTradeDelivery>
        <SpecifiedLineTradeSettlement><SpecifiedTradeSettlementLineMonetarySummation>
        <LineTotalAmount>{line * 50}</LineTotalAmount>
        </SpecifiedTradeSettlementLineMonetarySummation></SpecifiedLineTradeSettlement>
        </IncludedSupplyChainTradeLineItem>"""
        for line in (1, 2)
    )
    schemas = "urn:un:unece:uncefact:data:standard"
    return f"""<rsm:CrossIndustryInvoice xmlns:rsm="{schemas}:CrossIndustryInvoice:100"
    xmlns="{schemas}:ReusableAggregateBusinessInformationEntity:100" xmlns:u="{schemas}:UnqualifiedDataType:100">
  <rsm:ExchangedDocument><ID>{number}</ID><TypeCode>{code}</TypeCode>
    <IssueDateTime><u:DateTimeString format="102">{date}</u:DateTimeString></IssueDateTime></rsm:ExchangedDocument>
  <rsm:SupplyChainTradeTransaction>{lines}
    <ApplicableHeaderTradeAgreement><SellerTradeParty><Name>Müller Fracht</Name></SellerTradeParty>
      <BuyerOrderReferencedDocument><IssuerAssignedID>PO-9</IssuerAssignedID></BuyerOrderReferencedDocument>
    </ApplicableHeaderTradeAgreement>
    <ApplicableHeaderTradeSettlement><InvoiceCurrencyCode>EUR</InvoiceCurrencyCode>
      <ApplicableTradeTax><CalculatedAmount>30.00</CalculatedAmount><TypeCode>VAT</TypeCode></ApplicableTradeTax>
      <SpecifiedTradeSettlementHeaderMonetarySummation><DuePayableAmount>{due}</DuePayableAmount>
      </SpecifiedTradeSettlementHeaderMonetarySummation>
    </ApplicableHeaderTradeSettlement>
  </rsm:SupplyChainTradeTransaction>
</rsm:CrossIndustryInvoice>"""


def cxml(
    *, says='purpose="standard"', number="INV-7", date="2026-09-14T23:30:00-07:00", due="180.00", mode="production"
):
    lines = "".join(
        f"""<InvoiceDetailItem invoiceLineNumber="{line}" quantity="{line}"><UnitOfMeasure>EA</UnitOfMeasure>
        <UnitPrice><Money currency="EUR">50</Money></UnitPrice>
        <InvoiceDetailItemReference><Description>Pallet</Description></InvoiceDetailItemReference>
        <SubtotalAmount><Money currency="EUR">{line * 50}</Money></SubtotalAmount></InvoiceDetailItem>"""
        for line in (1, 2)
    )
    return f"""<!DOCTYPE cXML SYSTEM "InvoiceDetail.dtd">
<cXML payloadID="first@carrier" timestamp="2026-09-15T08:00:00Z">
  <Header>
    <From><Credential domain="02"><Identity>ABCD</Identity></Credential></From>
    <To><Credential domain="ZZ"><Identity>SHIPPER</Identity></Credential></To>
    <Sender><Credential domain="02"><Identity>ABCD</Identity><SharedSecret>{SECRET}</SharedSecret></Credential></Sender>
  </Header>
  <Request deploymentMode="{mode}"><InvoiceDetailRequest>
    <InvoiceDetailRequestHeader invoiceID="{number}" invoiceDate="{date}" {says}>
      <InvoicePartner><Contact role="from"><Name>Müller Fracht</Name></Contact></InvoicePartner>
    </InvoiceDetailRequestHeader>
    <InvoiceDetailOrder><InvoiceDetailOrderInfo><OrderIDInfo orderID="PO-9"/></InvoiceDetailOrderInfo>
    {lines}</InvoiceDetailOrder>
    <InvoiceDetailSummary><Tax><Money currency="EUR">30.00</Money></Tax>
      <NetAmount><Money currency="EUR">{due}</Money></NetAmount></InvoiceDetailSummary>
  </InvoiceDetailRequest></Request>
</cXML>"""


def bill(number="INV-7", **members):
    return {
        "invoiceNumber": number,
        "invoiceDate": "2026-09-14",
        "currency": "EUR",
        "total": "180.00",
        "purchaseOrder": "PO-9",
        "parties": [{"role": "seller", "name": "Müller Fracht"}],
        "lines": [{"number": line, "quantity": line, "unitPrice": 50} for line in (1, 2)],
        "taxes": [{"amount": 30}],
        **members,
    }
