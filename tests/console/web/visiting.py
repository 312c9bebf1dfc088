"""A console to visit, and a day's traffic to find in it."""

import re
from functools import cache

from crossdock.credentials import passwords
from crossdock.records import accounts
from crossdock.simulation.documents import freight_invoice, interchange

PASSWORD = "correct horse battery"
MARKUP = "<img src=x onerror=alert(1)>"
FORMULA = "=1+2"
# Asks for a field that the simulated invoices do not have.
STRICT_SPEC = "extends: x12/210\nfields:\n  shipmentId: {from: N902(01=SI), required: true}\n"


@cache
def password_hash():
    return passwords.hashed(PASSWORD)


def invoices(*numbers, control=1, **envelope):
    return interchange([freight_invoice(number) for number in numbers], control=control, **envelope)


def misdated(number):
    return freight_invoice(number, date="20260231")


class Client:
    """Calls the console with one set of headers, and follows no redirect."""

    def __init__(self, console, headers=None):
        self.console, self.headers = console, headers or {}

    async def ask(self, method, path, headers=None, **options):
        headers = self.headers | (headers or {})
        request = self.console.site.http.request
        async with request(method, self.console.url + path, headers=headers, allow_redirects=False, **options) as reply:
            reply.words = (await reply.read()).decode(errors="replace")
            return reply

    async def get(self, path):
        reply = await self.ask("GET", path)
        assert reply.status == 200, (path, reply.words)
        return await reply.json() if reply.content_type == "application/json" else reply.words

    async def post(self, path, **body):
        reply = await self.ask("POST", path, json=body)
        assert reply.status == 200, reply.words
        return await reply.json()

    async def csrf(self):
        return re.search(r'name="csrf" value="(\w+)"', await self.get("/account"))[1]


class Console:
    """With the operator `analyst` and the viewer `auditor`."""

    def __init__(self, site):
        self.site, self.records = site, site.site.records
        self.url = f"http://{site.settings['listen']['console']}"
        for name, role in (("analyst", "operator"), ("auditor", "viewer")):
            self.records.write_now(accounts.add, name, role, password_hash(), "test")
        self.stranger, self.api = Client(self), self.token("analyst", "tests")

    def token(self, name, label, role=None):
        secret = self.records.write_now(accounts.add_token, name, label, role, None, "test")
        return Client(self, {"Authorization": f"Bearer {secret}"})

    def session(self, name):
        return Client(self, {"Cookie": f"crossdock_session={self.records.write_now(accounts.open_session, name, '')}"})

    async def sign_in(self, name, password=PASSWORD, **form):
        return await self.stranger.ask("POST", "/sign-in", data={"name": name, "password": password, **form})
