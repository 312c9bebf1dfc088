"""What a delivery's steps hand to each other. It is a cache: any step can rebuild it from the raw bytes."""

import asyncio
import shutil
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from functools import partial
from io import BytesIO
from typing import IO, Any

from msgspec.structs import asdict

from activities.spool import Spool
from crossdock.assessment.batches import SMALL_BYTES, Stage, apply, apply_pickled, batched
from crossdock.assessment.plan import Plan, with_plans
from crossdock.assessment.stages import Assessment, check_document, map_document
from crossdock.files.payload import Payload
from crossdock.intake.recording import document_id
from crossdock.lifecycle.answers import asking_for_ta1
from crossdock.records.deliveries import Delivery
from crossdock.records.envelopes import INTERCHANGE
from crossdock.records.members import StoredMember
from crossdock.runtime.processes import CORES, process_pool
from crossdock.site import Settings, Site
from crossdock.syntax.envelope import Document, Group, Received
from crossdock.syntax.fingerprint import fingerprint
from crossdock.syntax.members import Member
from crossdock.syntax.reader import holds_a_container, read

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
        self.count = self.longest = 0  # the documents, and the characters of the longest
        self.errors: list[str] = []
        self.asking: list[Group] = []  # stand-ins for the interchanges that ask for a TA1
        self._site, self._cores = site, cores
        self._batches: list[list[Planned]] | Spool[list[Planned]] = Spool() if delivery.size > SMALL_BYTES else []
        self.members: list[StoredMember] = []
        self._found_stored: set[str] = set()  # attachments that the raw store had already
        self._results: dict[Stage[Any], list[list[Any]] | Spool[list[Any]]] = {}

    @property
    def is_small(self) -> bool:
        return isinstance(self._batches, list)

    def parse_if_plain(self) -> bool:
        """For a small delivery, which is a moment's work unless it is packed."""
        data = self._site.raw.read(self.delivery.sha256)
        if is_plain := not holds_a_container(data, self.settings.read_options(self.delivery.partner)):
            self._parse(BytesIO(data))
        return is_plain

    def parse(self) -> None:
        with self._site.raw.open(self.delivery.sha256) as file:
            self._parse(file)

    def has_its_attachments(self) -> bool:
        """Until the members' rows referred to them, those that another delivery had brought could be pruned."""
        try:
            for sha256 in self._found_stored:
                self._site.raw.open(sha256).close()
        except FileNotFoundError:
            return False
        return True

    def _parse(self, file: IO[bytes]) -> None:
        for batch in batched(self._documents(file), _size):
            unpacked = sum(_size(one) for one in batch if one[2].group.interchange.member is not None)
            if isinstance(self._batches, list) and unpacked > SMALL_BYTES:
                earlier, self._batches = self._batches, Spool()
                for one in earlier:
                    self._batches.append(one)
            self._batches.append(batch)
            self.count += len(batch)
            self.longest = max(self.longest, *map(_size, batch))

    def _keep(self, member: Member, content: IO[bytes]) -> None:
        sha256 = None
        if member.kind == "attachment":
            with Payload(member.size) as payload:
                shutil.copyfileobj(content, payload)
                if not self._site.raw.put(payload):
                    self._found_stored.add(payload.sha256)
                sha256 = payload.sha256
        self.members.append(StoredMember(**asdict(member), delivery=self.delivery.id, sha256=sha256))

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
        make_plan = partial(self.settings.plan, self.delivery)
        for found in read(file, self.settings.read_options(self.delivery.partner), self._keep):
            if (interchange := asking_for_ta1(found)) and not self.delivery.record_only:
                self.asking.append(Group(interchange=interchange, position=INTERCHANGE))
            if not isinstance(found, Received):
                self.errors.append(str(found))
                continue
            for position, (its_plan, document) in enumerate(with_plans(found.documents, make_plan), 1):
                yield document_id(self.delivery.id, document, position), its_plan, document


def _size(planned: Planned) -> int:
    return len(planned[2].text)
