"""docker-compose.yml as Compose reads it, and its commands and settings run as plain processes on loopback."""

import asyncio
import json
import os
import re
import subprocess
import sys
import tomllib
from contextlib import AsyncExitStack

import pytest
from aiohttp import ClientSession

from crossdock.files.site_folder import RAW, RECORDS
from crossdock.simulation.carrier import WebhookCarrier
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.simulation.ports import free_listen
from crossdock.simulation.sftp_carrier import SftpCarrier
from drill.deployment import SOURCE
from drill.servers import Postgres, Server, serving
from tests.command import crossdock
from tests.harness import SECRET, eventually
from workers.programs import TEMPORAL, find_or_install

CHOSEN = {
    "CROSSDOCK_USER": "1000:1000",
    "POSTGRES_PASSWORD": "one-of-our-own",
    "S3_SECRET": "5e" * 32,
    "GARAGE_RPC_SECRET": "ab" * 32,
}


async def read_compose(variables):
    program = await find_or_install("docker-compose", "docker-compose")
    command = [program, "--env-file", os.devnull, "config", "--format", "json"]
    done = await asyncio.to_thread(subprocess.run, command, cwd=SOURCE, env=variables, capture_output=True)
    return json.loads(done.stdout) if done.returncode == 0 else done.stderr.decode()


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
        return not self.probe or (has_started and await (await self.run(*self.probe, env=self.environment)).wait() == 0)


@pytest.mark.parametrize("missing", CHOSEN)
async def test_nothing_starts_on_a_default_password(missing):
    assert f"required variable {missing}" in await read_compose(CHOSEN | {missing: ""})


async def test_images_are_pinned_and_only_the_partner_ports_are_public():
    services = (await read_compose(CHOSEN))["services"].values()

    ports = [port for service in services for port in service.get("ports", [])]
    assert {port["target"] for port in ports if port.get("host_ip") != "127.0.0.1"} == {4080, 4022}
    assert all(re.search(r":.*\d+[.-]\d+", service["image"]) for service in services if "build" not in service)


async def test_garage_starts_on_a_folder_whose_writes_are_synchronous(tmp_path):
    def run(*command):
        return subprocess.run(command, capture_output=True, text=True)

    compose = await read_compose(CHOSEN)
    garage, first = compose["services"]["garage"], compose["services"]["garage-sync"]
    assert ([*garage["depends_on"]], garage["volumes"]) == (["garage-sync"], first["volumes"])
    done = run(*(part.replace("/var/lib/garage", str(tmp_path)) for part in first["command"]))
    if re.search("not supported|Inappropriate ioctl|not found", done.stderr):
        pytest.skip("this machine cannot set the attribute")

    folder = tomllib.loads(compose["configs"]["garage"]["content"])["metadata_dir"]
    (database := tmp_path / folder.removeprefix("/var/lib/garage/") / "db.lmdb").mkdir()
    (database / "data.mdb").touch()
    assert "S" in run("lsattr", database / "data.mdb").stdout.split()[0]


async def set_up_garage(server, program, settings, health_check):
    """What `--single-node --default-bucket` do. The Garage that conda-forge has is older than those flags."""

    async def garage(*arguments):
        done = await asyncio.to_thread(
            subprocess.run, [program, *arguments], env=server.environment, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    key, secret, bucket = (settings[f"GARAGE_DEFAULT_{name}"] for name in ("ACCESS_KEY", "SECRET_KEY", "BUCKET"))
    node = (await garage("node", "id", "--quiet")).partition("@")[0]
    await garage("layout", "assign", "--zone=one", "--capacity=1G", node)
    await garage("layout", "apply", "--version=1")
    await garage("key", "import", "--yes", key, secret)
    await garage("bucket", "create", bucket)
    await garage("bucket", "allow", "--read", "--write", "--owner", "--key", key, bucket)
    await garage(*health_check)


async def test_its_commands_and_the_example_site_answer_an_invoice(tmp_path):
    ports = dict(zip(("4080", "4022", "4081", "7233", "3900"), free_listen().values(), strict=True))
    ports["3901"] = free_listen()["http"]

    def on_loopback(text):
        text = re.sub(r"0\.0\.0\.0|\b(postgres|garage|temporal)(?=:\d)", "127.0.0.1", text)
        text = re.sub(rf"\b({'|'.join(ports)})\b", lambda port: ports[port[0]].partition(":")[2], text)
        return text.replace("/var/lib/garage", str(tmp_path / "garage"))

    async with AsyncExitStack() as stack:
        postgres, http = await stack.enter_async_context(serving(Postgres)), ClientSession()
        stack.push_async_callback(http.close)
        postgres.sql("CREATE DATABASE crossdock")  # as its image does for POSTGRES_USER
        ports["5432"] = postgres.address
        compose = await read_compose(CHOSEN | {"POSTGRES_PASSWORD": postgres.password})
        services, site = compose["services"], tmp_path / "site"
        (site / "keys").mkdir(parents=True)
        (site / "crossdock.yaml").write_text(on_loopback((SOURCE / "examples/cluster/crossdock.yaml").read_text()))
        (site / "keys/abcd-webhook.secret").write_text(SECRET)
        (site / "keys/abcd-sftp.secret").write_text("sesame")

        async def start(folder, command, environment, probe):
            server = Service(folder, command, environment, probe)
            stack.push_async_callback(server.stop)
            await server.start()
            return server

        async def start_garage():
            program, settings = await find_or_install("garage", "garage"), services["garage"]["environment"]
            (file := tmp_path / "garage.toml").write_text(on_loopback(compose["configs"]["garage"]["content"]))
            make_synchronous = map(on_loopback, services["garage-sync"]["command"])
            await asyncio.to_thread(subprocess.run, [*make_synchronous])  # some file systems cannot
            environment = settings | {"GARAGE_CONFIG_FILE": str(file)}
            server = await start(tmp_path / "garage", [program, "server"], environment, [program, "status"])
            await set_up_garage(server, program, settings, services["garage"]["healthcheck"]["test"][2:])

        async def start_temporal():
            """No package has Temporal's real server, so the development server stands in for it."""
            program, service = await find_or_install(*TEMPORAL), services["temporal-namespace"]
            command = [program, "server", "start-dev", "--headless", "--ip=127.0.0.1", on_loopback("--port=7233")]
            environment = {name: on_loopback(value) for name, value in service["environment"].items()}
            environment["PATH"] = f"{program.parent}{os.pathsep}{os.environ['PATH']}"
            make_namespace = [part.replace("$$", "$") for part in service["command"]]
            await start(tmp_path / "temporal", command, environment, make_namespace)

        async def start_ours(name):
            service = services[name]
            _, *check = service.get("healthcheck", {}).get("test", ["CMD"])
            probe = check and [sys.executable, *map(on_loopback, check[1:])]
            command = [sys.executable, "-m", "console", *service["command"]]
            await start(site, command, service["environment"] | {"PYTHONPATH": str(SOURCE)}, probe)

        await asyncio.gather(start_garage(), start_temporal())
        await asyncio.gather(*map(start_ours, ("edge", "worker", "console")))
        carrier = WebhookCarrier(http, f"http://{ports['4080']}/webhooks/abcd", SECRET)

        assert (await carrier.post("event", interchange([freight_invoice("INV-1")]))).status == 202
        [answer] = (await eventually(SftpCarrier(ports["4022"], "abcd", "sesame", site).collect)).values()
        assert b"AK9*A*1*1*1" in answer
        done = await asyncio.to_thread(crossdock, "doctor", "--site", site, env=services["worker"]["environment"])
        assert done.returncode == 0, done.stdout
        assert not {RECORDS, RAW} & {path.name for path in site.glob("data/*")}
