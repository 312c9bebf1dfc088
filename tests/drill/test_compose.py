"""docker-compose.yml as Compose reads it, and its commands and settings run as plain processes on loopback."""

import asyncio
import json
import os
import re
import subprocess
import sys
from contextlib import AsyncExitStack

import pytest
from aiohttp import ClientSession

from crossdock.simulation.carrier import WebhookCarrier
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.simulation.ports import free_listen
from crossdock.simulation.sftp_carrier import SftpCarrier
from drill.deployment import SOURCE
from drill.servers import Postgres, Server, serving
from tests.command import crossdock
from tests.harness import SECRET, eventually
from workers.programs import TEMPORAL, find_or_install

CHOSEN = {"CROSSDOCK_USER": "1000:1000", "POSTGRES_PASSWORD": "one-of-our-own", "MINIO_PASSWORD": "another-of-ours"}


async def read_compose(variables):
    program = await find_or_install("docker-compose", "docker-compose")
    command = [program, "--env-file", os.devnull, "config", "--format", "json"]
    done = await asyncio.to_thread(subprocess.run, command, cwd=SOURCE, env=variables, capture_output=True)
    return json.loads(done.stdout)["services"] if done.returncode == 0 else done.stderr.decode()


class Service(Server):
    def __init__(self, folder, command, environment, probe):
        super().__init__(folder)
        self.command, self.environment, self.probe = command, os.environ | environment, probe

    async def launch(self):
        assert not self.process, self.log.read_text()
        return await self.run(*self.command, env=self.environment)

    async def answers(self):
        # A probe is a process. Run again and again, it would take the cores from what it waits for.
        has_started = self.folder.name != "site" or f'"{self.command[-1]} up"' in self.log.read_text()
        return not self.probe or (has_started and await (await self.run(*self.probe)).wait() == 0)


@pytest.mark.parametrize("missing", CHOSEN)
async def test_nothing_starts_on_a_default_password(missing):
    assert f"required variable {missing}" in await read_compose(CHOSEN | {missing: ""})


async def test_images_are_pinned_and_only_the_partner_ports_are_public():
    services = (await read_compose(CHOSEN)).values()

    ports = [port for service in services for port in service.get("ports", [])]
    assert {port["target"] for port in ports if port.get("host_ip") != "127.0.0.1"} == {4080, 4022}
    assert all(re.search(r":.*\d+[.-]\d+", service["image"]) for service in services if "build" not in service)


async def test_its_commands_and_the_example_site_answer_an_invoice(tmp_path):
    ports = dict(zip(("4080", "4022", "4081", "7233", "8233"), free_listen().values(), strict=True))
    ports["9000"] = free_listen()["http"]

    def on_loopback(text):
        text = re.sub(r"0\.0\.0\.0|\b(postgres|minio|temporal)(?=:\d)", "127.0.0.1", text)
        text = re.sub(rf"\b({'|'.join(ports)})\b", lambda port: ports[port[0]].partition(":")[2], text)
        return re.sub(r"^/data$|/home/temporal", lambda path: str(tmp_path / path[0].rpartition("/")[2]), text)

    async with AsyncExitStack() as stack:
        postgres, http = await stack.enter_async_context(serving(Postgres)), ClientSession()
        stack.push_async_callback(http.close)
        postgres.sql("CREATE DATABASE crossdock")  # as its image does for POSTGRES_USER
        ports["5432"] = postgres.address
        services = await read_compose(CHOSEN | {"POSTGRES_PASSWORD": postgres.password})
        site = tmp_path / "site"
        (site / "keys").mkdir(parents=True)
        (site / "crossdock.yaml").write_text(on_loopback((SOURCE / "examples/cluster/crossdock.yaml").read_text()))
        (site / "keys/abcd-webhook.secret").write_text(SECRET)
        (site / "keys/abcd-sftp.secret").write_text("sesame")
        programs = {"temporal": await find_or_install(*TEMPORAL), "python": sys.executable}
        programs["minio"] = await find_or_install("minio", "minio-server")

        async def start(name):
            service = services[name]
            program = [programs[name]] if name in programs else [sys.executable, "-m", "console"]
            _, checker, *check = service.get("healthcheck", {}).get("test", ["CMD", None])
            probe = checker in programs and [programs[checker], *map(on_loopback, check)]
            command = [*program, *map(on_loopback, service["command"])]
            environment = service.get("environment", {}) | {"PYTHONPATH": str(SOURCE)}
            server = Service(tmp_path / name if name in programs else site, command, environment, probe)
            stack.push_async_callback(server.stop)
            await server.start()

        await asyncio.gather(start("minio"), start("temporal"))
        await asyncio.gather(start("edge"), start("worker"), start("console"))
        carrier = WebhookCarrier(http, f"http://{ports['4080']}/webhooks/abcd", SECRET)

        assert (await carrier.post("event", interchange([freight_invoice("INV-1")]))).status == 202
        [answer] = (await eventually(SftpCarrier(ports["4022"], "abcd", "sesame", site).collect)).values()
        assert b"AK9*A*1*1*1" in answer
        done = await asyncio.to_thread(crossdock, "doctor", "--site", site, env=services["worker"]["environment"])
        assert done.returncode == 0, done.stdout
        assert not (site / "data").exists()
