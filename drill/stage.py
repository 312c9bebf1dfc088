"""A site's real processes, with the carriers in front of them and the sinks behind."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aiohttp import ClientSession

from crossdock.simulation.as2_carrier import As2Carrier
from crossdock.simulation.loopback import loopback_server
from drill.carriers import Carriers
from drill.deployment import Role, Victim, deployed, doors_of
from drill.evidence import Evidence
from drill.settings import DESTINATIONS, make_keys, settings, with_customer, with_outbox
from drill.sinks import Sinks


@dataclass(frozen=True)
class Stage:
    victims: dict[str, Victim]
    carriers: Carriers
    as2: As2Carrier
    sinks: Sinks
    evidence: Evidence

    @property
    def roles(self) -> dict[str, Role]:
        return {name: one for name, one in self.victims.items() if isinstance(one, Role)}


@asynccontextmanager
async def staged(
    folder: Path,
    *,
    clustered: bool = False,
    seed: int = 1,
    destinations: Sequence[str] = (*DESTINATIONS,),
    reviewed: Sequence[str] = (),
    outbox: Path | None = None,
    **sections: Any,
) -> AsyncIterator[Stage]:
    """The sinks start out well."""
    evidence = Evidence(tuple(destinations))
    async with ClientSession() as http:
        as2 = make_keys(folder, http)
        sinks = Sinks(evidence, as2, seed)

        def site(url: str) -> dict[str, Any]:
            usual = with_customer(settings(url, destinations, reviewed), url) | sections
            return with_outbox(usual, url, outbox) if outbox else usual

        async with (
            loopback_server(sinks.take) as url,
            deployed(folder, site(url), clustered=clustered) as victims,
        ):
            carriers = Carriers(evidence, doors_of(victims), as2, seed)
            collecting = asyncio.create_task(carriers.collect("SFTP"))
            try:
                yield Stage(victims, carriers, as2, sinks, evidence)
            finally:
                collecting.cancel()
