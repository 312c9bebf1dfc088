"""What a delivery's steps hand to each other. It is a cache: any step can rebuild it from the raw bytes."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from functools import partial
from typing import IO, Any

from activities.spool import Spool
from crossdock.assessment.batches import SMALL_BYTES, Stage, apply, apply_pickled, batched
from crossdock.assessment.plan import Plan, with_plans
from crossdock.assessment.stages import Assessment, check_document, map_document
from crossdock.intake.recording import document_id
from crossdock.lifecycle.answers import asking_for_ta1
from crossdock.records.deliveries import Delivery
from crossdock.records.envelopes import INTERCHANGE
from crossdock.runtime.processes import CORES, process_pool
from crossdock.site import Settings, Site
from crossdock.syntax.envelope import Document, Group, Received
from crossdock.syntax.fingerprint import fingerprint
from crossdock.syntax.reader import read

Planned = tuple[str, Plan, Document]


class Cores:
    """The worker's process pool. It is made anew if one of its processes is killed."""

    def __init__(self) -> None:
        self._pool = process_pool("spawn")

    async def run[T](self, work: Callable[[], T]) -> T:
        pool = self._pool
        try:
            return await asyncio.wrap_future(pool.submit(work))
        except BrokenExecutor:
            if pool is self._pool:
                self._pool = process_pool("spawn")
            raise

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


class Workspace:
    """One delivery under one version of the settings."""

    def __init__(self, site: Site, delivery: Delivery, settings: Settings, cores: Cores) -> None:
        self.delivery, self.settings = delivery, settings
        self.count = 0
        self.errors: list[str] = []
        self.asking: list[Group] = []  # stand-ins for the interchanges that ask for a TA1
        self._site, self._cores = site, cores
        self._batches: list[list[Planned]] | Spool[list[Planned]] = Spool() if delivery.size > SMALL_BYTES else []
        self._results: dict[Stage[Any], list[list[Any]] | Spool[list[Any]]] = {}

    def parse(self) -> None:
        with self._site.raw.open(self.delivery.sha256) as file:
            for batch in batched(self._documents(file), lambda planned: len(planned[2].text)):
                self._batches.append(batch)
                self.count += len(batch)

    async def run[T](self, stage: Stage[T]) -> None:
        """Put every document through a stage, unless that has been done."""
        if stage in self._results:
            return
        source = self._batches
        if isinstance(source, list):
            self._results[stage] = [apply(stage, batch) for batch in source]
            return
        results: Spool[list[T]] = Spool()
        under_way: deque[asyncio.Task[bytes]] = deque()
        for index in range(len(source)):
            under_way.append(asyncio.create_task(self._cores.run(partial(apply_pickled, stage, source.pickled(index)))))
            if len(under_way) > 2 * CORES:
                results.append_pickled(await under_way.popleft())
        for task in under_way:
            results.append_pickled(await task)
        self._results[stage] = results

    @property
    def batches(self) -> int:
        return len(self._batches)

    def assessed(self, index: int) -> dict[str, Assessment]:
        """One batch by document id, once both stages have run."""
        results = (self._results[stage][index] for stage in (map_document, check_document))
        return {
            name: Assessment(document, its_plan, fingerprint(document), mapped, findings)
            for (name, its_plan, document), mapped, findings in zip(self._batches[index], *results, strict=True)
        }

    def _documents(self, file: IO[bytes]) -> Iterator[Planned]:
        config, make_plan = self.settings.config, partial(self.settings.plan, self.delivery)
        for found in read(file, config.read_options(self.delivery.partner)):
            if (interchange := asking_for_ta1(found)) and not self.delivery.record_only:
                self.asking.append(Group(interchange=interchange, position=INTERCHANGE))
            if not isinstance(found, Received):
                self.errors.append(str(found))
                continue
            for position, (its_plan, document) in enumerate(with_plans(found.documents, make_plan), 1):
                yield document_id(self.delivery.id, document, position), its_plan, document
