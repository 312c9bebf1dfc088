"""Looks for work that has stopped, and tells people what needs them.

It is a loop in each worker and not a workflow, so that it can still raise the alarm when Temporal is the trouble.
"""

import asyncio
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

import structlog
from aiohttp import ClientSession
from sqlalchemy.exc import DBAPIError
from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.service import RPCError, RPCStatusCode

from activities.starting import nudge_all, open_review, start_act, start_driver
from crossdock.config.site import Config
from crossdock.lifecycle.waits import VERBS, Wait
from crossdock.monitoring import board, channels, conditions
from crossdock.monitoring.conditions import WAITS, Alert, Kind
from crossdock.records import acts, deliveries, parking
from crossdock.records.schema import now
from crossdock.records.stalls import left_to_a_person, stalled_drivers
from crossdock.runtime.workflow_ids import review_workflow
from crossdock.sending import reconciling
from crossdock.site import Site
from workers.terminations import Terminations

log = structlog.get_logger()

ACT_STARTS_WITHIN = timedelta(seconds=10)
CHECK_REVIEWS = timedelta(hours=1)
ASK_TEMPORAL = timedelta(seconds=10)


class Sweeper:
    def __init__(self, site: Site, temporal: Client, http: ClientSession) -> None:
        self._site, self._temporal, self._http = site, temporal, http
        self._terminations = Terminations(site, temporal)
        self._escalated: set[str] = set()
        self._reviews_checked: datetime | None = None

    async def run(self) -> None:
        with suppress(Exception):  # the first sweep tries again, and logs it
            await self.record_terminations()
        while True:
            await asyncio.sleep(self._site.loaded.config.alerts.every.total_seconds())
            try:
                await self.sweep(now())
            except Exception:
                log.exception("the sweep failed, and will be made again")

    async def record_terminations(self) -> None:
        """Also as a worker starts and stops, since Temporal may forget them while none runs."""
        try:
            await self._terminations.record_new(now())
        except (RPCError, DBAPIError, OSError) as error:
            log.error("workflows that were terminated cannot be recorded yet", error=str(error))

    async def sweep(self, moment: datetime) -> None:
        config, records = await self._site.config(), self._site.records
        await self.record_terminations()
        try:
            await self._restart_acts(moment, config.alerts.stuck_after)
            if woken := await records.read(parking.ready, now()):  # whose signal may have been lost in a crash
                await nudge_all(self._temporal, woken)
                await records.write(parking.expect_progress, woken, moment)
            await self._restart_orphans(moment - config.alerts.stuck_after)
        except RPCError as error:
            log.error("Temporal cannot be asked about stalled work", error=str(error))
        await records.write(reconciling.mark_overdue, moment)
        current = await records.read(conditions.current, config, moment)
        if self._site.problem:
            current.append(Alert(Kind.CONFIGURATION, None, None, self._site.problem, self._site.problem))
        await records.write(board.post, current, moment)
        await self._tell(config, moment)
        with suppress(RPCError):
            await self._open_reviews(current, moment)

    async def _restart_acts(self, moment: datetime, stuck_after: timedelta) -> None:
        """Whoever stored an act may have died before it started the workflow. Those of the console have none."""
        for act in await self._site.records.read(acts.unfinished, moment - ACT_STARTS_WITHIN):
            if act.verb in (*VERBS, "send") or act.made_at < moment - stuck_after:
                await start_act(self._temporal, self._site, act)

    async def _restart_orphans(self, since: datetime) -> None:
        """Work that has no workflow gets one. Where one failed or was terminated, a person decides."""
        stalled = await self._site.records.read(stalled_drivers, since)
        self._escalated &= stalled.keys()
        left = await self._site.records.read(left_to_a_person, stalled)
        for driver, subject in stalled.items():
            if driver not in left and await self._terminations.status(driver) in (
                None,
                WorkflowExecutionStatus.COMPLETED,
            ):
                await start_driver(self._temporal, self._site, driver)
                await self._site.records.write(deliveries.note_progress, subject)
                log.warning("started work that had no workflow", workflow_id=driver)
            elif driver not in self._escalated:
                await open_review(self._temporal, subject)
                self._escalated.add(driver)

    async def _open_reviews(self, current: list[Alert], moment: datetime) -> None:
        """Whatever left this work has opened its review already. This is for one that has since been lost."""
        if self._reviews_checked and moment < self._reviews_checked + CHECK_REVIEWS:
            return
        self._reviews_checked = moment
        current = await self._site.records.read(conditions.by_record, current)
        for subject in {alert.subject for alert in current if WAITS.get(alert.kind) not in (None, Wait.STUCK)}:
            if subject and await self._status(review_workflow(subject)) is not WorkflowExecutionStatus.RUNNING:
                await open_review(self._temporal, subject)

    async def _status(self, driver: str) -> WorkflowExecutionStatus | None:
        try:
            return (await self._temporal.get_workflow_handle(driver).describe(rpc_timeout=ASK_TEMPORAL)).status
        except RPCError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise
            return None

    async def _tell(self, config: Config, moment: datetime) -> None:
        channels_for = partial(channels.channels_for, config)
        taken = await self._site.records.write(board.take_untold, channels_for, moment)
        by_channel: dict[str, list[board.Standing]] = {}
        for alert in taken:
            for channel in channels_for(alert.partner):
                if channel not in alert.told:
                    by_channel.setdefault(channel, []).append(alert)
        for channel, alerts in by_channel.items():
            if await channels.tell(channel, alerts, config, self._http):
                for alert in alerts:
                    alert.told.append(channel)
        if taken:
            await self._site.records.write(board.give_back, taken)
