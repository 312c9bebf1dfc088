"""The steps that follow an act on many deliveries. They may take minutes, so they run on the queue for sends."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable

from msgspec import Struct
from temporalio import activity

from activities.review import Review
from activities.starting import open_review, start_driver
from crossdock.records import acts, stalls
from crossdock.sending import after_shared_sends
from crossdock.site import Site

# A review that is told runs a workflow task. Thousands at once would keep the sends and new deliveries waiting.
SECONDS_BETWEEN_REVIEWS = 0.04


class Escalation(Struct):
    driver: str
    after: int = 0  # the serial of the last attempt that has been dealt with


class SharedSends:
    def __init__(self, site: Site, review: Review) -> None:
        self._site, self._review = site, review
        self._turn = asyncio.Lock()

    @activity.defn(name="tell_reviews")
    async def tell_reviews(self, act: str) -> None:
        await self._slowly(self._review.tell, await self._site.records.read(acts.subjects_of, act))

    @activity.defn(name="escalate_each")
    async def escalate_each(self, asked: Escalation) -> int:
        """Open a review for each delivery in which something waits for a person. Gives the next `after`."""
        found = await self._site.records.read(after_shared_sends.needing_a_person, asked.driver, asked.after)
        await self._slowly(lambda subject: open_review(activity.client(), subject), found)
        return max(found.values(), default=asked.after)

    @activity.defn(name="hand_over")
    async def hand_over(self, driver: str) -> None:
        """The sweeper starts any that a crash keeps this from starting."""
        for heir in await self._site.records.write(stalls.hand_over, driver):
            await start_driver(activity.client(), self._site, heir)

    async def _slowly(self, tell: Callable[[str], Awaitable[None]], subjects: Iterable[str]) -> None:
        for subject in subjects:
            async with self._turn:
                await asyncio.gather(tell(subject), asyncio.sleep(SECONDS_BETWEEN_REVIEWS))
