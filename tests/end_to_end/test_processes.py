"""The commands as processes: started, stopped, killed, and left without Temporal."""

import asyncio
import json
import signal
import socket
import sys
from contextlib import asynccontextmanager

from aiohttp import ClientError, ClientSession

from crossdock.config.loading import load_config
from crossdock.simulation.audit import audit_system
from crossdock.simulation.carrier import WebhookCarrier
from crossdock.simulation.documents import freight_invoice, interchange
from tests.command import crossdock
from tests.harness import SECRET, base_config, eventually, json_lines, write_config
from workers.temporal_server import temporal_server


@asynccontextmanager
async def process(role, root, http=None):
    with (root / f"{role}.log").open("ab") as log:
        started = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "console", role, "--site", root, stderr=log
        )

    async def answers():
        assert started.returncode is None, (root / f"{role}.log").read_text()
        try:
            async with http.get(f"http://{load_config(root).listen.http}/healthz") as response:
                return response.ok
        except ClientError:
            return False

    try:
        if http:
            await eventually(answers)
        yield started
    finally:
        if started.returncode is None:
            started.terminate()
            await started.wait()


def is_open(address):
    with socket.socket() as probe:
        return probe.connect_ex(tuple(address)) == 0


def carrier_for(root, http):
    return WebhookCarrier(http, f"http://{load_config(root).listen.http}/webhooks/abcd", SECRET)


def test_the_demo_checks_its_own_outcomes(tmp_path):
    done = crossdock("demo", "--exit", cwd=tmp_path, cold=True)

    assert done.returncode == 0, done.stderr
    assert b"Every outcome is as it should be" in done.stdout


async def test_while_temporal_is_down_the_sender_hears_503_and_its_retry_succeeds_later(tmp_path):
    data = interchange([freight_invoice("INV-1")])
    async with audit_system() as audit, ClientSession() as http:
        write_config(tmp_path, base_config(audit.url))
        config, carrier = load_config(tmp_path), carrier_for(tmp_path, http)
        async with process("edge", tmp_path, http):
            assert (await carrier.post("never-up", b"")).status == 503
            async with temporal_server(config, tmp_path / "data"):
                assert (await http.get(f"http://{config.listen.http}/readyz")).status == 200
            assert (await http.get(f"http://{config.listen.http}/readyz")).status == 503
            assert (await carrier.post("event", data)).status == 503

            async with temporal_server(config, tmp_path / "data"), process("worker", tmp_path):

                async def taken():
                    return (await carrier.post("event", data)).status == 202

                await eventually(taken)
                await eventually(audit.documents)
        assert len(audit.calls) == 1
    assert b"Traceback" not in (tmp_path / "edge.log").read_bytes()


async def test_what_was_receipted_survives_kill_9_and_up_leaves_nothing_behind(tmp_path):
    numbers = [f"INV-{number}" for number in range(30)]
    async with audit_system() as audit, ClientSession() as http:
        write_config(tmp_path, base_config(audit.url))
        listen, carrier = load_config(tmp_path).listen, carrier_for(tmp_path, http)
        async with process("up", tmp_path, http) as up:
            assert (await http.get(f"http://{listen.temporal_ui}/")).ok
            replies = await asyncio.gather(
                *(carrier.post(name, interchange([freight_invoice(name)])) for name in numbers)
            )
            up.kill()
            await up.wait()
        assert {reply.status for reply in replies} == {202}
        await eventually(lambda: not is_open(listen.temporal))

        async with process("up", tmp_path, http) as up:
            await eventually(lambda: {document["number"] for document in audit.documents()} == set(numbers), 120)
            second = await asyncio.to_thread(crossdock, "up", "--site", tmp_path)
            up.send_signal(signal.SIGINT)
            assert await up.wait() == 0

    assert (second.returncode, b"is this site up already?" in second.stderr) == (1, True)
    assert not any(map(is_open, (listen.temporal, listen.temporal_ui, listen.http)))
    assert len({call.headers["Idempotency-Key"] for call in audit.calls}) == len(numbers)
    answers = json_lines(crossdock("outbound", "--json", "--site", tmp_path))
    assert [answer["interchange_control"] for answer in answers] == list(range(1, len(numbers) + 1))
    lines = [json.loads(line) for line in (tmp_path / "up.log").read_text().splitlines() if '"received"' in line]
    assert {"delivery", "partner", "workflow_id"} <= lines[0].keys()


async def test_the_console_ends_cleanly_on_sigterm_while_a_browser_holds_a_connection(tmp_path):
    write_config(tmp_path, base_config())
    address = load_config(tmp_path).listen.console
    async with ClientSession() as http, process("console", tmp_path) as console:
        await eventually(lambda: b"console up" in (tmp_path / "console.log").read_bytes())
        assert "Sign in" in await (await http.get(f"http://{address}/sign-in")).text()

        console.terminate()

        assert await asyncio.wait_for(console.wait(), 30) == 0
    assert (is_open(address), b"Traceback" in (tmp_path / "console.log").read_bytes()) == (False, False)
