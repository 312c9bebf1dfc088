import asyncio
import resource
import threading
from contextlib import closing, suppress

import pytest
from sqlalchemy import event, select
from sqlalchemy.exc import IntegrityError, OperationalError

from crossdock.records import engines
from crossdock.records.database import Database
from crossdock.records.schema import pauses


@pytest.fixture
def made(tmp_path):
    return engines.sqlite(tmp_path / "records.db")


@pytest.fixture
def records(made):
    with closing(Database(made)) as database:
        yield database


def add(connection, reason):
    connection.execute(pauses.insert(), {"reason": reason})
    return reason


def stored(records):
    return sorted(records.read_now(lambda connection: connection.scalars(select(pauses.c.reason)).all()))


async def test_writes_that_come_together_share_a_commit_and_each_is_stored_when_it_returns(records, made):
    commits = []
    event.listen(made.inline_writer, "commit", commits.append)

    async def write(name):
        assert await records.write_inline(name, add, name) in stored(records)

    await asyncio.gather(*map(write, "abc"))

    assert len(commits) == 1


async def test_a_write_that_fails_is_undone_and_the_others_stand(records):
    def fail(connection, reason):
        add(connection, reason)
        raise ValueError(reason)

    writes = [records.write_inline("", work, name) for work, name in ((add, "a"), (fail, "b"), (add, "c"))]
    first, second, third = await asyncio.gather(*writes, return_exceptions=True)

    assert (first, type(second), third) == ("a", ValueError, "c")
    assert stored(records) == ["a", "c"]


async def test_a_write_that_ends_the_transaction_loses_none_of_the_others(records):
    def conflict(connection, _):
        connection.execute(pauses.insert().prefix_with("OR ROLLBACK"), {"reason": None})

    writes = [records.write_inline("", work, name) for work, name in ((add, "a"), (conflict, "b"), (add, "c"))]
    first, second, third = await asyncio.gather(*writes, return_exceptions=True)

    assert (first, type(second), third) == ("a", IntegrityError, "c")
    assert stored(records) == ["a", "c"]


async def test_the_event_loop_does_not_wait_for_another_writer(records):
    has_begun, may_end = threading.Event(), threading.Event()
    long = asyncio.create_task(records.write(lambda _: (has_begun.set(), may_end.wait(30))))
    await asyncio.to_thread(has_begun.wait)

    small = asyncio.create_task(records.write_inline("", add, "a"))
    await asyncio.sleep(0.05)
    assert not small.done()
    may_end.set()

    assert await asyncio.gather(long, small) == [(None, True), "a"]
    assert stored(records) == ["a"]


async def test_a_write_that_hides_the_end_of_the_transaction_loses_none_of_the_others(records):
    def conflict(connection, _):
        with suppress(IntegrityError):
            connection.execute(pauses.insert().prefix_with("OR ROLLBACK"), {"reason": None})

    await asyncio.gather(records.write_inline("", add, "a"), records.write_inline("", conflict, "b"))

    assert stored(records) == ["a"]


async def test_giving_way_to_another_writer_costs_no_new_connection(records, made):
    await records.write_inline("", add, "a")
    connected = []
    event.listen(made.inline_writer, "connect", lambda *_: connected.append(True))

    with made.writer.begin():
        waiting = asyncio.create_task(records.write_inline("", add, "b"))
        await asyncio.sleep(0.01)
    await waiting
    await records.write_inline("", add, "c")

    assert (stored(records), connected) == (["a", "b", "c"], [])


async def test_a_commit_that_the_disk_refuses_fails_its_whole_group_and_no_later_one(records):
    await records.write_inline("", add, "a")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        refused = await asyncio.gather(*(records.write_inline("", add, name) for name in "bc"), return_exceptions=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    await records.write_inline("", add, "d")

    assert ([*map(type, refused)], stored(records)) == ([OperationalError] * 2, ["a", "d"])
