"""Sound documents of our own, and ways to send them from a site."""

from console import operating
from crossdock.records import outbound
from crossdock.sending.originating import Order
from crossdock.simulation.documents import interchange

ITEM = {"productIds": [{"code": "VP", "value": "BOLT-8"}], "quantity": "4", "unit": "EA"}


def invoice(number="INV-1", price="12.50", **more):
    line = ITEM | {"number": "1", "quantity": "1", "unitPrice": price}
    return {"invoiceNumber": number, "invoiceDate": "2027-01-04", "total": price, "lines": [line]} | more


def invoic(number="INV-1", price="12.50", **more):
    line = {"number": "1", "quantity": "1", "unitPrice": price, "amount": price}
    return invoice(number, price, currency="EUR", lines=[line]) | more


def notice(number="ASN-1", **more):
    return {"shipmentId": number, "purpose": "00", "date": "2027-01-04", "time": "10:30"} | (
        {"shipments": [{"orders": [{"purchaseOrder": "PO-1", "lines": [ITEM]}]}]} | more
    )


def advice(number="DA-1", **more):
    lines = [{"number": "1", "quantity": "4"}]
    return {"shipmentId": number, "date": "2027-01-04", "levels": [{"lines": lines}]} | more


def verdict(group, status, kind="IN", document="810", control=1):
    """A partner's 997."""
    rows = [f"AK1*{kind}*{group}", f"AK2*{document}*0001", f"AK5*{status}", f"AK9*{status}*1*1*{int(status == 'A')}"]
    return interchange([rows], kind="997", control=control)


async def send(site, data, spec="x12/810", key=None, *, to="abcd", test=False, force=False):
    order = Order(to, spec, data, key, test, force)
    return await operating.send(site.site, getattr(site, "temporal", None), order, "ap")


async def written(site):
    return await site.site.records.read(outbound.where)
