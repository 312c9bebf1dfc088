"""Files of awkward shapes, each from a size to its bytes. The size counts lines, documents or interchanges."""

import json
import random
from collections.abc import Callable, Iterable

from benchmarks import inputs
from crossdock.simulation.documents import interchange, purchase_order

_UBL = "urn:oasis:names:specification:ubl:schema:xsd"
_CII = "urn:un:unece:uncefact:data:standard"


def _lines(size: int) -> list[tuple[int, int, int]]:
    """Each line's number, quantity and whole price."""
    chance = random.Random(size)
    return [(number, chance.randint(1, 90), chance.randint(1, 9000)) for number in range(1, size + 1)]


def _due(size: int) -> int:
    return sum(quantity * price for _, quantity, price in _lines(size))


def _edifact(messages: Iterable[list[str]], control: int = 1) -> bytes:
    segments, count = [f"UNB+UNOC:3+ABCD:ZZ+SHIPPER:ZZ+260916:0830+{control}"], 0
    for count, body in enumerate(messages, 1):
        segments += [f"UNH+{count}+INVOIC:D:96A:UN", *body, f"UNT+{len(body) + 2}+{count}"]
    return "'".join([*segments, f"UNZ+{count}+{control}", ""]).encode()


def _invoic(number: int, size: int, description: str = "TAPE") -> list[str]:
    body = [f"BGM+380+E{number}+9", "DTM+137:20260914:102", "CUX+2:EUR:4"]
    for line, quantity, price in _lines(size):
        body += [f"LIN+{line}++{line:013}:EN", f"IMD+F++:::{description}", f"QTY+47:{quantity}:PCE"]
        body += [f"MOA+203:{quantity * price}", f"PRI+AAA:{price}", f"RFF+ON:P{line}"]
    return [*body, "UNS+S", f"MOA+77:{_due(size)}"]


def long_810(size: int) -> bytes:
    body = ["BIG*20260914*I1**P1", "N1*RE*PAPER MILL"]
    for line, quantity, price in _lines(size):
        body += [f"IT1*{line}*{quantity}*EA*{price}**VP*A{line}*UP*{line:012}", f"PID*F****TAPE {line}"]
    return interchange([[*body, f"TDS*{_due(size)}00", f"CTT*{size}"]], kind="810")


def discounted_810(size: int) -> bytes:
    """A charge on each line, as many in the summary, and a total that disagrees with them."""
    body = ["BIG*20260914*I1**P1"]
    for line, quantity, price in _lines(size):
        body += [f"IT1*{line}*{quantity}*EA*{price}**VP*A{line}", "SAC*A*C310***100"]
    return interchange([[*body, "TDS*100", *["SAC*C*D240***100"] * size]], kind="810")


def long_850(size: int) -> bytes:
    return interchange([purchase_order("P1", lines=size)], kind="850")


def _ship_notice(size: int, depth: int) -> bytes:
    """Items, ten to a pack, with `depth` packs one within another."""
    body, level = ["BSN*00*S1*20260914*1200", "HL*1**S", "TD5**2*ABCD", "HL*2*1*O", "PRF*P1"], 2
    for line, quantity, _ in _lines(size):
        if line % 10 == 1:
            for step in range(depth):
                level += 1
                body += [f"HL*{level}*{level - 1 if step else 2}*P", f"MAN*GM*{level:020}"]
            pack = level
        level += 1
        body += [f"HL*{level}*{pack}*I", f"LIN*{line}*VP*A{line}", f"SN1**{quantity}*EA"]
    return interchange([[*body, f"CTT*{level}"]], kind="856")


def long_856(size: int) -> bytes:
    return _ship_notice(size, depth=1)


def deep_856(size: int) -> bytes:
    return _ship_notice(size, depth=30)


def long_invoic(size: int) -> bytes:
    return _edifact([_invoic(1, size)])


def released_edifact(size: int) -> bytes:
    return _edifact(_invoic(number, 3, "O?'NEIL?'S A?+B?: 5?'?' x 3?'?? ?+?+?+") for number in range(size))


def long_ubl(size: int) -> bytes:
    lines = "".join(
        f'<a:InvoiceLine><b:ID>{line}</b:ID><b:InvoicedQuantity unitCode="EA">{quantity}</b:InvoicedQuantity>'
        f"<b:LineExtensionAmount>{quantity * price}</b:LineExtensionAmount><a:Item><b:Name>Tape</b:Name></a:Item>"
        f"<a:Price><b:PriceAmount>{price}</b:PriceAmount></a:Price></a:InvoiceLine>"
        for line, quantity, price in _lines(size)
    )
    party = "<a:Party><a:PartyName><b:Name>Paper Mill</b:Name></a:PartyName></a:Party>"
    return f"""<Invoice xmlns="{_UBL}:Invoice-2" xmlns:a="{_UBL}:CommonAggregateComponents-2"
        xmlns:b="{_UBL}:CommonBasicComponents-2"><b:ID>I1</b:ID><b:IssueDate>2026-09-14</b:IssueDate>
        <a:AccountingSupplierParty>{party}</a:AccountingSupplierParty>
        <a:AccountingCustomerParty>{party}</a:AccountingCustomerParty>
        <a:LegalMonetaryTotal><b:PayableAmount currencyID="EUR">{_due(size)}</b:PayableAmount></a:LegalMonetaryTotal>
        {lines}</Invoice>""".encode()


def long_cii(size: int) -> bytes:
    lines = "".join(
        f"""<IncludedSupplyChainTradeLineItem>
        <AssociatedDocumentLineDocument><LineID>{line}</LineID></AssociatedDocumentLineDocument>
        <SpecifiedTradeProduct><Name>Tape</Name></SpecifiedTradeProduct>
        <SpecifiedLineTradeAgreement><NetPriceProductTradePrice><ChargeAmount>{price}</ChargeAmount>
        </NetPriceProductTradePrice></SpecifiedLineTradeAgreement>
        <SpecifiedLineTradeDelivery><BilledQuantity>{quantity}</BilledQuantity></SpecifiedLineTradeDelivery>
        </IncludedSupplyChainTradeLineItem>"""
        for line, quantity, price in _lines(size)
    )
    return f"""<r:CrossIndustryInvoice xmlns:r="{_CII}:CrossIndustryInvoice:100"
        xmlns="{_CII}:ReusableAggregateBusinessInformationEntity:100" xmlns:u="{_CII}:UnqualifiedDataType:100">
        <r:ExchangedDocument><ID>I1</ID><TypeCode>380</TypeCode>
        <IssueDateTime><u:DateTimeString format="102">20260914</u:DateTimeString></IssueDateTime></r:ExchangedDocument>
        <r:SupplyChainTradeTransaction>{lines}<ApplicableHeaderTradeSettlement>
        <SpecifiedTradeSettlementHeaderMonetarySummation><DuePayableAmount>{_due(size)}</DuePayableAmount>
        </SpecifiedTradeSettlementHeaderMonetarySummation></ApplicableHeaderTradeSettlement>
        </r:SupplyChainTradeTransaction></r:CrossIndustryInvoice>""".encode()


def long_cxml(size: int) -> bytes:
    lines = "".join(
        f"""<InvoiceDetailItem invoiceLineNumber="{line}" quantity="{quantity}"><UnitOfMeasure>EA</UnitOfMeasure>
        <UnitPrice><Money currency="EUR">{price}</Money></UnitPrice>
        <InvoiceDetailItemReference><Description>Tape</Description></InvoiceDetailItemReference></InvoiceDetailItem>"""
        for line, quantity, price in _lines(size)
    )
    return f"""<cXML payloadID="1@abcd"><Request><InvoiceDetailRequest>
        <InvoiceDetailRequestHeader invoiceID="I1" invoiceDate="2026-09-14T08:00:00Z"/><InvoiceDetailOrder>
        <InvoiceDetailOrderInfo><OrderIDInfo orderID="P1"/></InvoiceDetailOrderInfo>{lines}</InvoiceDetailOrder>
        <InvoiceDetailSummary><NetAmount><Money currency="EUR">{_due(size)}</Money></NetAmount></InvoiceDetailSummary>
        </InvoiceDetailRequest></Request></cXML>""".encode()


def _bill(number: int, size: int) -> dict[str, object]:
    lines = [{"number": line, "quantity": quantity, "unitPrice": price} for line, quantity, price in _lines(size)]
    return {"invoiceNumber": f"J{number}", "invoiceDate": "2026-09-14", "total": _due(size), "lines": lines}


def long_json(size: int) -> bytes:
    return json.dumps(_bill(1, size)).encode()


def many_json(size: int) -> bytes:
    return json.dumps([_bill(number, 3) for number in range(size)]).encode()


def wrapped_x12(size: int) -> bytes:
    data = inputs.x12(size)
    return b"\r\n".join(data[at : at + 80] for at in range(0, len(data), 80))


def padded_x12(size: int) -> bytes:
    """A segment a record, each filled with blanks."""
    return b"\n".join((segment + b"~").ljust(80) for segment in inputs.x12(size).split(b"~")[:-1])


def faulty_documents(size: int) -> bytes:
    """Each has a bad date, a bad amount, an unknown segment and so a wrong count."""
    return inputs.x12(size).replace(b"*L*2026", b"*L*2O26").replace(b"~L3*", b"~ZZZ*1~L3*X")


def faulty_lines(size: int) -> bytes:
    """One document with three faults on each line."""
    body = [segment for line in range(size) for segment in (f"IT1*{line}*X*EA*1,5", "ZZZ*1")]
    return interchange([["BIG*20260914*I1", *body, "TDS*100"]], kind="810")


def faulty_ubl(size: int) -> bytes:
    return long_ubl(size).replace(b"<b:PriceAmount>", b"<b:PriceAmount>EUR ")


def tiny_x12_interchanges(size: int) -> bytes:
    return b"".join(inputs.x12(1, first=number) for number in range(1, size + 1))


def tiny_edifact_interchanges(size: int) -> bytes:
    return b"".join(_edifact([_invoic(number, 1)], number) for number in range(1, size + 1))


SHAPES: dict[str, Callable[[int], bytes]] = {
    shape.__name__: shape
    for shape in (
        *(long_810, discounted_810, long_850, long_856, deep_856, long_invoic, released_edifact),
        *(long_ubl, long_cii, long_cxml, long_json, many_json, wrapped_x12, padded_x12),
        *(faulty_documents, faulty_lines, faulty_ubl, tiny_x12_interchanges, tiny_edifact_interchanges),
    )
}
