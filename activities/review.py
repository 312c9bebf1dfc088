"""The steps that see what waits for a person, and open a review for it."""

from msgspec import Struct
from temporalio import activity

from activities.reading_order import wake_those_behind
from activities.starting import nudge_review, open_review
from crossdock.records import stalls, waiting
from crossdock.records.waiting import Waiting
from crossdock.site import Site


class ReviewState(Struct):
    waiting: Waiting
    searchable: bool  # whether the namespace has our search attributes


class Stop(Struct):
    driver: str
    reason: str


class Review:
    def __init__(self, site: Site, *, searchable: bool) -> None:
        self._site, self._searchable = site, searchable

    @activity.defn(name="escalate")
    async def escalate(self, subject: str) -> bool:
        """Open a review if anything waits for a person."""
        waits = (await self.look(subject)).waiting.waits
        if waits:
            await open_review(activity.client(), subject)
        return bool(waits)

    async def tell(self, subject: str) -> None:
        """Something has been done there, so its review may be over, or be needed."""
        if not await self.escalate(subject):
            await nudge_review(activity.client(), subject)

    @activity.defn(name="look")
    async def look(self, subject: str) -> ReviewState:
        config = await self._site.config()
        found = await self._site.records.read(waiting.look, subject, config.alerts.stuck_after)
        known = [
            config.partners[key] for key in dict.fromkeys([found.partner, *found.senders]) if key in config.partners
        ]
        found.approvers = [address for partner in known for address in partner.approver]
        return ReviewState(found, self._searchable)

    @activity.defn(name="stop")
    async def stop(self, stop: Stop) -> None:
        """A workflow is ending at an error that trying again would not cure, so a person must hear of it."""
        subject = await self._site.records.write(stalls.stop, stop.driver, stop.reason)
        await wake_those_behind(self._site, subject)
        await self.escalate(subject)
