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
from temporalio.service import RPCError

from activities.starting import nudge_all, open_review
from crossdock.config.site import Config
from crossdock.lifecycle.waits import Wait
from crossdock.monitoring import board, channels, conditions
from crossdock.monitoring.conditions import WAITS, Alert, Kind
from crossdock.records import parking
from crossdock.records.schema import now
from crossdock.runtime.workflow_ids import review_workflow
from crossdock.sending import reconciling, waking
from crossdock.site import Site
from workers.orphans import Orphans
from workers.terminations import Terminations, latest_run

log = structlog.get_logger()

CHECK_REVIEWS = timedelta(hours=1)


class Sweeper:
    def __init__(self, site: Site, temporal: Client, http: ClientSession) -> None:
        self._site, self._temporal, self._http = site, temporal, http
        self._terminations = Terminations(site, temporal)
        self._orphans = Orphans(site, temporal, self._terminations)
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
        stalled = None
        try:
            await self._orphans.start_acts(moment, config.alerts.stuck_after)
            if woken := await records.read(waking.ready, config, now()):  # whose signal may have been lost in a crash
                await nudge_all(self._temporal, woken)
                await records.write(parking.expect_progress, woken, moment)
            stalled = await self._orphans.start_stalled(moment - config.alerts.stuck_after)
            await self._orphans.start_sends(moment)
        except RPCError as error:
            log.error("Temporal cannot be asked about stalled work", error=str(error))
        await records.write(reconciling.mark_overdue, moment)
        current = await records.read(conditions.current, config, moment, stalled)
        if self._site.problem:
            current.append(Alert(Kind.CONFIGURATION, None, None, self._site.problem, self._site.problem))
        await records.write(board.post, current, moment)
        await self._tell(config, moment)
        with suppress(RPCError):
            await self._open_reviews(current, moment)

    async def _open_reviews(self, current: list[Alert], moment: datetime) -> None:
        """Whatever left this work has opened its review already. This is for one that has since been lost."""
        if self._reviews_checked and moment < self._reviews_checked + CHECK_REVIEWS:
            return
        self._reviews_checked = moment
        current = await self._site.records.read(conditions.by_record, current)
        for subject in {alert.subject for alert in current if WAITS.get(alert.kind) not in (None, Wait.STUCK)}:
            if subject and not await self._is_running(review_workflow(subject)):
                await open_review(self._temporal, subject)

    async def _is_running(self, workflow_id: str) -> bool:
        run = await latest_run(self._temporal, workflow_id)
        return run is not None and run.status is WorkflowExecutionStatus.RUNNING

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
