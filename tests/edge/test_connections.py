"""Caps on connections. Callers are told apart by their addresses on loopback."""

import asyncio
import socket
import sys
from contextlib import ExitStack, closing, suppress

import asyncssh
import pytest
import uvloop

from crossdock.config.values import Address
from crossdock.simulation.sftp_carrier import SftpCarrier
from edge.connections import Acceptor, Caps
from edge.gateway import Gateway
from edge.receivers import receiving
from tests.harness import partner
from tests.tls import issue

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has many addresses on loopback")

ASK = b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n"
HALF_A_POST = (
    b"POST /webhooks/abcd HTTP/1.1\r\nHost: x\r\nwebhook-id: e\r\nwebhook-timestamp: 1\r\n"
    b"webhook-signature: v1,AAAA\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n"
)


class Caller:
    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer

    async def ask(self, request=ASK):
        """The status, or nothing if the connection is closed."""
        self.writer.write(request)
        with suppress(ConnectionError):
            return (await self.reader.read(10_000))[9:12]
        return b""


@pytest.fixture
def edge(unattended):
    async def start(listen=None, **sections):
        unattended.reconfigure(listen=unattended.settings["listen"] | (listen or {}), **sections)
        return receiving(Gateway(unattended.site, None))

    return start


@pytest.fixture
def call(unattended):
    async def connect(source=1):
        address = Address(*unattended.settings["listen"]["http"].split(":"))
        reader, writer = await asyncio.open_connection(*address, local_addr=(f"127.0.0.{source}", 0))
        stack.enter_context(closing(writer))
        return Caller(reader, writer)

    with ExitStack() as stack:
        yield connect


async def test_an_address_at_its_cap_loses_its_longest_idle_connection_and_no_request(edge, call):
    async with await edge(limits={"connections_per_address": 2}):
        other, busy = await call(2), await call()
        assert await busy.ask(HALF_A_POST) == b"100"
        idle, newest = await call(), await call()

        assert [await one.ask() for one in (newest, idle, other)] == [b"200", b"", b"200"]
        assert await newest.ask(HALF_A_POST) == b"100"
        assert await (await call()).ask() == b""
        assert [await one.ask(b"{}") for one in (busy, newest)] == [b"401", b"401"]
        assert await (await call()).ask() == b"200"


async def test_at_the_cap_on_all_the_address_with_most_gives_way(edge, call):
    async with await edge(limits={"connections": 3}):
        modest, greedy, _, newest = await call(2), await call(), await call(), await call(3)

        assert [await one.ask() for one in (newest, modest, greedy)] == [b"200", b"200", b""]


async def test_a_trusted_proxy_is_not_capped_as_one_address(edge, call):
    async with await edge({"trusted_proxies": "127.0.0.2"}, limits={"connections_per_address": 1}):
        callers = [await call(2) for _ in range(3)]

        assert [await one.ask() for one in reversed(callers)] == [b"200"] * 3


async def test_a_caller_counts_before_it_has_set_up_tls(edge, call, tmp_path):
    certificate, key = issue(tmp_path, "edge", "IP:127.0.0.1")
    async with await edge({"tls": {"certificate": certificate, "key": key}}, limits={"connections_per_address": 1}):
        silent, _ = await call(), await call()

        assert await asyncio.wait_for(silent.reader.read(), 20) == b""


def test_a_burst_of_callers_is_accepted_in_a_few_turns_of_the_loop_that_a_site_runs_on():
    async def turns_for(callers):
        acceptor, turns = Acceptor(Closing, None, lambda: Caps(1000, 1000)), 0
        with ExitStack() as stack:
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            for _ in range(callers):
                stack.enter_context(socket.create_connection(listener.getsockname()))
            serving = asyncio.create_task(acceptor.serve(listener))
            while len(served) < callers:
                turns += 1
                await asyncio.sleep(0)
            serving.cancel()
            await asyncio.wait([serving])
        return turns

    class Closing(asyncio.Protocol):
        def connection_made(self, transport):
            served.append(transport)
            transport.close()

    served = []
    assert uvloop.run(turns_for(100)) < 25


async def test_one_partners_idle_sftp_connections_keep_out_no_other_partner(edge, unattended):
    def account(name):
        return partner(f"02/{name}", inbound={"sftp": {"username": name, "password": "right"}})

    async def listing(name):
        async with carrier(name).session() as sftp:
            return await sftp.listdir("/")

    def carrier(name):
        return SftpCarrier(unattended.settings["listen"]["sftp"], name, "right", unattended.root)

    partners = {name: account(name) for name in ("abcd", "wxyz")}
    async with await edge(partners=partners, limits={"sftp": {"connections_per_partner": 1}}):
        async with carrier("abcd").session():
            with pytest.raises((asyncssh.Error, OSError)):
                await listing("abcd")
            assert "inbound" in await listing("wxyz")
        assert "inbound" in await listing("abcd")
