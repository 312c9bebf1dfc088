"""A cap on a listener's connections, so that callers cannot use up the open files that the whole process needs."""

import asyncio
import resource
import socket
import ssl
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import structlog

from edge.proxies import Networks, is_proxy

log = structlog.get_logger()

WANTED_OPEN_FILES = 65_536
ACCEPTS_IN_A_TURN = 32
COMPLAIN_EVERY_SECONDS = 60


class Caps(NamedTuple):
    in_all: int
    per_address: int
    proxies: Networks = ()  # each of which speaks for many callers

    def within(self, most: int) -> Caps:
        """With few open files, one address still cannot have every connection."""
        if most >= self.in_all:
            return self
        return self._replace(in_all=most, per_address=min(self.per_address, most // 2))


def open_files() -> int:
    """How many this process may have. Supervisors start it with 1,024, and let it ask for more."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = WANTED_OPEN_FILES if most == resource.RLIM_INFINITY else min(most, WANTED_OPEN_FILES)
    if 0 <= allowed < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))
            return wanted
    return wanted if allowed == resource.RLIM_INFINITY else allowed


@dataclass(eq=False)
class Connection:
    socket: socket.socket
    address: str
    idle_since: float | None = field(default_factory=time.monotonic)  # None while a request is in progress

    def rest(self, _: object = None) -> None:
        self.idle_since = time.monotonic()


class Acceptor:
    """It accepts for itself, since the event loop's own server tells nobody of a connection until TLS is set up.

    At a cap, the connection that has been idle longest gives way. With none idle, the newcomer is closed.
    """

    def __init__(
        self, protocol: Callable[[], asyncio.Protocol], tls: ssl.SSLContext | None, caps: Callable[[], Caps]
    ) -> None:
        self._protocol, self._tls, self._caps = protocol, tls, caps
        self.open: dict[int, Connection] = {}  # by descriptor. Those that have closed are dropped near a cap
        self._starting: set[asyncio.Task[None]] = set()
        self._complained_at = float("-inf")

    async def serve(self, listener: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        listener.setblocking(False)
        try:
            while True:
                try:
                    self._admit(*await loop.sock_accept(listener))
                    with suppress(BlockingIOError):  # uvloop gives one for each turn, which is slow on a busy loop
                        for _ in range(ACCEPTS_IN_A_TURN - 1):
                            self._admit(*listener.accept())
                except OSError as error:
                    self._complain("a connection cannot be accepted", error=str(error))
                    await asyncio.sleep(0.1)
                await asyncio.sleep(0)  # for those that gave way to be closed
        finally:
            for task in self._starting:
                task.cancel()

    def _admit(self, accepted: socket.socket, peer: tuple[str, ...]) -> None:
        if not self._make_room(peer[0]):
            accepted.close()
            return
        accepted.setblocking(False)
        self.open[accepted.fileno()] = Connection(accepted, peer[0])
        task = asyncio.create_task(self._start(accepted))
        self._starting.add(task)
        task.add_done_callback(self._starting.discard)

    async def _start(self, accepted: socket.socket) -> None:
        try:
            await asyncio.get_running_loop().connect_accepted_socket(self._protocol, accepted, ssl=self._tls)
        except OSError:  # the caller has gone, or does not speak TLS
            accepted.close()

    def _make_room(self, address: str) -> bool:
        caps = self._caps()
        if len(self.open) < min(caps.in_all, caps.per_address):
            return True
        self.open = {number: one for number, one in self.open.items() if one.socket.fileno() == number}
        held = Counter(one.address for one in self.open.values())
        idle = [one for one in self.open.values() if one.idle_since is not None]
        if held[address] >= caps.per_address and not is_proxy(address, caps.proxies):
            idle = [one for one in idle if one.address == address]
            self._complain("one address has too many connections (limits.connections_per_address)", address=address)
        elif len(self.open) >= caps.in_all:
            self._complain(
                "there are too many connections (limits.connections)", address=max(held, key=held.__getitem__)
            )
        else:
            return True
        if not idle:
            return False
        oldest = max(idle, key=lambda one: (held[one.address], -(one.idle_since or 0)))
        del self.open[oldest.socket.fileno()]
        with suppress(OSError):
            oldest.socket.shutdown(socket.SHUT_RDWR)  # its transport sees the end, at whatever stage it is
        return True

    def _complain(self, event: str, **facts: str) -> None:
        if time.monotonic() > self._complained_at + COMPLAIN_EVERY_SECONDS:
            self._complained_at = time.monotonic()
            log.warning(event, **facts)
