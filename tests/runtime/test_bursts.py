import asyncio
import time
from unittest.mock import patch

import pytest

from crossdock.runtime.bursts import Bursts

pytestmark = pytest.mark.usefixtures("any_spell_is_a_burst")


@pytest.fixture
def any_spell_is_a_burst():
    with patch("crossdock.runtime.bursts.BURST_SECONDS", -1):
        yield


async def test_a_burst_holds_back_only_its_own_partner_and_only_while_it_lasts():
    bursts = Bursts()
    with patch("crossdock.runtime.bursts.PACE_SECONDS", 1000):
        with bursts.receipting("busy"):
            held = [asyncio.create_task(bursts.give_way("busy")) for _ in range(3)]
            await bursts.give_way("quiet")
            await asyncio.sleep(0.01)
            assert not any(task.done() for task in held)

        await asyncio.wait_for(asyncio.gather(*held), 10)


async def test_a_burst_that_never_ends_lets_its_deliveries_begin_in_order():
    async def begin(number):
        await bursts.give_way("busy")
        begun.append(number)

    bursts, begun = Bursts(), []
    with patch("crossdock.runtime.bursts.PACE_SECONDS", 0.001), bursts.receipting("busy"):
        await asyncio.gather(*map(begin, range(5)))

    assert begun == [0, 1, 2, 3, 4]


async def test_each_delivery_of_another_partner_frees_one_slot_that_a_burst_holds():
    bursts = Bursts()
    with (
        patch("crossdock.runtime.bursts.PACE_SECONDS", 1000),
        patch("crossdock.runtime.bursts.BURST_SECONDS", 1),
        bursts.receipting("busy"),
        patch("crossdock.runtime.bursts.time") as clock,
    ):
        clock.monotonic.return_value = time.monotonic() + 1
        held = [asyncio.create_task(bursts.give_way("busy")) for _ in range(3)]
        for _ in range(2):
            with bursts.receipting("quiet"):
                await asyncio.sleep(0.01)
        await asyncio.sleep(0.01)
        assert [task.done() for task in held] == [True, True, False]
    await held[-1]
