"""A real standby is promoted, and the site goes on without a restart."""

import asyncio
import os
import signal
from contextlib import closing

import pytest
from sqlalchemy import text
from sqlalchemy.exc import OperationalError

from console.doctor.checks import has_only_asynchronous_standbys
from crossdock.monitoring.stores import WriteProbe
from crossdock.records import engines, pause
from drill.failover import postgres_pair
from tests.harness import Unattended, eventually


@pytest.fixture(scope="module")
async def pair():
    async with postgres_pair() as pair:
        yield pair


@pytest.fixture
async def site(pair, tmp_path):
    made = await asyncio.to_thread(Unattended, tmp_path / "site", stores={"records": pair.new_database()})
    with closing(made.site):
        yield made.site


async def use_many_connections(records):
    """Gives the ports of the servers that answered."""

    def port(connection):
        return connection.scalar(text("SELECT inet_server_port() FROM pg_sleep(0.05)"))

    calls = [*(records.write_scoped(str(n), port) for n in range(4)), *(records.read(port) for _ in range(4))]
    return set(await asyncio.gather(*calls))


async def test_after_a_failover_no_connection_stays_with_the_demoted_server(pair, site):
    await site.records.write(pause.pause, "before")
    await use_many_connections(site.records)

    await pair.promote()
    for _ in range(5):
        with pytest.raises(OperationalError):
            await site.records.write(pause.pause, "between")
    assert "is a standby" in await WriteProbe(site).problem()
    pair.move_address()

    assert await site.records.read(pause.reason) == "before"
    await site.records.write(pause.pause, "after")
    assert await use_many_connections(site.records) == {pair.primary.port}


async def test_a_restart_between_requests_fails_none(pair, site):
    await use_many_connections(site.records)

    await pair.primary.stop()
    await pair.primary.start()

    assert await use_many_connections(site.records) == {pair.primary.port}


async def test_a_connection_that_is_never_answered_is_given_up(site, monkeypatch):
    monkeypatch.setattr(engines, "PING_SECONDS", 0.3)
    frozen = await site.records.write(lambda connection: connection.scalar(text("SELECT pg_backend_pid()")))
    os.kill(frozen, signal.SIGSTOP)
    try:
        await asyncio.wait_for(site.records.write(pause.pause, "on a new connection"), 20)
    finally:
        os.kill(frozen, signal.SIGCONT)

    assert await site.records.read(pause.reason) == "on a new connection"


async def test_a_standby_that_commits_do_not_wait_for_is_noticed_by_any_user(pair, site):
    def as_ordinary_user(connection):
        connection.execute(text("SET LOCAL ROLE ordinary"))
        return has_only_asynchronous_standbys(connection)

    async def wait_for(names):
        for statement in (f"ALTER SYSTEM SET synchronous_standby_names = '{names}'", "SELECT pg_reload_conf()"):
            await asyncio.to_thread(pair.primary.sql, statement)

    await asyncio.to_thread(pair.primary.sql, "CREATE ROLE ordinary")
    assert not await site.records.read(as_ordinary_user)

    await wait_for("")
    try:
        await eventually(lambda: site.records.read(as_ordinary_user))
    finally:
        await wait_for("*")


async def test_a_commit_waits_for_the_standby_whatever_the_servers_default(pair, tmp_path):
    records = pair.new_database()
    await asyncio.to_thread(pair.primary.sql, f"ALTER DATABASE {records['database']} SET synchronous_commit = local")
    made = await asyncio.to_thread(Unattended, tmp_path / "site", stores={"records": records})

    with closing(made.site) as site:
        assert await site.records.write(lambda connection: connection.scalar(text("SHOW synchronous_commit"))) == "on"
