"""The one way in: store the bytes, start the workflow, and only then let the sender have its receipt."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from datetime import timedelta

import structlog
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.service import RPCError

from activities.starting import start_driver, start_once
from crossdock.errors import CrossdockError
from crossdock.files.payload import Payload
from crossdock.monitoring.stores import WriteProbe
from crossdock.records import deliveries, evidence, quarantine
from crossdock.records.deliveries import Delivery
from crossdock.records.evidence import KeptMessage
from crossdock.records.quarantine import Quarantined
from crossdock.records.schema import now
from crossdock.runtime import workflow_ids
from crossdock.site import Site

log = structlog.get_logger()

# A burst queues here, and not in Temporal, where its calls would time out.
MOST_STARTS_AT_ONCE = 32
# And behind its own partner, so that no more than this many of it are ahead of anyone else.
MOST_OF_A_PARTNER_AT_ONCE = 16


class UnavailableError(CrossdockError):
    """A store or Temporal is down. The sender must be told to try again, and must get no receipt."""


class ConflictError(CrossdockError):
    """The key belongs to a delivery with other bytes. These have been quarantined."""


@dataclass(frozen=True, kw_only=True)
class Arrival:
    """A whole payload from a sender who has been authenticated."""

    transport: str
    partner: str
    key: str
    payload: Payload
    content_type: str | None = None
    filename: str | None = None
    receipt: bytes | None = None  # the answer that it is to get, where a repeat must get the same bytes
    headers: Mapping[str, str] | None = None  # kept only if it is quarantined
    message: KeptMessage | None = None  # the AS2 message that it came in
    signed_body: Payload | None = None  # that message's `body`, where it is not the payload


class Gateway:
    def __init__(self, site: Site, temporal: Client) -> None:
        self.site, self.temporal = site, temporal
        self._starting = asyncio.Semaphore(MOST_STARTS_AT_ONCE)
        self._partners = defaultdict[str, asyncio.Semaphore](lambda: asyncio.Semaphore(MOST_OF_A_PARTNER_AT_ONCE))
        self._last_outage = 0.0
        self.probe = WriteProbe(site)

    async def emit(self, arrival: Arrival) -> Delivery:
        """Once this returns, the delivery will be processed, and the sender may be told so.

        A repeat gives the first delivery, with its `receipt` and with `repeats` counted up.
        """
        with self.site.bursts.receipting(arrival.partner):
            async with self._turn(self._partners[arrival.partner]):
                return await self._emit(arrival)

    async def _emit(self, arrival: Arrival) -> Delivery:
        workflow_id = workflow_ids.delivery_workflow(arrival.transport, arrival.partner, arrival.key)
        with structlog.contextvars.bound_contextvars(**workflow_ids.log_context(workflow_id)), _outages(self.probe):
            is_new = await asyncio.to_thread(self._store, arrival)
            row = _row(arrival, workflow_id)
            delivery = await self.site.records.write_inline(row.id, _admit, row, arrival.message)
            if not is_new and not delivery.finished:  # until the row referred to them, they could be pruned
                await asyncio.to_thread(self._store, arrival)
            if delivery.sha256 != arrival.payload.sha256:
                reason = f"its key was used before, by delivery {delivery.id}, for other content"
                record = await self.quarantine(
                    arrival.transport, arrival.partner, arrival.key, arrival.payload, reason, arrival.headers or {}
                )
                raise ConflictError(f"{reason}; it is quarantined as {record}")
            # A row is no promise: whoever wrote it may have died before starting the workflow.
            if not delivery.finished:
                await self.start(delivery)
            log.info("repeat dropped" if delivery.repeats else "received", size=delivery.size)
            return delivery

    async def quarantine(
        self,
        transport: str,
        partner: str | None,
        key: str | None,
        payload: Payload,
        reason: str,
        headers: Mapping[str, str],
    ) -> str:
        """Keep a message that is refused. It claims no key. Gives the id of its record."""
        refused = Quarantined(
            id=quarantine.id_for(transport, partner, key, payload.sha256),
            transport=transport,
            partner=partner,
            key=key and workflow_ids.bounded_key(key),
            reason=reason,
            headers=dict(headers),
            sha256=payload.sha256,
            size=payload.size,
            received_at=now(),
        )
        with _outages(self.probe):
            await asyncio.to_thread(self.site.raw.put, payload)
            await self.site.records.write(quarantine.add, refused)
        log.warning("quarantined", quarantine=refused.id, partner=partner, reason=reason)
        return refused.id

    async def start(self, delivery: Delivery) -> None:
        async with self._turn_to_start():
            await start_once(self.temporal, delivery, self.site.loaded.config)

    async def start_sends(self, driver: str) -> None:
        """Have the sends that name this driver seen through. Call it once their rows are committed."""
        async with self._turn_to_start():
            await start_driver(self.temporal, self.site, driver)

    async def is_ready(self) -> bool:
        """Whether a delivery could be taken now."""
        if await self.probe.problem():
            return False
        try:
            ours = DescribeNamespaceRequest(namespace=self.temporal.namespace)
            await self.temporal.workflow_service.describe_namespace(ours, timeout=timedelta(seconds=2))
        except RPCError, RuntimeError:
            return False
        return True

    def _store(self, arrival: Arrival) -> bool:
        """False if any of its bytes were there already."""
        stored = [self.site.raw.put(one) for one in (arrival.payload, arrival.signed_body) if one]
        return all(stored)

    @asynccontextmanager
    async def _turn(self, queue: asyncio.Semaphore) -> AsyncIterator[None]:
        queued = time.monotonic()
        async with queue:
            if self._last_outage > queued:  # those ahead have just waited in vain
                raise UnavailableError("Temporal cannot be reached")
            yield

    @asynccontextmanager
    async def _turn_to_start(self) -> AsyncIterator[None]:
        async with self._turn(self._starting):
            try:
                yield
            except (RPCError, RuntimeError) as error:  # the latter from a client that has never connected
                self._last_outage = time.monotonic()
                log.error("Temporal did not start the workflow", error=str(error))
                raise UnavailableError("Temporal cannot be reached") from None


@contextmanager
def _outages(probe: WriteProbe) -> Iterator[None]:
    try:
        yield
    except (OSError, DBAPIError) as error:
        probe.doubt()
        log.error("a store did not take the delivery", error=str(error))
        raise UnavailableError("a store cannot be written to") from None


def _admit(connection: Connection, row: Delivery, message: KeptMessage | None) -> Delivery:
    delivery = deliveries.admit(connection, row)
    if message and not delivery.repeats and delivery.sha256 == row.sha256:
        evidence.add_message(connection, delivery.id, message)
    return delivery


def _row(arrival: Arrival, workflow_id: str) -> Delivery:
    moment = now()
    return Delivery(
        id=workflow_ids.delivery_id(workflow_id),
        workflow_id=workflow_id,
        transport=arrival.transport,
        partner=arrival.partner,
        key=workflow_ids.bounded_key(arrival.key),
        sha256=arrival.payload.sha256,
        size=arrival.payload.size,
        content_type=_tidy(arrival.content_type),
        filename=_tidy(arrival.filename),
        receipt=arrival.receipt,
        received_at=moment,
        progressed_at=moment,
    )


def _tidy(text: str | None) -> str | None:
    """A sender's label, as text that any store can hold."""
    return "".join(letter if letter.isprintable() else "?" for letter in text[:255]) if text else None
