import asyncio
import sys
from pathlib import Path

import pytest

from crossdock.endpoints.transmission import FinalSendError, SendError
from tests.harness import eventually


def script(text, **settings):
    return {"type": "script", "command": ["sh", "-c", text], **settings}


def lines(sender, name):
    path = sender.site.root / name
    return path.read_text().splitlines() if path.exists() else []


def is_running(pid):
    """An orphan that nobody has reaped is still listed, as Z."""
    try:
        return ") Z" not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


async def test_a_script_gets_the_body_its_key_and_only_its_own_secrets(sender, monkeypatch):
    monkeypatch.setenv("A_PARTNERS_SECRET", "theirs")
    text = 'cat > body; echo "$CROSSDOCK_KEY $TOKEN ${A_PARTNERS_SECRET:-none}" > facts'

    await sender.send(script(text, env={"TOKEN": "ours"}), b"x" * 1_000_000)

    assert (lines(sender, "body"), lines(sender, "facts")) == (["x" * 1_000_000], ["send1 ours none"])


async def test_a_command_written_as_one_line_meets_no_shell(sender):
    await sender.send({"type": "script", "command": "touch 'a b' $HOME;c >d"})

    assert {"a b", "$HOME;c", ">d"} <= {path.name for path in sender.site.root.iterdir()}


async def test_a_script_that_fails_is_run_again_and_one_that_succeeded_is_not(sender):
    flaky = script('echo >> runs; [ -e ok ] || { echo "refused $TOKEN" >&2; exit 3; }', env={"TOKEN": "HUSH"})
    send = await sender.new()

    with pytest.raises(SendError, match=r"status 3: refused \*+$") as raised:
        await sender.attempt(flaky, send)
    assert raised.type is SendError
    (sender.site.root / "ok").touch()
    for _ in range(2):
        await sender.attempt(flaky, send)

    assert len(lines(sender, "runs")) == 2


async def test_a_script_that_cannot_start_may_be_tried_again(sender):
    send = await sender.new()
    for settings in ({"type": "script", "command": "./missing"}, script("true", env={"A": {"env": "NOT_SET"}})):
        with pytest.raises(SendError, match=r"cannot be started|NOT_SET") as raised:
            await sender.attempt(settings, send)
        assert raised.type is SendError


async def test_the_time_limit_kills_its_children_too_and_leaves_the_send_to_a_person(sender):
    slow, send = script("sleep 60 & echo $! >> children; wait", timeout="0.5s"), await sender.new()

    for reason in ("time limit of 0.5 s", "an earlier attempt"):
        with pytest.raises(FinalSendError, match=f"may have been delivered: .*{reason}"):
            await sender.attempt(slow, send)

    [child] = lines(sender, "children")
    await eventually(lambda: not is_running(child), 10)
    await sender.clear_intent(send)
    await sender.attempt(script("true"), send)


async def test_a_script_that_dies_by_a_signal_may_have_delivered(sender):
    with pytest.raises(FinalSendError, match="may have been delivered: sh was killed by signal 9"):
        await sender.send(script("kill -9 $$"))


async def test_an_attempt_that_overlaps_or_follows_a_lost_one_does_not_run_the_script(sender):
    slow, send = script("echo $$ >> runs; sleep 60"), await sender.new()
    attempts = [asyncio.create_task(sender.attempt(slow, send)) for _ in range(2)]
    [refused], [running] = await asyncio.wait(attempts, return_when=asyncio.FIRST_COMPLETED)
    [pid] = await eventually(lambda: lines(sender, "runs"))

    running.cancel()
    await asyncio.wait([running])

    assert isinstance(refused.exception(), FinalSendError)
    assert not is_running(pid)
    with pytest.raises(FinalSendError, match="may have been delivered"):
        await sender.attempt(slow, send)
    assert lines(sender, "runs") == [pid]


async def test_a_script_and_its_children_end_with_a_worker_that_is_killed(tmp_path):
    worker = f"""
import datetime, uvloop
from crossdock.clients import scripts
program = scripts.Program(command=["sh", "-c", "sleep 60 & sleep 0.5; echo $$ $! > pids; wait"])
uvloop.run(scripts.run(program, {str(tmp_path)!r}, b"", {{}}, datetime.timedelta(minutes=1)))
"""
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", worker)
    pids = await eventually(lambda: (tmp_path / "pids").exists() and (tmp_path / "pids").read_text().split())
    assert list(map(is_running, pids)) == [True, True]

    process.kill()
    await process.wait()

    await eventually(lambda: not any(map(is_running, pids)), 10)
