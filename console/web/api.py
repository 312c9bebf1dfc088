"""The JSON API. One table gives both its routes and its OpenAPI description."""

import re
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any, NamedTuple, get_type_hints

from aiohttp import web
from msgspec import Raw, Struct, json

from console.web import acts, approvals, downloads, exports, queries, queues, scorecards
from console.web.calls import Call, handler
from crossdock.errors import CrossdockError


class Operation(NamedTuple):
    method: str
    path: str
    serve: Callable[[Call, Any], Awaitable[Any]]

    @property
    def types(self) -> tuple[Any, Any]:
        """Of what it is asked, and of what it answers."""
        _, asked, answer = get_type_hints(self.serve, include_extras=True).values()
        return asked, answer


class Problem(Struct):
    error: str


OPERATIONS = [
    Operation("GET", "/api/overview", queries.get_overview),
    Operation("GET", "/api/alerts", queries.list_alerts),
    Operation("GET", "/api/search", queries.search_documents),
    Operation("GET", "/api/search.csv", exports.search_csv),
    Operation("GET", "/api/search.xlsx", exports.search_xlsx),
    Operation("GET", "/api/documents", queries.list_documents),
    Operation("GET", "/api/documents.csv", exports.documents_csv),
    Operation("GET", "/api/documents/{id}", queries.get_document),
    Operation("GET", "/api/documents/{id}/original", downloads.document_original),
    Operation("GET", "/api/documents/{id}/proof", downloads.document_proof),
    Operation("GET", "/api/documents/{id}/embedded/{number}", downloads.embedded_attachment),
    Operation("GET", "/api/traces", queries.list_traces),
    Operation("GET", "/api/review", queries.get_review),
    Operation("POST", "/api/review/{act}", acts.review),
    Operation("GET", "/api/approvals", approvals.list_approvals),
    Operation("GET", "/api/acts/{id}", queries.get_act),
    Operation("GET", "/api/deliveries", queries.list_deliveries),
    Operation("GET", "/api/deliveries/{id}", queries.get_delivery),
    Operation("GET", "/api/deliveries/{id}/original", downloads.delivery_original),
    Operation("GET", "/api/deliveries/{id}/attachments/{number}", downloads.delivery_attachment),
    Operation("GET", "/api/outbound", queries.list_outbound),
    Operation("GET", "/api/outbound/{id}", queries.get_outbound),
    Operation("GET", "/api/outbound/{id}/original", downloads.outbound_original),
    Operation("GET", "/api/outbound/{id}/proof", downloads.outbound_proof),
    Operation("POST", "/api/outbound/{id}/again", acts.send_again),
    Operation("POST", "/api/send", acts.send),
    Operation("GET", "/api/quarantine", queries.list_quarantine),
    Operation("POST", "/api/quarantine/reprocess", acts.reprocess),
    Operation("POST", "/api/quarantine/dismiss", acts.dismiss),
    Operation("GET", "/api/quarantine/{id:(?!dismiss$|reprocess$)[^/]+}", queries.get_quarantined),
    Operation("GET", "/api/quarantine/{id}/original", downloads.quarantined_original),
    Operation("GET", "/api/partners", queries.list_partners),
    Operation("GET", "/api/partners/{id}", queries.get_partner),
    Operation("GET", "/api/partners/{id}/scorecard", scorecards.get_scorecard),
    Operation("POST", "/api/partners/{id}/counters", acts.advance_counter),
    Operation("GET", "/api/queues", queues.list_queues),
    Operation("POST", "/api/queues/{id}/pause", queues.pause),
    Operation("POST", "/api/queues/{id}/resume", queues.resume),
    Operation("POST", "/api/queues/{id}/retry", queues.retry),
    Operation("GET", "/api/certificate", downloads.our_certificate),
    Operation("GET", "/api/report", queries.get_report),
    Operation("GET", "/api/report.csv", exports.report_csv),
    Operation("GET", "/api/events", queries.list_events),
    Operation("GET", "/api/specs", queries.list_specs),
    Operation("GET", "/api/specs/{id:.+}", queries.get_spec),
    Operation("PUT", "/api/specs/{id:.+}", acts.save_spec),
    Operation("POST", "/api/try", acts.try_mapping),
    Operation("GET", "/metrics", downloads.get_metrics),
]


def routes() -> list[web.RouteDef]:
    async def described(_: web.Request) -> web.Response:
        return web.json_response(description())

    served = (web.route(operation.method, operation.path, handler(_serving(operation))) for operation in OPERATIONS)
    return [web.get("/api/openapi.json", described), *served]


def _serving(operation: Operation) -> Callable[[Call], Awaitable[web.StreamResponse]]:
    kind = operation.types[0]

    async def serve(call: Call) -> web.StreamResponse:
        if operation.method == "GET":
            asked = call.asked(kind)
            for name, value in call.request.query.items():
                if value.strip() and getattr(asked, name, value) is None:  # the decoder takes "null" for no value
                    raise CrossdockError(f"`{name}` cannot be null: leave it out")
        else:
            # Values stay as they were written, so that no amount passes through a float.
            body = json.decode(await call.request.read() or b"{}", type=dict[str, Raw])
            asked = json.decode(json.encode(body | dict(call.parts)), type=kind)
        answer = await operation.serve(call, asked)
        if isinstance(answer, web.StreamResponse):
            return answer
        return web.Response(body=json.encode(answer), content_type="application/json")

    return serve


@cache
def description() -> dict[str, Any]:
    kinds = [kind for operation in OPERATIONS for kind in operation.types if kind is not web.StreamResponse]
    references, components = json.schema_components([*kinds, Problem], ref_template="#/components/schemas/{name}")
    schemas = dict(zip([*kinds, Problem], references, strict=True))
    paths: dict[str, dict[str, Any]] = {}
    for operation in OPERATIONS:
        asked, answer = operation.types
        path = re.sub(r":[^}]+", "", operation.path)
        content = {"*/*": {}} if answer is web.StreamResponse else _as_json(schemas[answer])
        paths.setdefault(path, {})[operation.method.lower()] = {
            "operationId": operation.serve.__name__,
            "summary": operation.serve.__doc__,
            **_inputs(operation.method, path, components[schemas[asked]["$ref"].rpartition("/")[2]]),
            "responses": {
                "200": {"description": "The answer", "content": content},
                "default": {"description": "A refusal", "content": _as_json(schemas[Problem])},
            },
        }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Crossdock", "version": "1"},
        "security": [{"token": []}],
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _inputs(method: str, path: str, asked: dict[str, Any]) -> dict[str, Any]:
    fields = asked["properties"]
    rest = {name: schema for name, schema in fields.items() if f"{{{name}}}" not in path}
    parameters = [
        {
            "name": name,
            "in": "query" if name in rest else "path",
            "required": name not in rest,
            "schema": _never_null(schema),
        }
        for name, schema in fields.items()
        if method == "GET" or name not in rest
    ]
    if method == "GET" or not rest:
        return {"parameters": parameters}
    body = asked | {"properties": rest, "required": [name for name in asked["required"] if name in rest]}
    return {"parameters": parameters, "requestBody": {"required": bool(body["required"]), "content": _as_json(body)}}


def _never_null(schema: dict[str, Any]) -> dict[str, Any]:
    """An address cannot say null: the parameter is left out."""
    if schema.get("default", "") is not None:
        return schema
    kinds = [kind for kind in schema["anyOf"] if kind != {"type": "null"}]
    return kinds[0] if len(kinds) == 1 else {"anyOf": kinds}


def _as_json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}
