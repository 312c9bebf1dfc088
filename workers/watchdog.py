"""Tells people that the stores take no writes, or that a disk is filling.

Other alerts are kept in the records, which is of no use here. So each worker remembers for itself what it has told.
"""

import asyncio
from datetime import datetime
from socket import gethostname

import structlog
from aiohttp import ClientSession
from msgspec.structs import replace

from crossdock.monitoring import channels
from crossdock.monitoring.board import REMIND_AFTER, Standing
from crossdock.monitoring.conditions import Alert, Kind
from crossdock.monitoring.stores import WriteProbe, low_disks
from crossdock.records.schema import now
from crossdock.site import Site

log = structlog.get_logger()

SECOND_LOOK_SECONDS = 10  # a database that restarts is back by then, and needs nobody


class Watchdog:
    def __init__(self, site: Site, http: ClientSession) -> None:
        self._site, self._http, self._probe = site, http, WriteProbe(site)
        self._standing: dict[str, Standing] = {}

    async def run(self) -> None:
        while True:
            await asyncio.sleep(self._seconds)
            try:
                await self.look(now())
            except Exception:
                log.exception("the stores could not be looked at, and will be again")

    async def look(self, moment: datetime) -> None:
        current = await asyncio.to_thread(list, low_disks(self._site))
        if problem := await self._lasting_problem():
            text = f"{problem}; senders are told to try again, and other alerts may have to wait"
            current.append(Alert(Kind.UNWRITABLE, None, None, text))
        self._site.warnings = [alert.text for alert in current]
        self._post(current, moment)
        config = self._site.loaded.config
        for channel in channels.channels_for(config, None):
            untold = [alert for alert in self._standing.values() if channel not in alert.told]
            if untold and await channels.tell(channel, untold, config, self._http):
                for alert in untold:
                    alert.told.append(channel)

    @property
    def _seconds(self) -> float:
        return self._site.loaded.config.alerts.every.total_seconds()

    async def _lasting_problem(self) -> str | None:
        if not await self._probe.problem():
            return None
        await asyncio.sleep(min(self._seconds, SECOND_LOOK_SECONDS))
        return await self._probe.problem()

    def _post(self, current: list[Alert], moment: datetime) -> None:
        before, self._standing = self._standing, {}
        if not any(alert.kind is Kind.UNWRITABLE for alert in current) and any(
            alert.kind in (Kind.UNWRITABLE, Kind.WRITABLE) for alert in before.values()
        ):  # it stays, so that a channel that is down is told later
            current = [*current, Alert(Kind.WRITABLE, None, None, "deliveries can be stored again")]
        for alert in current:
            text = f"on {gethostname()}, {alert.text}"
            one = before.get(alert.key) or Standing(alert.key, alert.kind, None, None, text, moment, [], None)
            if alert.kind is not Kind.WRITABLE and (one.reminded_at or one.raised_at) <= moment - REMIND_AFTER:
                one = replace(one, told=[], reminded_at=moment)
            self._standing[alert.key] = replace(one, text=text)
