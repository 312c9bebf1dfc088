"""A stand-in for Plex's EDI API, on loopback. It follows the API's description, and has not been compared with Plex."""

from base64 import b64decode, b64encode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from aiohttp import web
from aiohttp.typedefs import Handler

from crossdock.simulation.loopback import on_loopback


@dataclass
class PlexStandIn:
    url: str = ""
    api_key: str = "stand-in-key"
    customer_id: str = "100200"
    mailbox_id: str = field(default_factory=lambda: str(uuid4()))
    logs: dict[str, dict[str, Any]] = field(default_factory=dict)
    documents: dict[str, bytes] = field(default_factory=dict)
    received: list[str] = field(default_factory=list)
    calls: list[str] = field(default_factory=list)
    # By a call's name: the statuses that its next requests get. With 0, it is done and its answer is lost.
    faults: dict[str, list[int]] = field(default_factory=dict)

    @property
    def settings(self) -> dict[str, str]:
        """For crossdock.yaml."""
        return {"type": "plex"} | {
            name: getattr(self, name) for name in ("url", "api_key", "customer_id", "mailbox_id")
        }

    def add(self, data: bytes | None, at: datetime | None = None, **fields: Any) -> str:
        log = str(uuid4())
        moment = (at or datetime.now(UTC)).isoformat().replace("+00:00", "Z")
        usual = {"id": log, "action": "Receive", "status": "New", "logDate": moment, "mailboxId": self.mailbox_id}
        self.logs[log] = usual | fields
        if data is not None:
            self.documents[log] = data
        return log

    @web.middleware
    async def _gate(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        given = (request.headers.get("X-Plex-Connect-Api-Key"), request.headers.get("X-Plex-Connect-Customer-Id"))
        if given != (self.api_key, self.customer_id):
            raise web.HTTPUnauthorized
        self.calls.append(call := request.match_info.route.name or "")
        fault = self.faults[call].pop(0) if self.faults.get(call) else None
        response = web.Response(status=fault) if fault else await handler(request)
        if fault == 0 and request.transport:
            request.transport.abort()
        return response

    async def _list_logs(self, request: web.Request) -> web.Response:
        query = request.query
        begin, end = (datetime.fromisoformat(query[name]) for name in ("logDateBegin", "logDateEnd"))
        filters = [name for name in ("mailboxId", "action", "status", "documentName") if name in query]
        inside = (log for log in self.logs.values() if begin <= datetime.fromisoformat(log["logDate"]) <= end)
        return web.json_response([log for log in inside if all(log.get(f) in query[f].split(",") for f in filters)])

    async def _create_log(self, request: web.Request) -> web.Response:
        fields = await request.json()
        if fields.keys() != {"documentNumber", "documentName", "interchangeNo", "mailboxId", "status"}:
            raise web.HTTPBadRequest
        return web.json_response(self.logs[self.add(None, **fields)], status=201)

    async def _get_document(self, request: web.Request) -> web.Response:
        if (log := request.match_info["log"]) not in self.documents:
            raise web.HTTPNotFound
        return web.json_response({"id": log, "rawDocument": b64encode(self.documents[log]).decode()})

    async def _add_document(self, request: web.Request) -> web.Response:
        fields = await request.json()
        if (log := request.match_info["log"]) not in self.logs:
            raise web.HTTPNotFound
        if fields["standard"] not in ("X12", "EDIFACT"):
            raise web.HTTPBadRequest
        self.documents[log], self.logs[log]["standard"] = b64decode(fields["rawDocument"]), fields["standard"]
        return web.Response(status=204)

    async def _receive(self, request: web.Request) -> web.Response:
        logs = (await request.json())["ediResourceIds"]
        if not self.documents.keys() >= set(logs):
            raise web.HTTPBadRequest
        self.received += logs
        return web.Response()


@asynccontextmanager
async def plex_stand_in() -> AsyncIterator[PlexStandIn]:
    plex = PlexStandIn()
    app = web.Application(middlewares=[plex._gate], client_max_size=0)
    app.router.add_get("/edi/v1/logs", plex._list_logs, name="list_logs")
    app.router.add_post("/edi/v1/logs", plex._create_log, name="create_log")
    app.router.add_get("/edi/v1/documents/{log}", plex._get_document, name="get_document")
    app.router.add_post("/edi/v1/documents/{log}", plex._add_document, name="add_document")
    app.router.add_put("/edi/v1/logs/inbound-receive", plex._receive, name="receive")
    async with on_loopback(app) as plex.url:
        yield plex
