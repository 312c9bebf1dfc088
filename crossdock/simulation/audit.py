"""An audit system: a webhook that keeps what it is sent."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec
from aiohttp import web


class Call(NamedTuple):
    path: str
    headers: Mapping[str, str]
    body: bytes
    status: int

    @property
    def json(self) -> Any:
        return msgspec.json.decode(self.body)


@dataclass
class AuditSystem:
    url: str = ""
    calls: list[Call] = field(default_factory=list)
    statuses: dict[str, int] = field(default_factory=dict)  # by path; any other is answered with 200

    def documents(self, path: str = "/") -> list[dict[str, Any]]:
        """The documents that it has taken at a path, as often as they came."""
        taken = (call for call in self.calls if call.path == path and call.status == 200)
        return [document for call in taken for document in call.json["documents"]]

    async def _take(self, request: web.Request) -> web.Response:
        status = self.statuses.get(request.path, 200)
        self.calls.append(Call(request.path, request.headers, await request.read(), status))
        return web.Response(status=status)


@asynccontextmanager
async def audit_system() -> AsyncIterator[AuditSystem]:
    audit = AuditSystem()
    app = web.Application(client_max_size=0)
    app.router.add_post("/{path:.*}", audit._take)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        audit.url = "http://{}:{}".format(*runner.addresses[0])
        yield audit
    finally:
        await runner.cleanup()
