"""Trading live with mock-edi, a partner that we did not write, over AS2 on loopback. It neither signs nor encrypts."""

import asyncio
import json
from typing import NamedTuple

import pytest
from mockedi.testing import Mock

from crossdock.credentials import certificates
from crossdock.errors import CrossdockError
from tests.as2.parties import key
from tests.harness import base_config, eventually
from tests.sending.documents import send, written

TODAY = "2027-01-04"
GOODS = [("WIDGET-001", "100", "12.50", "1250.00"), ("BRKT-050", "40", "4.15", "166.00")]
TOTAL = "1416.00"


class Syntax(NamedTuple):
    standard: str
    version: str
    types: tuple[str, str, str, str]  # the order, its response, the ship notice and the invoice
    sellers_number: str  # the code for an item's


X12 = Syntax("x12", "004010", ("850", "855", "856", "810"), "VP")
SYNTAXES = [
    X12,
    X12._replace(version="005010"),
    Syntax("edifact", "D:96A:UN", ("ORDERS", "ORDRSP", "DESADV", "INVOIC"), "SA"),
]
pytestmark = pytest.mark.parametrize("syntax", SYNTAXES, ids=lambda syntax: syntax.version)


@pytest.fixture
def mock():
    with Mock.start(host="127.0.0.1", deliver_to=("127.0.0.1",), start_at=f"{TODAY}T09:00:00Z") as started:
        yield started


async def ask(mock, method, path, body=None):
    reply = await asyncio.to_thread(mock.request, method, f"/_mock/{path}", body)
    assert reply.status < 300, reply.body
    return reply.body


async def connect(site, mock, syntax, role, routes):
    """Each as the other's partner. The mock is strict: it rejects a document for any finding."""
    certificates.save(site.root / "keys/as2.pem", [key("SHIPPER")])
    them = {
        "ids": {"qualifier": "ZZ", "id": "MOCKEDI"},
        "inbound": {"as2": {"id": "MOCKEDI", "require_signature": False}},
        "outbound": {"type": "as2", "url": f"{mock.base}/as2", "sign": False, "encrypt": False, "mdn": "unsigned"},
        "envelope": {"release": syntax.version, "request_acknowledgement": True} if syntax.standard == "x12" else {},
        "currency": "USD",
        "routes": [{"action": "audit", "acknowledge": True} | route for route in routes],
    }
    organization = base_config()["organization"] | {"as2": {"id": "SHIPPER", "keys": ["keys/as2.pem"]}}
    site.reconfigure(organization=organization, partners={"mock": them})
    us = {"id": "SHIPPER", "name": "Example Shipper", "role": role, "behaviour": "strict", "test": 0}
    us |= {"dialect": syntax.standard.upper(), "version": syntax.version, "as2_url": f"{site.url}/as2"}
    await ask(mock, "POST", "partners", us)


def dispatched(site):
    bodies = (json.loads(call.body) for call in site.audit.calls)
    return {document["type"]: document["data"] for body in bodies for document in body["documents"]}


async def settled(site, mock, count):
    """Waits for the verdicts on this many documents of ours, and for ours on all of the mock's."""

    async def probe():
        ours = [one for one in await written(site) if one.purpose != "acknowledgement"]
        has_ended = len(ours) == count and all(
            one.verdict not in ("undelivered", "awaited") and one.state != "pending" for one in ours
        )
        return has_ended and not await ask(mock, "GET", "unacknowledged") and ours

    ours = await eventually(probe, 25)
    assert [(one.state, one.verdict, one.verdict_reason) for one in ours] == [("sent", "accepted", None)] * count
    assert {document.status for document in await site.documents()} == {"accepted"}
    assert await site.alerts() == []
    return [one.type for one in ours]


def lines(syntax, *keys):
    every = [
        {"number": str(number), "quantity": quantity, "unitPrice": price, "amount": amount}
        | {"unit": "EA" if syntax.standard == "x12" else "PCE"}
        | {"productIds": [{"code": syntax.sellers_number, "value": item}]}
        for number, (item, quantity, price, amount) in enumerate(GOODS, 1)
    ]
    return [{name: line[name] for name in ("number", "productIds", "quantity", "unit", *keys)} for line in every]


async def test_we_buy_from_it(site, mock, syntax):
    order, response, notice, invoice = syntax.types
    await connect(site, mock, syntax, "customer", [{"document": "*"}])
    data = {"purchaseOrder": "PO-1", "orderDate": TODAY, "currency": "USD", "lines": lines(syntax, "unitPrice")}
    data |= {"purpose": "00", "orderType": "SA"} if syntax.standard == "x12" else {"purpose": "9"}

    await send(site, data, f"{syntax.standard}/{order}", to="mock")

    await eventually(lambda: len(dispatched(site)) == 3, 25)
    assert await settled(site, mock, 1) == [order]
    theirs = dispatched(site)
    assert (theirs[response]["purchaseOrder"], theirs[invoice]["purchaseOrder"]) == ("PO-1", "PO-1")
    assert [line["quantity"] for line in theirs[notice]["lines"]] == ["100", "40"]
    assert (theirs[invoice]["total"], [line["amount"] for line in theirs[invoice]["lines"]]) == (
        TOTAL,
        ["1250.00", "166.00"],
    )


async def test_we_supply_it(site, mock, syntax):
    order, response, notice, invoice = syntax.types
    await connect(site, mock, syntax, "supplier", [{"document": order, "turnaround": response}])
    # Its code lists lack two of the standard's: 29 in BGM03, and 171 in DTM01.
    site.write_spec('fields: {orderDate: }\nturnaroundDefaults: {purpose: "9"}', "edifact/ORDRSP")
    wanted = [{"sku": item, "quantity": quantity, "uom": "EA", "price": price} for item, quantity, price, _ in GOODS]

    await ask(mock, "POST", "purchase", {"partner": "SHIPPER", "po_number": "PO-2", "lines": wanted})
    await settled(site, mock, 1)
    cartons = [{"lines": [line]} for line in lines(syntax)]
    if syntax.standard == "x12":
        levels = {"purpose": "00", "time": "10:30", "orders": [{"purchaseOrder": "PO-2", "cartons": cartons}]}
    else:
        levels = {"purchaseOrder": "PO-2", "levels": [{"levels": cartons}]}
    await send(site, {"shipmentId": "ASN-2", "date": TODAY} | levels, f"{syntax.standard}/{notice}", to="mock")
    await settled(site, mock, 2)
    bill = {"invoiceNumber": "INV-2", "invoiceDate": TODAY, "purchaseOrder": "PO-2", "currency": "USD", "total": TOTAL}
    bill["lines"] = lines(syntax, "unitPrice", "amount")
    await send(site, bill, f"{syntax.standard}/{invoice}", to="mock")

    assert await settled(site, mock, 3) == [response, notice, invoice]
    assert await ask(mock, "GET", "disagreements") == []
    tally = (await ask(mock, "GET", "orders/PO-2"))["reconciliation"]
    assert [{line[step] for step in ("ordered", "confirmed", "shipped", "billed")} for line in tally] == [
        {"100"},
        {"40"},
    ]
    with pytest.raises(CrossdockError, match="which was accepted"):
        await send(site, bill, f"{syntax.standard}/{invoice}", "another key", to="mock")
