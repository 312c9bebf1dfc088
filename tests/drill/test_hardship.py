"""Real processes on a full disk, and told to stop while they work. The drill's checker judges both."""

import asyncio
import resource
import signal
import subprocess
from contextlib import contextmanager, suppress
from dataclasses import replace

import pytest

from drill.carriers import PASSING
from drill.checker import check
from drill.evidence import Bill
from drill.stage import staged
from drill.traffic import CARRIERS, file_of, plan
from tests.harness import eventually


def one_each(control, bills):
    numbered = {carrier: [Bill(f"{carrier}-{control}-{n}", 1000) for n in range(bills)] for carrier in CARRIERS}
    return [file_of(carrier, control, *theirs) for carrier, theirs in numbered.items()]


@pytest.fixture
def small_disk(tmp_path, monkeypatch):
    """For the site's data and temporary files. None where this user may not mount one."""
    data = tmp_path / "up" / "data"
    data.mkdir(parents=True)
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", data], capture_output=True).returncode:
        yield None
        return
    monkeypatch.setenv("TMPDIR", str(data))
    yield data
    subprocess.run(["umount", "--lazy", data], check=True)


@contextmanager
def no_room(disk, pid):
    if disk:
        with suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(4096))
        yield
        (disk / "filler").unlink()
    else:
        before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (100_000, before[1]))  # the log is smaller, and the records larger
        yield
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)


async def test_a_full_disk_gives_senders_a_temporary_refusal_and_loses_nothing(tmp_path, small_disk):
    small, spooled = one_each(2, 1), one_each(3, 2)
    spooled = [replace(file, data=file.data + b"\n" * 1_500_000) for file in spooled]
    async with staged(tmp_path) as stage:
        await asyncio.gather(*map(stage.carriers.send, one_each(1, 20)))
        with no_room(small_disk, stage.roles["up"].process.pid):
            for file in small + spooled:
                with pytest.raises(PASSING, match=r"HTTP 503|try again|onnection"):
                    await stage.carriers.attempt(file)
        await asyncio.wait_for(asyncio.gather(*map(stage.carriers.send, small + spooled)), 120)

        await eventually(lambda: not check(stage.evidence), 120)
        assert len(stage.evidence.receipted) == 9


@pytest.mark.parametrize("clustered", [False, True], ids=["embedded", "clustered"])
async def test_each_role_ends_cleanly_on_sigterm_under_load(tmp_path, clustered):
    async with staged(tmp_path, clustered=clustered) as stage:
        sending = asyncio.gather(*map(stage.carriers.send, plan(1, 80)))
        await eventually(lambda: stage.evidence.calls)
        assert not sending.done() or check(stage.evidence)

        statuses = await asyncio.gather(*(role.stop(signal.SIGTERM) for role in stage.roles.values()))
        logs = "".join(role.log.read_text() for role in stage.roles.values())
        await asyncio.gather(*(role.start() for role in stage.roles.values()))
        await asyncio.wait_for(sending, 120)

        await eventually(lambda: not check(stage.evidence), 120)
        assert set(statuses) == {0}
        assert "Traceback" not in logs
