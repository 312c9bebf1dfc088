"""One bill, written in each syntax without Crossdock's help, and what Crossdock reads of it."""

import json
from decimal import Decimal
from typing import NamedTuple

from tests.mapping.documents import BUILT_IN, Reading, documents_in, reading

CENT = Decimal("0.01")


class Line(NamedTuple):
    quantity: int
    price: Decimal
    charges: tuple = ()

    @property
    def amount(self):
        return self.quantity * self.price + sum(self.charges)


class Bill(NamedTuple):
    """Its amounts are those of an invoice. `sign` says how it is turned into a credit, if it is one."""

    lines: tuple
    charges: tuple = ()
    taxes: tuple = ()
    prepayments: tuple = ()
    sign: str = "+"  # or "-" for negative amounts, or "code" for a credit note

    @property
    def gross(self):
        return sum(line.amount for line in self.lines) + sum(self.charges) + sum(self.taxes)

    @property
    def due(self):
        return self.gross - sum(self.prepayments)

    def written(self, value):
        return Decimal(-value if self.sign == "-" else value).quantize(CENT) + 0

    def units(self, line):
        return -line.quantity if self.sign == "-" else line.quantity


def x12(bill):
    def charges(some):
        return [f"SAC*{'CA'[one < 0]}****{int(100 * bill.written(abs(one)))}" for one in some]

    body = [f"BIG*20260301*I1*****{'CN' if bill.sign == 'code' else 'DI'}", "CUR*SE*EUR"]
    for line in bill.lines:
        body += [f"IT1**{bill.units(line)}*EA*{line.price}", *charges(line.charges)]
    body += [f"TDS*{int(100 * bill.written(bill.due))}", *(f"TXI*ST*{bill.written(tax)}" for tax in bill.taxes)]
    body += [f"AMT*3*{bill.written(one)}" for one in bill.prepayments]
    return reading("810", "~".join(body + charges(bill.charges)))


def edifact(bill):
    def charges(some):
        return [part for one in some for part in (f"ALC+{'CA'[one < 0]}", f"MOA+8:{bill.written(abs(one))}")]

    body = [f"BGM+{381 if bill.sign == 'code' else 380}+I1+9", "DTM+137:20260301:102", "CUX+2:EUR:4"]
    body += charges(bill.charges)
    for number, line in enumerate(bill.lines, 1):
        body += [f"LIN+{number}", f"QTY+47:{bill.units(line)}", f"PRI+AAB:{line.price}", *charges(line.charges)]
    body += ["UNS+S", f"MOA+77:{bill.written(bill.gross)}", f"MOA+9:{bill.written(bill.due)}"]
    body += [f"MOA+113:{bill.written(one)}" for one in bill.prepayments]
    body += [part for tax in bill.taxes for part in ("TAX+7+VAT", f"MOA+124:{bill.written(tax)}")]
    return invoic("~".join(body))


def invoic(text):
    return reading(BUILT_IN.get("edifact/INVOIC"), text)


def read_file(text):
    (document,) = documents_in(text.encode())
    return Reading(BUILT_IN.get(f"{document.standard}/{document.type}"), document)


def tag(name, *inner, **attributes):
    written = "".join(f' {key}="{value}"' for key, value in attributes.items())
    return f"<{name}{written}>{''.join(map(str, inner))}</{name}>"


def euros(name, value, currency="EUR"):
    return tag(name, value, currencyID=currency)


def ubl_charge(value, is_charge, *more):
    return tag(
        "cac:AllowanceCharge", tag("cbc:ChargeIndicator", str(is_charge).lower()), euros("cbc:Amount", value), *more
    )


def ubl_line(amount, *inner, currency="EUR"):
    return tag("cac:InvoiceLine", tag("cbc:ID", 1), euros("cbc:LineExtensionAmount", amount, currency), *inner)


def ubl_invoice(due, *inner, code=380, totals="", root="Invoice"):
    schema = "urn:oasis:names:specification:ubl:schema:xsd"
    party = tag("cac:Party", tag("cac:PartyName", tag("cbc:Name", "Mill")))
    spaces = {
        "xmlns": f"{schema}:{root}-2",
        "xmlns:cac": f"{schema}:CommonAggregateComponents-2",
        "xmlns:cbc": f"{schema}:CommonBasicComponents-2",
    }
    heading = tag("cbc:ID", "I1") + tag("cbc:IssueDate", "2026-03-01") + tag("cbc:InvoiceTypeCode", code)
    parties = tag("cac:AccountingSupplierParty", party) + tag("cac:AccountingCustomerParty", party)
    foot = tag("cac:LegalMonetaryTotal", totals, euros("cbc:PayableAmount", due))
    return read_file(tag(root, heading, *inner, parties, foot, **spaces))


def ubl(bill):
    def charges(some):
        return [ubl_charge(bill.written(abs(one)), one > 0) for one in some]

    lines = [
        ubl_line(
            bill.written(line.amount),
            tag("cbc:InvoicedQuantity", bill.units(line)),
            *charges(line.charges),
            tag("cac:Price", euros("cbc:PriceAmount", line.price)),
        )
        for line in bill.lines
    ]
    parts = (tag("cac:TaxSubtotal", euros("cbc:TaxAmount", bill.written(tax))) for tax in bill.taxes)
    taxes = tag("cac:TaxTotal", euros("cbc:TaxAmount", bill.written(sum(bill.taxes))), *parts) if bill.taxes else ""
    paid = [tag("cac:PrepaidPayment", euros("cbc:PaidAmount", bill.written(one))) for one in bill.prepayments]
    code = 381 if bill.sign == "code" else 380
    return ubl_invoice(bill.written(bill.due), *paid, *charges(bill.charges), taxes, *lines, code=code)


def cii_invoice(lines, settlement, totals, code=380, version=2):
    un = "urn:un:unece:uncefact:data:standard"
    root, own, ram, udt, heading, body, where, foot = {
        1: ("CrossIndustryDocument", "urn:ferd:CrossIndustryDocument:invoice:1p0", 12, 15, "HeaderExchangedDocument",
            "SpecifiedSupplyChainTradeTransaction", "SupplyChain", ""),
        2: ("CrossIndustryInvoice", f"{un}:CrossIndustryInvoice:100", 100, 100, "ExchangedDocument",
            "SupplyChainTradeTransaction", "Header", "Header"),
    }[version]  # fmt: skip
    spaces = {
        "xmlns:rsm": own,
        "xmlns": f"{un}:ReusableAggregateBusinessInformationEntity:{ram}",
        "xmlns:udt": f"{un}:UnqualifiedDataType:{udt}",
    }
    date = tag("IssueDateTime", tag("udt:DateTimeString", "20260301", format=102))
    sums = tag(f"SpecifiedTradeSettlement{foot}MonetarySummation", totals)
    settled = tag(f"Applicable{where}TradeSettlement", tag("InvoiceCurrencyCode", "EUR"), settlement, sums)
    first = tag(f"rsm:{heading}", tag("ID", "I1"), tag("TypeCode", code), date)
    return read_file(tag(f"rsm:{root}", first, tag(f"rsm:{body}", lines, settled), **spaces))


def cii_line(amount, *inner, settlement="", where="Line"):
    total = tag("SpecifiedTradeSettlementLineMonetarySummation", tag("LineTotalAmount", amount))
    return tag("IncludedSupplyChainTradeLineItem", *inner, tag(f"Specified{where}TradeSettlement", settlement, total))


def cii(bill, version=2):
    def charges(some):
        kinds = (tag("ChargeIndicator", tag("udt:Indicator", str(one > 0).lower())) for one in some)
        amounts = (tag("ActualAmount", bill.written(abs(one))) for one in some)
        return "".join(tag("SpecifiedTradeAllowanceCharge", *both) for both in zip(kinds, amounts, strict=True))

    where = "Line" if version == 2 else "SupplyChain"
    lines = "".join(
        cii_line(
            bill.written(line.amount),
            tag(f"Specified{where}TradeAgreement", tag("NetPriceProductTradePrice", tag("ChargeAmount", line.price))),
            tag(f"Specified{where}TradeDelivery", tag("BilledQuantity", bill.units(line))),
            settlement=charges(line.charges),
            where=where,
        )
        for line in bill.lines
    )
    taxes = "".join(tag("ApplicableTradeTax", tag("CalculatedAmount", bill.written(tax))) for tax in bill.taxes)
    totals = tag("TotalPrepaidAmount", bill.written(sum(bill.prepayments))) if bill.prepayments else ""
    totals += tag("DuePayableAmount", bill.written(bill.due))
    return cii_invoice(lines, taxes + charges(bill.charges), totals, 381 if bill.sign == "code" else 380, version)


def cxml(bill):
    """A credit memo is negative, and a line's subtotal is before its charges."""
    bill = bill._replace(sign="+" if bill.sign == "+" else "-")

    def money(name, value):
        return tag(name, tag("Money", bill.written(value), currency="EUR"))

    def charges(some, name):
        return [money("InvoiceDetailDiscount" if one < 0 else name, abs(one)) for one in some]

    lines = [
        tag(
            "InvoiceDetailItem",
            tag("UnitPrice", tag("Money", line.price, currency="EUR")),
            money("SubtotalAmount", line.quantity * line.price),
            *charges(line.charges, "InvoiceDetailLineShipping"),
            quantity=bill.units(line),
        )
        for line in bill.lines
    ]
    taxes = tag("Tax", *(tag("TaxDetail", money("TaxAmount", tax)) for tax in bill.taxes)) if bill.taxes else ""
    deposit = money("DepositAmount", sum(bill.prepayments)) if bill.prepayments else ""
    summary = [taxes, *charges(bill.charges, "ShippingAmount"), deposit, money("DueAmount", bill.due)]
    purpose = "standard" if bill.sign == "+" else "lineLevelCreditMemo"
    heading = tag("InvoiceDetailRequestHeader", invoiceID="I1", invoiceDate="2026-03-01", purpose=purpose)
    request = tag(
        "InvoiceDetailRequest", heading, tag("InvoiceDetailOrder", *lines), tag("InvoiceDetailSummary", *summary)
    )
    return read_file(tag("cXML", tag("Request", request)))


def as_json(bill):
    def charges(some):
        return [{"kind": "allowance" if one < 0 else "charge", "amount": str(bill.written(one))} for one in some]

    lines = [
        {"quantity": bill.units(one), "unitPrice": str(one.price), "charges": charges(one.charges)}
        for one in bill.lines
    ]
    written = {
        "invoiceNumber": "I1",
        "invoiceDate": "2026-03-01",
        "kind": "credit" if bill.sign == "code" else "invoice",
        "currency": "EUR",
        "total": str(bill.written(bill.due)),
        "prepaid": str(bill.written(sum(bill.prepayments))) if bill.prepayments else None,
        "lines": lines,
        "charges": charges(bill.charges),
        "taxes": [{"amount": str(bill.written(tax))} for tax in bill.taxes],
    }
    return read_file(json.dumps(written))


WRITERS = {
    "810": x12,
    "INVOIC": edifact,
    "UBL": ubl,
    "CII": cii,
    "ZUGFeRD 1": lambda bill: cii(bill, version=1),
    "cXML": cxml,
    "JSON": as_json,
}


def amounts(items):
    return [item["amount"] for item in items]
