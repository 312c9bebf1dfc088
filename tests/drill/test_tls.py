"""TLS to a real PostgreSQL, and to a real Temporal behind a proxy that ends TLS and demands a certificate."""

import asyncio
import shutil
import ssl
import subprocess
from contextlib import closing, suppress

import pytest
from sqlalchemy import text

from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.site import Site
from drill.servers import AS_ROOT, Postgres, serving
from tests.harness import base_config, write_config
from workers.client import connect


def issue(folder, name, alternative):
    """A certificate that is its own authority. Gives its file and its key's."""
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    request = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}"
    extensions = f"-addext subjectAltName={alternative} -addext basicConstraints=CA:FALSE"
    subprocess.run([*f"{request} {extensions}".split(), "-out", certificate, "-keyout", key], check=True)
    return certificate, key


async def test_postgres_is_reached_over_verified_tls_or_not_at_all(tmp_path):
    def is_encrypted(**tls):
        write_config(tmp_path, base_config() | {"stores": {"records": records | tls}})
        with closing(Site(tmp_path)) as site:
            query = text("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")
            return site.records.read_now(lambda connection: connection.scalar(query))

    async with serving(Postgres) as postgres:
        records = {name: value for name, value in postgres.new_database().items() if name != "tls"}
        with pytest.raises(CrossdockError, match="refuses SSL"):
            is_encrypted()

        certificate, key = issue(postgres.folder / "data", "server", "IP:127.0.0.1")
        if AS_ROOT:
            shutil.chown(key, "nobody")
        postgres.sql("ALTER SYSTEM SET ssl = on")
        await postgres.stop()
        await postgres.start()

        assert is_encrypted(tls={"ca": certificate})
        with pytest.raises((CrossdockError, OSError), match="certificate verify failed"):
            is_encrypted()


async def test_temporal_is_reached_over_mutual_tls(tmp_path, temporal):
    theirs, ours = issue(tmp_path, "server", "DNS:temporal.test"), issue(tmp_path, "client", "DNS:crossdock.test")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=ours[0])
    context.verify_mode = ssl.CERT_REQUIRED
    context.load_cert_chain(*theirs)
    context.set_alpn_protocols(["h2"])

    async def pour(reader, writer):
        with suppress(OSError), closing(writer):
            while data := await reader.read(65536):
                writer.write(data)

    async def relay(reader, writer):
        back, onward = await asyncio.open_connection(*temporal.service_client.config.target_host.split(":"))
        await asyncio.gather(pour(reader, onward), pour(back, writer))

    async def count(**tls):
        settings = {"address": address, "namespace": temporal.namespace, "api_key": "a-key", "tls": tls}
        client = await connect(Config.model_validate(base_config() | {"temporal": settings}))
        return (await client.count_workflows()).count

    with closing(await asyncio.start_server(relay, "127.0.0.1", 0, ssl=context)) as proxy:
        address = "{}:{}".format(*proxy.sockets[0].getsockname())
        good = {"ca": theirs[0], "server_name": "temporal.test", "certificate": ours[0], "key": ours[1]}

        assert await count(**good) == 0
        for wrong in ({"ca": ours[0]}, {"server_name": "other.test"}):
            with pytest.raises(CrossdockError, match="InvalidCertificate"):
                await count(**good | wrong)
