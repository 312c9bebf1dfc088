"""One run of an outbox.

A whole file is first moved to taking/<run>/, so that the next file of its name cannot be taken for it. It leaves there
only once its documents are in the records. Any run takes up what it finds there, after a crash or beside another run.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import batched
from posixpath import join, splitext
from typing import NamedTuple

from temporalio.service import RPCError

from activities.starting import nudge_review, start_driver
from crossdock.config.outboxes import AnyOutbox
from crossdock.errors import CrossdockError
from crossdock.records import outboxes, pause
from crossdock.records.outboxes import Failure
from crossdock.records.schema import now
from crossdock.sending.dry_runs import Finding
from crossdock.sending.outboxes import drafting, notes, taking
from crossdock.sending.outboxes.drafting import Entry
from crossdock.sending.outboxes.reading import MOST_DOCUMENTS
from crossdock.sending.outboxes.taking import Fate, File
from crossdock.site import Settings
from edge.outboxes.folders import Folder, MissingError, Version, folder_of
from edge.polls.sftp import name_as_text
from edge.polls.visit import Visit

TAKING, SENT, FAILED = b"taking", b"sent", b"failed"
NOTE_SUFFIX = b".reason.txt"
BYTES_IN_A_ROUND = 32_000_000
FILES_AT_ONCE = 16  # since each call to a server takes a round trip
LONGEST_NAME = 200  # which leaves room for a run's number and that suffix


class Claimed(NamedTuple):
    run: bytes
    name: bytes
    version: Version

    @property
    def path(self) -> bytes:
        return join(TAKING, self.run, self.name)


async def empty(outbox: AnyOutbox, visit: Visit) -> None:
    await visit.site.records.read(pause.require_running)
    async with folder_of(outbox) as folder:
        await _Run(outbox, folder, visit).run()


class _Run:
    def __init__(self, outbox: AnyOutbox, folder: Folder, visit: Visit) -> None:
        self._outbox, self._folder, self._visit, self._records = outbox, folder, visit, visit.site.records

    async def run(self) -> None:
        await self._claim(await self._whole_files())
        runs = await self._runs()
        claimed = [one for run in runs for one in await self._claimed_in(run)]
        settings = await self._visit.site.settings()
        for some in self._rounds(claimed):
            contents = await self._for_each({one: one.name for one in some}, self._read)
            while contents:
                await self._take(await asyncio.to_thread(self._drafted, contents, settings), settings)
        for run in runs:
            await self._folder.remove_if_empty(join(TAKING, run))
        await self._forget_removed_failures()

    async def _runs(self) -> list[bytes]:
        return sorted(await self._folder.folders(TAKING)) if await self._folder.exists(TAKING) else []

    async def _forget_removed_failures(self) -> None:
        """Not while another run is at work, since a file's failure is on the record before it has moved."""
        failures = await self._records.read(outboxes.failures, self._visit.name)
        if failures and not await self._runs():
            there = set(map(name_as_text, await self._files_if_any(FAILED)))
            if gone := [one.name for one in failures if one.name not in there]:
                await self._records.write(outboxes.forget_failures, self._visit.name, gone)

    async def _whole_files(self) -> dict[bytes, bytes | None]:
        """Each with its marker."""
        outbox, listing = self._outbox, await self._folder.files(b"")
        markers = {name: outbox.marker_of(name, listing) for name in listing if self._wants(name, listing[name])}
        # A marker older than its file may be left from the last file of that name.
        marked = {name for name, its in markers.items() if its and listing[its].written >= listing[name].written}
        whole = set(markers) if outbox.ready == "renamed" else marked
        if unsure := [name for name, its in markers.items() if name not in whole and (its or outbox.ready == "stable")]:
            await asyncio.sleep(outbox.stable_for.total_seconds())
            later = await self._folder.files(b"")
            for name in unsure:
                if later.get(name) == listing[name] and not await self._folder.is_being_written(name):
                    whole.add(name)
        self._visit.lines.extend(f"{name_as_text(name)}: not ready yet" for name in markers if name not in whole)
        return {name: markers[name] for name in whole}

    def _wants(self, name: bytes, version: Version) -> bool:
        return version.size != 0 and self._outbox.wants(name_as_text(name)) and not name.endswith(NOTE_SUFFIX)

    async def _claim(self, whole: dict[bytes, bytes | None]) -> None:
        if not whole:
            return
        run = join(TAKING, b"%d" % time.time_ns())
        await self._folder.make_folder(run)

        async def move(name: bytes) -> bytes | None:
            await self._folder.move(name, join(run, name))
            return whole[name]

        markers = set((await self._for_each({name: name for name in whole}, move)).values())
        for marker in filter(None, markers):
            with suppress(MissingError):
                await self._folder.remove(marker)

    async def _claimed_in(self, run: bytes) -> list[Claimed]:
        """Oldest first."""
        files = await self._files_if_any(join(TAKING, run))
        claimed = [Claimed(run, name, version) for name, version in files.items() if self._wants(name, version)]
        return sorted(claimed, key=lambda one: (one.version.written, one.name))

    def _rounds(self, claimed: Sequence[Claimed]) -> Iterator[list[Claimed]]:
        """As many at a time as are read into memory together."""
        some: list[Claimed] = []
        size = 0
        for one in claimed:
            if some and size + (one.version.size or 0) > BYTES_IN_A_ROUND:
                yield some
                some, size = [], 0
            some.append(one)
            size += one.version.size or 0
        yield from filter(None, [some])

    async def _read(self, claimed: Claimed) -> bytes | None:
        """None if it is too large."""
        if (claimed.version.size or 0) > self._visit.limit:
            return None
        content = await self._folder.read(claimed.path)
        if claimed.version.size not in (None, len(content)):
            raise CrossdockError("it was still being written, and the next run takes it")
        return content

    def _drafted(self, contents: dict[Claimed, bytes | None], settings: Settings) -> dict[Claimed, File]:
        """As many as make one transaction, which are taken out of `contents`."""
        files, documents = {}, 0
        for claimed in list(contents):
            name, content = name_as_text(claimed.name), contents.pop(claimed)
            if content is None:
                reason = f"it is larger than {self._visit.limit:,} bytes (limits.delivery_bytes)"
                files[claimed] = File(name, "", "", [Entry("", findings=[Finding(reason)])])
                continue
            entries = drafting.entries_in(settings, self._outbox, content, self._visit.name)
            identity = f"{sha256(content).hexdigest()[:32]}@{claimed.version.written}"
            files[claimed] = File(name, identity, name_as_text(claimed.run), entries)
            if (documents := documents + len(entries)) >= MOST_DOCUMENTS:
                break
        return files

    async def _take(self, files: dict[Claimed, File], settings: Settings) -> None:
        visit, temporal = self._visit, self._visit.gateway.temporal
        result = await self._records.write(taking.take, settings.config, visit.name, self._outbox, [*files.values()])
        try:
            for driver in result.drivers:
                await start_driver(temporal, visit.site, driver)
        except RPCError as error:
            raise CrossdockError(f"Temporal cannot be reached, and the next run goes on: {error.message}") from None
        for subject in result.closed:
            await nudge_review(temporal, subject)
        for place in (SENT, FAILED):
            await self._folder.make_folder(place)
        current = {run: await self._files_if_any(join(TAKING, run)) for run in {one.run for one in files}}
        fates, names = dict(zip(files, result.fates, strict=True)), Counter(one.name for one in files)
        visit.lines.extend(f"{file.name}: {notes.summary(fates[one])}" for one, file in files.items())
        # What has been written since has not been read, and must stay.
        unchanged = {one: one.name for one in files if current[one.run].get(one.name) == one.version}
        moved = await self._for_each(
            unchanged, lambda one: self._put_away(one, fates[one], shares_its_name=names[one.name] > 1)
        )
        visit.taken += len(moved)

    async def _put_away(self, claimed: Claimed, fates: Sequence[Fate], *, shares_its_name: bool) -> None:
        """The file moves last, so that it never lies in failed/ without its reason and its alert."""
        reason, note = notes.first_reason(fates), notes.note(fates)
        place, name = FAILED if reason else SENT, claimed.name
        if (
            shares_its_name or len(name) > LONGEST_NAME or await self._folder.exists(join(place, name))
        ):  # systems reuse names
            stem, suffix = splitext(name)
            name = b"%s.%s%s" % (stem[:LONGEST_NAME], claimed.run, suffix[:10])
        target = join(place, name)
        if note:
            await self._folder.write(target + NOTE_SUFFIX, note.encode(errors="backslashreplace"))
        if reason:
            await self._records.write(
                outboxes.add_failure, Failure(self._visit.name, name_as_text(name), reason, now())
            )
        try:
            await self._folder.move(claimed.path, target)
        except MissingError:
            if note and not await self._folder.exists(target):
                await self._folder.remove(target + NOTE_SUFFIX)
            raise

    async def _for_each[F, R](self, names: Mapping[F, bytes], work: Callable[[F], Awaitable[R]]) -> dict[F, R]:
        """The results in order, without those of files that have gone or that fail, which hold up no other."""
        found = {}
        for some in batched(names, FILES_AT_ONCE, strict=False):
            for file, result in zip(some, await asyncio.gather(*map(work, some), return_exceptions=True), strict=True):
                with self._visit.one_item(name_as_text(names[file])), suppress(MissingError):
                    if isinstance(result, BaseException):
                        raise result
                    found[file] = result
        return found

    async def _files_if_any(self, folder: bytes) -> dict[bytes, Version]:
        with suppress(MissingError):
            return await self._folder.files(folder)
        return {}
