from contextlib import closing
from itertools import count

import pytest
from pydantic import TypeAdapter

from crossdock import endpoints
from crossdock.clients.http import session
from crossdock.config.transports import Destination
from crossdock.endpoints.transmission import Transmission
from crossdock.records import sends
from crossdock.site import Site
from tests.harness import base_config, write_config


class Sender:
    """Makes attempts as the worker does, each on the send's row as it then stands."""

    def __init__(self, site, http):
        self.site, self._http, self._numbers = site, http, count(1)

    async def new(self, body=b"{}", path="a.json", **memo):
        name = f"send{next(self._numbers)}"
        fixed = {"delivery": None, "driver": "test", "purpose": "dispatch", "endpoint": "audit", "allowed_attempts": 4}
        send = sends.Send(id=name, content_type="application/json", path=str(path), memo=memo, **fixed)
        await self.site.records.write(sends.add, [(send, body)])
        return name

    async def attempt(self, settings, name):
        endpoint = TypeAdapter(Destination).validate_python(settings, context={"root": self.site.root})
        send, body = [await self.site.records.read(part, name) for part in (sends.find, sends.body_of)]
        await endpoints.deliver(endpoint, Transmission(send, body, self.site, await self.site.config(), self._http))

    async def send(self, settings, *what):
        await self.attempt(settings, await self.new(*what))

    async def clear_intent(self, name):
        """What an operator's retry does."""
        memo = (await self.site.records.read(sends.find, name)).memo
        await self.site.records.write(sends.remember, name, {key: memo[key] for key in memo.keys() - {"intent"}})


@pytest.fixture
async def sender(tmp_path):
    write_config(tmp_path / "site", base_config())
    with closing(Site(tmp_path / "site")) as site:
        async with session() as http:
            yield Sender(site, http)
