"""A site that is a shipper to a carrier, a supplier to two customers, and a warehouse's depositor."""

from itertools import count

from crossdock.sending import originating
from crossdock.sending.originating import Order
from crossdock.simulation.documents import interchange
from crossdock.tracing import traces
from tests.harness import partner

IDS = {"abcd": "02/ABCD", "wxyz": "02/WXYZ", "stores": "ZZ/STORES", "mart": "ZZ/MART", "depot": "ZZ/DEPOT"}
ROUTES = [{"document": "*", "action": "audit", "acknowledge": True, "check_conformance": False}]
STOPS = [{"reason": "LD"}, {"reason": "UL"}]


class Traffic:
    def __init__(self, unattended):
        self.unattended, self.site, self._controls = unattended, unattended.site, count(1)
        unattended.reconfigure(partners={key: partner(name, routes=ROUTES) for key, name in IDS.items()})

    async def receive(self, key, kind, text, **envelope):
        segments = text.split("~") if isinstance(text, str) else text
        data = interchange([segments], kind=kind, sender=IDS[key], control=next(self._controls), **envelope)
        [document] = await self.unattended.deliver(data, key)
        return document.id

    async def send(self, key, kind, data, *, test=False):
        settings = await self.site.settings()
        drafted = originating.draft(settings, Order(key, f"x12/{kind}", data, None, test))
        return (await self.site.records.write(originating.originate, settings.config, drafted, "ap")).written.id

    async def tender(self, load, *, key="abcd", test=False, **references):
        listed = [{"code": code, "value": value} for code, value in references.items()]
        tender = {"shipmentId": load, "purpose": "00", "paymentMethod": "prepaid", "stops": STOPS, "references": listed}
        return await self.send(key, "204", tender, test=test)

    async def status(self, load, pro, *more, key="abcd", **envelope):
        text = [f"B10*{pro}*{load}*ABCD", *more, "LX*1", "AT7*AF*NS***20260916*0745*LT"]
        return await self.receive(key, "214", text, **envelope)

    async def bill(self, number, shipment, *references, lines=((),), key="abcd", correction=""):
        """Each of `lines` is the references of one charge."""
        cents = 10_000 + next(self._controls)
        charges = [one for place, its in enumerate(lines, 1) for one in (f"LX*{place}", *its, f"L1*{place}***{cents}")]
        heading = f"B3**{number}*{shipment}*PP**20260914*{cents * len(lines)}*{correction}***ABCD"
        return await self.receive(key, "210", [heading, *references, *charges])

    async def pay(self, *invoices, key="abcd"):
        lines = [{"referenceType": "IV", "reference": number, "paid": "1.00"} for number in invoices]
        payment = {"handling": "I", "total": f"{len(lines)}.00", "direction": "credit", "method": "ACH", "lines": lines}
        return await self.send(key, "820", payment)

    async def order(self, number, key="stores"):
        return await self.receive(key, "850", f"BEG*00*SA*{number}**20260914~PO1*1*12*CA*18.5**VP*KR-1")

    async def ship_notice(self, number, *orders, key="stores"):
        levels = [one for place, order in enumerate(orders, 2) for one in (f"HL*{place}*1*O", f"PRF*{order}")]
        return await self.receive(key, "856", [f"BSN*00*{number}*20260915*1200", "HL*1**S", *levels])

    async def invoice(self, number, order, shipment, key="stores"):
        text = f"BIG*20260916*{number}**{order}~REF*SI*{shipment}~IT1*1*1*EA*5**VP*{number}~TDS*500"
        return await self.receive(key, "810", text)

    async def traces(self, number, key=None):
        return await self.site.records.read(traces.find, await self.site.settings(), number, key)

    async def traced(self, number, key=None):
        """The ids in each trace."""
        return [[document.id for document in trace.documents] for trace in await self.traces(number, key)]
