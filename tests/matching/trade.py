"""Tenders, orders, ship notices and bills, on a site that matches them."""

from itertools import count

from crossdock.sending import originating
from crossdock.sending.originating import Order
from crossdock.simulation.documents import interchange
from tests.harness import partner

_controls = count(1)
_GROUPS = {"990": b"GF", "997": b"FA", "855": b"PR", "856": b"SH"}
_OTHERS = [{"document": kind, "action": "accept"} for kind in ("990", "214", "855", "856", "DESADV")]


def matching(site, match, document="210", route=None, **settings):
    routes = [{"document": document, "action": "audit", "match": match} | (route or {}), *_OTHERS]
    site.reconfigure(partners={"abcd": partner(routes=routes, **settings), "wxyz": partner("02/WXYZ")})


async def send(site, spec, data, to="abcd", test=False):
    settings = await site.site.settings()
    drafted = originating.draft(settings, Order(to, spec, data, f"k{next(_controls)}", test, force=True))
    return (await site.site.records.write(originating.originate, settings.config, drafted, "ap")).written


async def tender(site, load, total="1000.00", purpose="00", to="abcd", test=False, **more):
    data = {"shipmentId": load, "purpose": purpose, "carrier": "ABCD", "paymentMethod": "prepaid", "total": total}
    return await send(site, "x12/204", data | {"stops": [{"reason": "LD"}, {"reason": "UL"}]} | more, to, test)


def item(name, quantity, price, unit="EA", **more):
    ids = [{"code": "BP", "value": name}, {"code": "VP", "value": f"V-{name}"}]
    return {"quantity": str(quantity), "unit": unit, "unitPrice": price, "productIds": ids} | more


async def order(site, number, *lines, spec="x12/850", **more):
    data = {"purchaseOrder": number, "orderDate": "2026-09-01", "purpose": "00", "orderType": "SA"}
    return await send(site, spec, data | {"lines": list(lines)} | more)


def written(kind, *documents, **envelope):
    data = interchange([one.split("~") for one in documents], kind=kind, control=next(_controls), **envelope)
    return data.replace(b"GS*ZZ", b"GS*" + _GROUPS.get(kind, b"ZZ"))


async def receive(site, kind, *documents, **envelope):
    found = await site.deliver(written(kind, *documents, **envelope))
    return found if documents[1:] else found[0]


def freight(number, load, *charges, heading="", correction="", date="20260914"):
    """Each charge is its code, its amount in dollars and perhaps the load that its line is for."""
    total = round(sum(charge[1] for charge in charges) * 100)
    lines = [
        f"LX*{at}~{''.join(f'N9*SI*{one}~' for one in its)}L1*{at}***{round(dollars * 100)}****{code}"
        for at, (code, dollars, *its) in enumerate(charges, 1)
    ]
    return "~".join(filter(None, [f"B3**{number}*{load}*PP**{date}*{total}*{correction}***ABCD", heading, *lines]))


def invoice(number, order, *lines, tax=0, kind=""):
    """Each line is its item, quantity, price and perhaps its unit."""
    total = round((sum(line[1] * line[2] for line in lines) + tax) * 100)
    items = [f"IT1**{quantity}*{''.join(unit) or 'EA'}*{price}**VP*V-{name}" for name, quantity, price, *unit in lines]
    taxes = [f"TXI*ST*{tax}"] if tax else []
    return "~".join([f"BIG*20260920*{number}**{order}***{kind}".rstrip("*"), *items, f"TDS*{total}", *taxes])


def notice(number, order, *lines, purpose="00"):
    items = [f"HL*{at}*2*I~LIN**BP*{name}~SN1**{quantity}*EA" for at, (name, quantity) in enumerate(lines, 3)]
    return "~".join(
        [f"BSN*{purpose}*{number}*20260915*1200", "HL*1**S", *[f"HL*2*1*O~PRF*{order}"] * bool(order), *items]
    )
