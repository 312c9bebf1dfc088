"""TLS to a real PostgreSQL, and to a real Temporal behind a proxy that ends TLS and demands a certificate."""

import asyncio
import shutil
from contextlib import closing

import pytest
from sqlalchemy import text

from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.site import Site
from drill.servers import AS_ROOT, Postgres, serving
from tests.harness import base_config, eventually, write_config
from tests.tls import behind_mutual_tls, issue
from workers.client import connect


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
    async def count(**tls):
        changed = settings | {"api_key": "a-key", "tls": settings["tls"] | tls}
        client = await connect(Config.model_validate(base_config() | {"temporal": changed}))
        return (await client.count_workflows()).count

    async with behind_mutual_tls(temporal, tmp_path) as settings:
        assert await count() == 0
        for wrong in ({"ca": settings["tls"]["certificate"]}, {"server_name": "other.test"}):
            with pytest.raises(CrossdockError, match="InvalidCertificate"):
                await count(**wrong)
        with pytest.raises(CrossdockError, match=r"cannot read .*missing"):
            await count(ca=tmp_path / "missing")


async def test_temporals_key_is_read_again_when_its_file_changes(tmp_path, monkeypatch):
    monkeypatch.setattr("workers.client.KEY_SECONDS", 0.05)
    (file := tmp_path / "key").write_text("old")
    client = await connect(Config.model_validate(base_config() | {"temporal": {"api_key": {"file": file}}}), lazy=True)

    file.write_text("")
    await asyncio.sleep(0.2)
    assert client.api_key == "old"
    file.write_text("new\n")

    await eventually(lambda: client.api_key == "new")
