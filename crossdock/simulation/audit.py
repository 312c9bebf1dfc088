"""An audit system: a webhook that keeps what it is sent."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec
from aiohttp import web

from crossdock.simulation.loopback import loopback_server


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
    async with loopback_server(audit._take) as audit.url:
        yield audit
