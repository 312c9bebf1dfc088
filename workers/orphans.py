"""Starts work that is in the records and has no workflow: Temporal was down or lost it, or a process died."""

from datetime import datetime, timedelta

import structlog
from sqlalchemy import Connection
from temporalio.client import Client, WorkflowExecutionStatus

from activities.starting import open_review, start_act, start_driver
from crossdock.lifecycle.waits import VERBS
from crossdock.records import acts, deliveries
from crossdock.records.schema import now
from crossdock.records.stalls import left_to_a_person, stalled_drivers, stalled_senders
from crossdock.runtime.workflow_ids import occasion_of
from crossdock.site import Site
from workers.terminations import Terminations, latest_run

log = structlog.get_logger()

# Whoever stores an act or a send starts its workflow next, and is given this long to do so.
STARTS_WITHIN = timedelta(seconds=10)


class Orphans:
    def __init__(self, site: Site, temporal: Client, terminations: Terminations) -> None:
        self._site, self._temporal, self._terminations = site, temporal, terminations
        self._escalated: set[str] = set()
        self._started: set[str] = set()  # so that Temporal is not asked about a backlog at every sweep

    async def start_acts(self, moment: datetime, stuck_after: timedelta) -> None:
        """Those that the console carries out itself have no workflow, and are given longer."""
        for act in await self._site.records.read(acts.unfinished, moment - STARTS_WITHIN):
            if act.verb in (*VERBS, "send") or act.made_at < moment - stuck_after:
                await start_act(self._temporal, self._site, act)

    async def start_sends(self, moment: datetime) -> None:
        """These do not wait to be called stuck, since their subjects' later documents wait for them."""
        waiting = await self._site.records.read(_waiting_senders, moment - STARTS_WITHIN)
        self._started &= waiting
        for driver in waiting - self._started:
            if not await latest_run(self._temporal, driver):
                await self._start(driver)
            self._started.add(driver)

    async def start_stalled(self, since: datetime) -> dict[str, str]:
        """Gives those that stay stalled. Where a workflow was ended or runs without progress, a person decides."""
        stalled, has_started = await self._site.records.read(stalled_drivers, since), False
        self._escalated &= stalled.keys()
        left = await self._site.records.read(left_to_a_person, stalled)
        for driver, subject in stalled.items():
            if driver not in left and await self._terminations.status(driver) in (
                None,
                WorkflowExecutionStatus.COMPLETED,
            ):
                await self._start(driver)
                await self._site.records.write(deliveries.note_progress, subject)
                has_started = True
            elif driver not in self._escalated:
                await open_review(self._temporal, subject)
                self._escalated.add(driver)
        return await self._site.records.read(stalled_drivers, since) if has_started else stalled

    async def _start(self, driver: str) -> None:
        await start_driver(self._temporal, self._site, driver)
        log.warning("started work that had no workflow", workflow_id=driver)


def _waiting_senders(connection: Connection, since: datetime) -> set[str]:
    """An act that is under way may still add to its sends, and starts them itself when it ends."""
    under_way = {act.id for act in acts.unfinished(connection, now())}
    waiting = {driver for driver in stalled_senders(connection, since) if occasion_of(driver) not in under_way}
    return waiting - left_to_a_person(connection, waiting)
