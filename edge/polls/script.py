"""Files that a retrieval script fetches into a folder.

A script may have removed them from where they were, so none leaves the folder until it is in the records.
"""

import asyncio
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from crossdock.clients import scripts
from crossdock.config.polls import ScriptPoll
from crossdock.files import durable
from crossdock.files.payload import Payload
from edge.gateway import UnavailableError
from edge.polls.visit import Visit

# A run's folder is named for when it began, and for how it has ended.
RUNNING, SUCCEEDED, FAILED = ".running", ".succeeded", ".failed"


async def pick_up(settings: ScriptPoll, visit: Visit) -> None:
    if not await visit.gateway.is_ready():
        raise UnavailableError("a store or Temporal is down, so the script is not run")
    home = visit.site.data / "retrieved" / visit.partner / visit.name
    folder = home / f"{time.time_ns()}{RUNNING}"
    await asyncio.to_thread(durable.make_folder, folder)
    facts = {"CROSSDOCK_DIR": str(folder), "CROSSDOCK_PARTNER": visit.partner}
    ending = FAILED
    try:
        outcome = await scripts.run(settings, visit.site.root, b"", facts, settings.timeout)
        ending = FAILED if outcome.problem else SUCCEEDED
    finally:
        with suppress(FileNotFoundError):  # the script has removed it
            folder.rename(folder.with_suffix(ending))
    visit.lines.extend(outcome.output.splitlines())
    if outcome.problem:
        visit.fail(outcome.problem)
    for run in await asyncio.to_thread(_ended, home, settings):
        await _empty(run, visit)


def _ended(home: Path, settings: ScriptPoll) -> list[Path]:
    """This run's folder, and any that a crash or an outage has left."""
    overdue = time.time_ns() - settings.timeout.total_seconds() * 1e9
    return [run for run in sorted(home.glob("[0-9]*.*")) if run.suffix != RUNNING or int(run.stem) < overdue]


async def _empty(run: Path, visit: Visit) -> None:
    for file in await asyncio.to_thread(_files_in, run):
        with visit.one_item(str(file)), Payload(visit.limit) as payload:
            await asyncio.to_thread(_copy, file, payload)
            name = os.fsencode(file.name).decode(errors="backslashreplace")
            if payload.size and run.suffix == SUCCEEDED:
                await visit.emit("script", payload, name)
            elif payload.size:
                reason = f"the script of the poll {visit.name} did not succeed, so this file may not be whole"
                record = await visit.gateway.quarantine(
                    "script", visit.partner, payload.sha256, payload, reason, {"filename": name}
                )
                visit.lines.append(f"{name}: it may not be whole, and is quarantined as {record}")
            await asyncio.to_thread(file.unlink)
    if not await asyncio.to_thread(_files_in, run):
        await asyncio.to_thread(shutil.rmtree, run)


def _files_in(run: Path) -> list[Path]:
    return sorted(path for path in run.rglob("*") if path.is_file())


def _copy(file: Path, payload: Payload) -> None:
    with file.open("rb") as stream:
        shutil.copyfileobj(stream, payload)
