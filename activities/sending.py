"""The steps that send to other people's servers. They have a task queue of their own."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta

import structlog
from aiohttp import ClientSession
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError
from temporalio import activity
from temporalio.service import RPCError

from activities.forwarding import forward
from activities.interceptor import ending_at_shutdown
from activities.outlet import Outlet
from activities.reading_order import ReadingOrder
from activities.shares import Shares
from activities.starting import nudge_all, wake_lanes
from crossdock import endpoints
from crossdock.config.endpoint import Endpoint
from crossdock.config.forwarding import ToPartner
from crossdock.endpoints.transmission import FinalSendError, SendError, Transmission, UnconfirmedError
from crossdock.errors import CrossdockError
from crossdock.records import deliveries, parking, places, sends
from crossdock.records.places import Freed
from crossdock.records.recipients import Recipient
from crossdock.records.schema import now
from crossdock.records.sends import Attempt, Lane, Purpose, Send
from crossdock.sending import outcomes, packing, turns
from crossdock.sending.turns import Files, Unread
from crossdock.site import Site

log = structlog.get_logger()

PAGE = 100
# Among the first this many tries of a send, one that is answered with `Retry-After` uses no attempt.
MOST_SPARED = 100
# An earlier delivery is usually read within moments. A lane that it holds up for longer is parked.
WAIT_FOR_READING = timedelta(seconds=2)
# A parked lane is signalled when it can go on, by the sweeper if need be. This timer shows that its workflow lives.
LOOK_AGAIN = timedelta(hours=6)


class Parked(Struct):
    """What is left in a lane waits for its turn, or for its recipient. It may be long, and a signal ends it."""

    until: datetime


# When more in a lane is due, or None once it is done.
type Next = datetime | Parked | None
AT_ONCE = datetime(1970, 1, 1, tzinfo=UTC)


class Sending:
    def __init__(self, site: Site, http: ClientSession, shares: Shares) -> None:
        self._site, self._http = site, http
        self._reading_order, self._shares = ReadingOrder(site), shares

    @activity.defn(name="dispatch")
    async def dispatch(self, lane: Lane) -> Next:
        """Pack what is released to a destination, and try what is due."""
        return await self._send(self._pack_and_drain, lane)

    @activity.defn(name="transmit")
    async def transmit(self, lane: Lane) -> Next:
        """Try what is due to a partner."""
        return await self._send(
            self._drain, replace(lane, endpoint=(await self._site.config()).current_key(lane.endpoint))
        )

    async def _send(self, work: Callable[[Lane, Outlet], Awaitable[Next]], lane: Lane) -> Next:
        """A local activity does only what is quick. It says that the rest is due, and a regular one follows."""
        outlet = Outlet(self._site, lane)
        with self._shares.local_slot(lane) if outlet.is_local else nullcontext(enter_result=True) as may_send:
            if not may_send:
                return AT_ONCE
            await outlet.refresh()
            with ending_at_shutdown():
                return await work(lane, outlet)

    async def _pack_and_drain(self, lane: Lane, outlet: Outlet) -> Next:
        records = self._site.records
        read = records.read_inline if lane.is_short else records.read
        while isinstance(choice := await read(_to_pack, lane, outlet), Unread):
            if outlet.is_out_of_time:
                return AT_ONCE
            if outlet.elapsed < WAIT_FOR_READING:
                await asyncio.sleep(0.01 + outlet.elapsed.total_seconds() / 2)
            elif until := await self._reading_order.park(lane, choice, outlet):
                return Parked(until)
        free, is_all = choice
        *earlier, last = packing.batches(free)
        for ids in earlier:
            await records.write_scoped(lane.scope, packing.pack, lane, ids, outlet.config, self._site.raw)
        return await self._drain(lane, outlet, last, is_packed=is_all)

    async def _drain(self, lane: Lane, outlet: Outlet, to_pack: Sequence[str] = (), *, is_packed: bool = True) -> Next:
        """`to_pack` shares a transaction with the first page. `is_packed` says that nothing else is left to pack."""
        records, scope, started = self._site.records, lane.scope, outlet.started
        # Packing may read the original, and the event loop must not wait for a bucket.
        write = records.write_inline if lane.is_short and self._site.raw.is_local else records.write_scoped

        def begin(connection: Connection) -> tuple[list[Send], dict[str, bytes], int]:
            if to_pack:
                packing.pack(connection, lane, to_pack, outlet.config, self._site.raw)
            page, last_waiting = sends.due(connection, lane, started, PAGE, after)
            sends.put_in_doubt(connection, [send.id for send in page if not send.in_doubt])
            return page, sends.small_bodies(connection, page), last_waiting

        after, has_tried = 0, False
        with self._shares.admitted(lane):
            while outlet.is_open:
                if outlet.is_out_of_time:
                    return AT_ONCE
                page, bodies, after = await write(scope, begin)
                to_pack = ()
                if not page:
                    break
                tried, not_tried, errors = await self._try_page(lane, outlet, page, bodies)
                has_tried = True
                due, freed = await write(scope, _record, lane, tried, not_tried, started, is_packed)
                await self._wake_others(lane, tried, freed, itself=bool(after) or not is_packed)
                if errors:
                    raise errors[0]
                if is_packed and (due is None or due > started):
                    return due
        left = await records.write_scoped(scope, _park, lane, outlet, is_packed)
        if not (left or has_tried):  # an asynchronous MDN has confirmed its send
            await wake_lanes(activity.client(), self._site, lane.endpoint)
        return left

    async def _try_page(
        self, lane: Lane, outlet: Outlet, page: list[Send], bodies: dict[str, bytes]
    ) -> tuple[list[Attempt], list[Send], list[BaseException]]:
        """An error of our own waits for the other calls to end, or the step's next run would make them again."""

        async def in_its_turn(send: Send) -> Attempt | None:
            concurrency = outlet.endpoint.concurrency if outlet.endpoint else 1
            async with self._shares.turn(lane, concurrency, outlet.time_left) as is_given:
                await outlet.refresh()
                if not is_given or outlet.is_out_of_time or not outlet.is_open:
                    return None
                with self._shares.timing(lane):
                    made = await self._attempt(send, bodies.get(send.id), outlet)
                outlet.heed(made.retry_after)
                return made

        results = await asyncio.gather(*map(in_its_turn, page), return_exceptions=True)
        return (
            [result for result in results if isinstance(result, Attempt)],
            [send for send, result in zip(page, results, strict=True) if result is None],
            [result for result in results if isinstance(result, BaseException)],
        )

    async def _wake_others(self, lane: Lane, tried: list[Attempt], freed: Freed, *, itself: bool) -> None:
        """After the commit, so that a lane either sees that its turn has come, or is found here."""
        if freed:
            destination = Recipient.of(lane.purpose, lane.endpoint).destination
            read = self._site.records.read_inline if len(freed) <= PAGE else self._site.records.read
            drivers = await read(places.next_drivers, freed, destination)
            await nudge_all(activity.client(), drivers if itself else drivers - {lane.driver})
        if lane.purpose == Purpose.DISPATCH and any(one.error and not one.send.attempts for one in tried):
            await wake_lanes(activity.client(), self._site, lane.endpoint)  # files that have waited whole for it
            await nudge_all(activity.client(), [lane.driver] if itself else [])

    async def _attempt(self, send: Send, body: bytes | None, outlet: Outlet) -> Attempt:
        config, endpoint, started, elapsed = outlet.config, outlet.endpoint, outlet.started, outlet.elapsed
        if send.attempts >= send.allowed_attempts:
            return Attempt(send, now(), send.last_error or "never confirmed", made=False)
        if endpoint is None:
            return Attempt(
                send, now(), f"the configuration has no destination or outbound for {send.endpoint}", refused=True
            )
        if hasattr(endpoint, "path") and "/" not in send.path:  # the file would lie where nobody looks
            advice = "use `replay --redispatch` or, for a partner, `reject` it and `send --again`"
            return Attempt(
                send, now(), f"{send.endpoint} took no files when this send was made: {advice}", refused=True
            )
        body = body or await self._site.records.read(sends.body_of, send.id)
        try:
            await _deliver(endpoint, Transmission(send, body, self._site, config, self._http))
        except UnconfirmedError as error:
            return Attempt(send, now(), str(error), started + elapsed + error.wait)
        except CrossdockError as error:
            log.warning(
                "send failed", send=send.id, endpoint=send.endpoint, attempt=send.attempts + 1, error=str(error)
            )
            made = Attempt(send, now(), str(error), refused=isinstance(error, SendError) and error.refused)
            if isinstance(error, SendError) and error.retry_after:
                is_spared = send.attempts < MOST_SPARED and not isinstance(error, FinalSendError)
                made = replace(made, retry_after=outlet.moment + error.retry_after, is_spared=is_spared)
            is_last = send.attempts + 1 >= send.allowed_attempts and not made.is_spared
            if isinstance(error, FinalSendError) or is_last:
                return made
            # Rounded down, so that sends which fail together come due together, for one timer.
            interval = endpoint.retry_every
            again_at = started + elapsed - elapsed % (interval / 10) + interval
            if made.retry_after and send.purpose == Purpose.RECEIPT:  # any other waits with its whole recipient
                again_at = max(again_at, made.retry_after)
            return replace(made, again_at=again_at)
        return Attempt(send, now())


async def _deliver(endpoint: Endpoint, transmission: Transmission) -> None:
    """Whatever a client did not expect is a failed attempt too, or it would hold up its lane for good."""
    try:
        await (forward(transmission) if isinstance(endpoint, ToPartner) else endpoints.deliver(endpoint, transmission))
    except CrossdockError, DBAPIError, RPCError:
        raise
    except Exception as error:
        log.exception("a client failed in a way that it did not expect", send=transmission.send.id)
        raise SendError(f"{type(error).__name__}: the log has more") from None


def _to_pack(connection: Connection, lane: Lane, outlet: Outlet) -> tuple[Files, bool] | Unread:
    """Those that can be packed now and whether that is all, or else the delivery that must be read first."""
    waiting = packing.waiting(connection, lane)
    if not (waiting and outlet.is_open):
        return {}, not waiting
    if earlier := turns.awaited_reading(connection, lane, waiting, outlet.config):
        return earlier
    free = turns.free_to_pack(connection, lane, waiting, outlet.config)
    return free, free == waiting


def _record(
    connection: Connection, lane: Lane, tried: list[Attempt], not_tried: list[Send], started: datetime, is_packed: bool
) -> tuple[datetime | None, Freed]:
    sends.lift_doubt(connection, [*not_tried, *(attempt.send for attempt in tried if attempt.refused)])
    freed = outcomes.record_attempts(connection, tried) if tried else []
    for delivery in {attempt.send.delivery for attempt in tried if attempt.send.delivery}:
        deliveries.note_progress(connection, delivery)
    due = sends.next_due(connection, lane, started)
    if is_packed and (due is None or due > started):
        parking.unpark(connection, lane)
    return due, freed


def _park(connection: Connection, lane: Lane, outlet: Outlet, is_packed: bool) -> Next:
    """Nothing in the lane can be tried now."""
    due = sends.next_due(connection, lane, outlet.started)
    if is_packed and (due is None or (outlet.is_open and due > outlet.started)):
        parking.unpark(connection, lane)
        return due
    sooner = sends.next_timed(connection, lane, outlet.started) if outlet.is_open else outlet.opens_at
    until = min(filter(None, (sooner, outlet.started + LOOK_AGAIN)))
    parking.park(connection, lane, until)
    return Parked(until)
