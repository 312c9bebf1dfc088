"""Short freight bills, and a site that two carriers and a factor send them to."""

from itertools import count

from crossdock.simulation.documents import interchange
from tests.harness import ROUTE_210, partner

OURS = {"name": "Example Shipper", "ids": [{"qualifier": "ZZ", "id": name} for name in ("SHIPPER", "BRANCH")]}


def bill(number="1001", shipment="L1", says="", *, date="20260914", carrier="ABCD", currency="USD", of="", **more):
    """`more` gives references by their codes, and charges in dollars by theirs. `of` is the number of its original."""
    references = {code: value for code, value in (more | {"OI": of}).items() if value and isinstance(value, str)}
    charges = {code: round(100 * value) for code, value in more.items() if not isinstance(value, str)} or {
        "LHS": 100_000
    }
    return [
        f"B3**{number}*{shipment}*PP*L*{date}*{sum(charges.values())}*{says}***{carrier}",
        f"C3*{currency}",
        *(f"N9*{code}*{value}" for code, value in references.items()),
        *(
            one
            for n, (code, cents) in enumerate(charges.items(), 1)
            for one in (f"LX*{n}", f"L1*{n}***{cents}****{code}")
        ),
        f"L3*100*G***{sum(charges.values())}",
    ]


def partners(route=None, **settings):
    routes = [ROUTE_210 | (route or {}), {"document": "*", "action": "audit"}]
    return {key: partner(f"02/{key.upper()}", routes=routes, **settings) for key in ("abcd", "wxyz", "fctr")}


class Office:
    def __init__(self, site):
        self.site, self._controls = site, count(1)
        self.configure()

    def configure(self, route=None, **settings):
        self.site.reconfigure(organization=OURS, partners=partners(route, **settings))

    async def receive(self, *bills, key="abcd", **envelope):
        """In one file. Gives the document, or a list of several."""
        envelope.setdefault("control", next(self._controls))
        found = await self.site.deliver(interchange(bills, sender=f"02/{key.upper()}", **envelope), key)
        return found if len(bills) > 1 else found[0]

    async def act(self, verb, document, **request):
        """Gives the line of the result, and the document as it then is."""
        line = await self.site.act(verb, document, **request)
        await self.site.attempt_sends()
        return line, await self.site.document(document.id)

    async def now(self, document):
        return await self.site.document(document.id)
