import os
import sqlite3
from contextlib import closing

import pytest

from crossdock.config.site import Config
from tests.harness import base_config
from workers import programs
from workers.client import connect, require_namespace
from workers.programs import TEMPORAL, find_or_install
from workers.temporal_server import _damage, temporal_server


def filled(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE TABLE padding (text)")
        connection.executemany("INSERT INTO padding VALUES (?)", [("x" * 500,)] * 100)
    return path.read_bytes()


@pytest.mark.parametrize("content", [b"", b"no database" * 100], ids=["cut short at its first start", "overwritten"])
async def test_a_damaged_file_is_set_aside_and_temporal_starts(tmp_path, content):
    config = Config.model_validate(base_config())
    (tmp_path / "temporal.db").write_bytes(content)

    async with temporal_server(config, tmp_path):
        await require_namespace(await connect(config))

    assert (tmp_path / "temporal.db.damaged").exists()
    assert _damage(tmp_path / "temporal.db") is None


def test_damage_is_found_in_pages_that_a_start_would_not_read(tmp_path):
    whole = filled(file := tmp_path / "temporal.db")
    verdicts = []
    for content in (whole, whole[:-4096] + b"\xff" * 4096, whole[:10_000]):
        file.write_bytes(content)
        verdicts.append(bool(_damage(file)))

    assert (verdicts, _damage(tmp_path / "absent.db")) == ([False, True, True], None)


def pretending(path, version):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\necho 'temporal version {version}'\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(
    ("on_path", "cached", "used"),
    [
        ("1.7.0 (Server 1.31.0, UI 2.49.1)", "of another kind", "path"),
        ("0.13.2 (server 1.24.1) (ui 2.28.0)", "0.0.0-DEV (Server 1.31.0, UI 2.49.1)", "cache"),
        ("2.0.0 (Server 2.0.0, UI 3.0.0)", "1.1.0 (Server 1.25.0, UI 2.30.3)", "fetched"),
    ],
)
async def test_only_a_temporal_of_a_suitable_version_is_used(tmp_path, monkeypatch, on_path, cached, used):
    async def fetch(package, prefix, cache):
        found["fetched"] = pretending(prefix / "bin/temporal", "0.0.0-DEV (Server 1.32.0, UI 2.50.0)")

    found = {
        "path": pretending(tmp_path / "bin/temporal", on_path),
        "cache": pretending(tmp_path / "cache/temporal", cached),
    }
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(programs.platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(programs, "_fetch", fetch)

    assert await find_or_install(*TEMPORAL) == found[used]
