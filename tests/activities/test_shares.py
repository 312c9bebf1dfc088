import asyncio
from contextlib import ExitStack
from datetime import timedelta
from unittest.mock import patch

import pytest
from temporalio.exceptions import ApplicationError
from temporalio.testing import ActivityEnvironment

from activities.shares import MOST_LANES, Shares
from crossdock.records.sends import Lane


def lane(partner, key="1"):
    return Lane(f"webhook/{partner}/{key}", "dispatch", "erp")


async def test_a_call_goes_ahead_of_all_that_another_partner_has_queued():
    shares, calls, under_way, most = Shares(), [], set(), 0

    async def call(partner, key):
        nonlocal most
        async with shares.turn(lane(partner, key), 2, timedelta(minutes=1)):
            calls.append(partner)
            under_way.add((partner, key))
            most = max(most, len(under_way))
            await asyncio.sleep(0)
            under_way.remove((partner, key))

    await asyncio.gather(*(call("busy", number) for number in range(20)), call("quiet", 1))

    assert calls.index("quiet") == 2
    assert most == 2


def test_an_endpoint_that_one_partner_fills_has_room_for_another():
    shares = Shares()

    def admit(partner):
        return ActivityEnvironment().run(lambda: lanes.enter_context(shares.admitted(lane(partner))))

    with ExitStack() as lanes:
        for _ in range(MOST_LANES):
            admit("busy")
        admit("quiet")
        for partner in ("busy", "quiet"):
            with pytest.raises(ApplicationError, match="erp is busy"):
                admit(partner)


async def test_a_wait_for_a_turn_ends_in_time_and_takes_no_turn_with_it():
    shares, turns = Shares(), []

    async def ask():
        async with shares.turn(lane("waiting"), 1, timedelta(seconds=0.01)) as is_given:
            turns.append(is_given)

    async with shares.turn(lane("hung"), 1, timedelta(minutes=1)):
        await ask()
    await ask()

    assert turns == [False, True]


def test_a_quick_answer_does_not_hide_a_call_that_hangs():
    def may_be_local():
        with shares.local_slot(lane("abcd")) as is_given:
            return is_given

    shares = Shares()
    with patch("activities.shares.time") as clock:
        clock.monotonic.return_value = 0
        with shares.timing(lane("abcd")):
            assert may_be_local()
            clock.monotonic.return_value = 10
            with shares.timing(lane("abcd")):
                pass
            assert not may_be_local()
        assert not may_be_local()
        with shares.timing(lane("abcd")):
            pass
        assert may_be_local()
