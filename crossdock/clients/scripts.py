"""A program of the site's own, run with no shell and for a limited time."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from crossdock.clients import CallError
from crossdock.config.scripts import Program

# The rest of our environment holds every partner's secrets.
INHERITED = ("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "TMPDIR")
KEPT_OUTPUT_BYTES = 32_000
# A value shorter than this is no secret, and hiding it would garble the output.
SHORTEST_SECRET = 4
# Its input ends only when we do.
WARDEN = 'read group && { read end; kill -s KILL -- "-$group"; }'


class ScriptResult(NamedTuple):
    problem: str | None
    cut_short: bool  # it was killed, and so has not said how far it got
    output: str


async def run(
    program: Program, folder: Path, stdin: bytes, facts: Mapping[str, str], within: timedelta
) -> ScriptResult:
    """Raises only if it could not be started. Whatever it leaves running in its process group is killed."""
    secrets = {name: secret.reveal() for name, secret in program.env.items()}
    environment = {name: os.environ[name] for name in INHERITED if name in os.environ} | secrets | dict(facts)
    name = program.command[0]
    # Files, not pipes: a child that outlives the script would hold a pipe open.
    with TemporaryFile() as given, TemporaryFile() as output:
        try:
            await asyncio.to_thread(given.write, stdin)
            given.seek(0)
            async with _warden() as warden:
                process = await asyncio.create_subprocess_exec(
                    *program.command,
                    stdin=given,
                    stdout=output,
                    stderr=output,
                    cwd=folder,
                    env=environment,
                    start_new_session=True,
                )
                warden.write(f"{process.pid}\n".encode())
                status = await _wait(process, within)
        except (OSError, ValueError) as error:
            raise CallError(f"{name} cannot be started: {getattr(error, 'strerror', error)}") from None
        text = _tail(output, list(secrets.values()))
    if status is None:
        return ScriptResult(f"{name} was stopped at its time limit of {within.total_seconds():g} s", True, text)
    if status < 0:
        return ScriptResult(f"{name} was killed by signal {-status}", True, text)
    last_words = "".join(f": {line[:300]}" for line in text.strip().splitlines()[-1:])
    return ScriptResult(f"{name} ended with status {status}{last_words}" if status else None, False, text)


@asynccontextmanager
async def _warden() -> AsyncIterator[asyncio.StreamWriter]:
    """A process that is told the number of a process group, and kills that group if we are killed."""
    warden = await asyncio.create_subprocess_exec(
        "/bin/sh", "-c", WARDEN, stdin=asyncio.subprocess.PIPE, env={}, start_new_session=True
    )
    assert warden.stdin
    try:
        yield warden.stdin
    finally:
        with suppress(ProcessLookupError):
            warden.kill()
        await warden.wait()
        warden.stdin.close()


async def _wait(process: asyncio.subprocess.Process, within: timedelta) -> int | None:
    try:
        return await asyncio.wait_for(process.wait(), within.total_seconds())
    except TimeoutError:
        return None
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.wait()


def _tail(output: IO[bytes], secrets: list[str]) -> str:
    # Twice what is kept is read, so that a secret which straddles the cut is still found.
    output.seek(max(0, output.seek(0, os.SEEK_END) - 2 * KEPT_OUTPUT_BYTES))
    text = output.read().decode(errors="replace").replace("\0", "")
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, "*" * len(secret))
    return text[-KEPT_OUTPUT_BYTES:]
