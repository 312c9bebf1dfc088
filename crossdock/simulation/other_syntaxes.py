"""A one-line invoice in EDIFACT, UBL and JSON, built from plain text."""

from msgspec import json


def edifact_invoice(number: str, total: str) -> bytes:
    message = [
        "UNH+1+INVOIC:D:96A:UN",
        f"BGM+380+{number}+9",
        "DTM+137:20260914:102",
        f"RFF+BM:BOL-{number}",
        "NAD+II+++EXAMPLE OCEAN LINES+QUAY 4+ROTTERDAM+++NL",
        "NAD+IV+++EXAMPLE SHIPPER+PO BOX 1180+COLUMBUS+OH+43216+US",
        "CUX+2:EUR:4",
        "LIN+1",
        "IMD+F++:::OCEAN FREIGHT, 40 FT CONTAINER",
        "QTY+47:1",
        f"MOA+203:{total}",
        "UNS+S",
        f"MOA+77:{total}",
    ]
    segments = ["UNB+UNOC:3+OCEAN:ZZ+SHIPPER:ZZ+260914:0830+1", *message, f"UNT+{len(message) + 1}+1", "UNZ+1+1", ""]
    return "'".join(segments).encode()


def ubl_invoice(number: str, total: str) -> bytes:
    schema = "urn:oasis:names:specification:ubl:schema:xsd"
    return f"""\
<Invoice xmlns="{schema}:Invoice-2"
         xmlns:cac="{schema}:CommonAggregateComponents-2"
         xmlns:cbc="{schema}:CommonBasicComponents-2">
  <cbc:ID>{number}</cbc:ID>
  <cbc:IssueDate>2026-09-14</cbc:IssueDate>
  <cbc:DocumentCurrencyCode>EUR</cbc:DocumentCurrencyCode>
  <cac:AccountingSupplierParty>
    <cac:Party><cac:PartyName><cbc:Name>Example Couriers</cbc:Name></cac:PartyName></cac:Party>
  </cac:AccountingSupplierParty>
  <cac:AccountingCustomerParty>
    <cac:Party><cac:PartyName><cbc:Name>Example Shipper</cbc:Name></cac:PartyName></cac:Party>
  </cac:AccountingCustomerParty>
  <cac:LegalMonetaryTotal><cbc:PayableAmount currencyID="EUR">{total}</cbc:PayableAmount></cac:LegalMonetaryTotal>
  <cac:InvoiceLine>
    <cbc:ID>1</cbc:ID>
    <cbc:LineExtensionAmount currencyID="EUR">{total}</cbc:LineExtensionAmount>
    <cac:Item><cbc:Name>Same-day delivery</cbc:Name></cac:Item>
  </cac:InvoiceLine>
</Invoice>
""".encode()


def json_invoice(number: str, total: str) -> bytes:
    line = {"number": "1", "description": "Overnight parcel", "amount": total}
    bill = {"invoiceNumber": number, "invoiceDate": "2026-09-15", "currency": "USD", "total": total, "lines": [line]}
    return json.format(json.encode(bill))
