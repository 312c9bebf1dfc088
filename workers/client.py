"""The connection to Temporal."""

import asyncio
import logging
import weakref
from contextlib import suppress
from dataclasses import replace
from typing import Any

import msgspec
from temporalio.api.common.v1 import Payload
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client, TLSConfig
from temporalio.converter import (
    BinaryNullPayloadConverter,
    CompositePayloadConverter,
    DataConverter,
    EncodingPayloadConverter,
)
from temporalio.runtime import LogForwardingConfig, LoggingConfig, Runtime, TelemetryConfig
from temporalio.service import RPCError

from crossdock.config.cluster import Tls
from crossdock.config.site import Config
from crossdock.config.values import Secret, SecretError
from crossdock.errors import CrossdockError

KEY_SECONDS = 5


class _Json(EncodingPayloadConverter):
    """The same plain JSON as the SDK's own converter, which Temporal's UI and CLI read and write."""

    @property
    def encoding(self) -> str:
        return "json/plain"

    def to_payload(self, value: Any) -> Payload:
        return Payload(metadata={"encoding": self.encoding.encode()}, data=msgspec.json.encode(value))

    def from_payload(self, payload: Payload, type_hint: type | None = None) -> Any:
        return msgspec.json.decode(payload.data, type=type_hint or Any)


class _Payloads(CompositePayloadConverter):
    def __init__(self) -> None:
        super().__init__(BinaryNullPayloadConverter(), _Json())


CONVERTER = replace(DataConverter.default, payload_converter_class=_Payloads)


def forward_core_logs() -> None:
    """The SDK's native core would write its own format among our lines. Call this before connecting."""
    forwarding = LogForwardingConfig(logging.getLogger("temporalio.core"))
    telemetry = TelemetryConfig(logging=LoggingConfig(LoggingConfig.default.filter, forwarding))
    Runtime.set_default(Runtime(telemetry=telemetry))


async def connect(config: Config, *, lazy: bool = False) -> Client:
    """A lazy client connects on first use, so an edge can start, and refuse, while Temporal is down."""
    settings = config.temporal
    address = settings.address or config.listen.temporal
    try:
        client = await Client.connect(
            str(address),
            namespace=settings.namespace,
            api_key=_api_key(settings.api_key) if settings.api_key else None,
            tls=_tls(settings.tls) if settings.tls else bool(settings.api_key),
            data_converter=CONVERTER,
            lazy=lazy,
        )
    except RuntimeError as error:
        advice = str(error) if settings.address else "start the site with `crossdock up`"
        raise CrossdockError(f"Temporal does not answer at {address}: {advice}") from None
    if settings.api_key and settings.api_key.file:
        _follow_key(weakref.ref(client), settings.api_key)
    return client


async def require_namespace(temporal: Client) -> None:
    """Connecting tries neither the namespace nor our right to it."""
    try:
        request = DescribeNamespaceRequest(namespace=temporal.namespace)
        await temporal.workflow_service.describe_namespace(request, retry=True)
    except RPCError as error:
        raise CrossdockError(f"Temporal's namespace {temporal.namespace} cannot be used: {error}") from None


def _follow_key(reference: weakref.ref[Client], key: Secret) -> None:
    """A key expires, and a worker's polls would go on with the one that it started with."""
    if client := reference():
        with suppress(SecretError):  # its file may be in the middle of being replaced
            client.api_key = _api_key(key)
        asyncio.get_running_loop().call_later(KEY_SECONDS, _follow_key, reference, key)


def _api_key(key: Secret) -> str:
    text = key.reveal()
    if not (text.isascii() and text.isprintable()):
        raise SecretError("temporal.api_key has a line break, or another character that no key has")
    return text


def _tls(tls: Tls) -> TLSConfig:
    try:
        ca, certificate, key = (path.read_bytes() if path else None for path in (tls.ca, tls.certificate, tls.key))
    except OSError as error:
        raise CrossdockError(f"cannot read {error.filename} (temporal.tls): {error.strerror}") from None
    return TLSConfig(server_root_ca_cert=ca, domain=tls.server_name, client_cert=certificate, client_private_key=key)
