import gc
import os
import shutil
import sqlite3
import sys
from contextlib import AsyncExitStack
from functools import cache
from pathlib import Path
from secrets import token_hex
from unittest.mock import patch

import pytest
from argon2 import PasswordHasher
from argon2.profiles import CHEAPEST
from cryptography.hazmat.primitives import serialization
from google.protobuf.duration_pb2 import Duration
from hypothesis import HealthCheck, settings
from sqlalchemy import create_engine
from temporalio.api.workflowservice.v1 import RegisterNamespaceRequest
from temporalio.client import Client
from temporalio.testing import WorkflowEnvironment

from activities import workspace
from console.workbench import spec_editing
from crossdock.config.cluster import Postgres as PostgresSettings
from crossdock.config.site import Config
from crossdock.credentials import passwords
from crossdock.files.site_folder import DATA, RECORDS
from crossdock.mapping.catalog import Catalog
from crossdock.records import engines
from crossdock.records.database import Database
from crossdock.runtime.processes import FEW_COLLECTIONS, process_pool
from crossdock.simulation import ports
from drill.servers import Minio, Postgres, serving
from tests.harness import Unattended, base_config, running
from workers.client import CONVERTER, connect
from workers.temporal_server import temporal_server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")
spec_editing.SECONDS = 120  # a save compiles every spec, which can pass the real limit while tests fill the machine


def pytest_configure(config):
    """Each process has ports of its own, since one that is found free is not listened on at once."""
    if worker := getattr(config, "workerinput", None):
        ports.PORTS = ports.PORTS[int(worker["workerid"].removeprefix("gw")) :: worker["workercount"]]


def pytest_addoption(parser):
    parser.addoption("--both-stores", action="store_true", help="run every test that has a site on PostgreSQL too")


@pytest.fixture(scope="session", autouse=True)
def _warm_process():
    """Each site has engines of its own, which would compile every statement anew: a third of a short test's time."""
    dialects, compiled = {}, {}

    def sharing(url, **options):
        engine = create_engine(url, execution_options={"compiled_cache": compiled}, **options)
        if engine.name == "sqlite":
            engine.dialect = dialects.setdefault(engine.name, engine.dialect)
            engine.dialect.default_schema_name = "main"  # the engine that it came from may never connect
            engine.dialect.server_version_info = sqlite3.sqlite_version_info
        return engine

    gc.freeze()
    gc.set_threshold(*FEW_COLLECTIONS)  # as the command does
    with patch.object(engines, "create_engine", sharing):
        yield


@pytest.fixture(scope="session", autouse=True)
def _slow_work_once():
    """What a real site does once, or slowly on purpose, and each test's site would do again."""
    of_site, built_in = Catalog.of_site, {}

    def sharing_built_in_specs(folder):
        catalog = of_site(folder)
        if not catalog.own:
            catalog._compiled = built_in
        return catalog

    with (
        patch.object(Catalog, "of_site", sharing_built_in_specs),
        patch.object(serialization, "load_pem_private_key", cache(serialization.load_pem_private_key)),
        patch.object(passwords, "_HASHER", PasswordHasher.from_parameters(CHEAPEST)),
        # tests/command.py has the product imported in that server.
        patch.object(workspace, "process_pool", lambda _: process_pool("forkserver")),
    ):
        yield


@pytest.fixture(scope="session")
def samples():
    """The folder of public sample files, which are not part of this project."""
    if not os.environ.get("CROSSDOCK_SAMPLES"):
        pytest.skip("CROSSDOCK_SAMPLES does not name a folder of public samples")
    return Path(os.environ["CROSSDOCK_SAMPLES"])


@pytest.fixture(scope="session")
async def shared_temporal(tmp_path_factory):
    config = Config.model_validate(base_config())
    async with temporal_server(config, tmp_path_factory.mktemp("temporal")):
        yield await connect(config)


@pytest.fixture
def new_temporal(shared_temporal):
    """`await new_temporal()` gives a client for a new namespace on the real development server."""

    async def make():
        name, retention = f"test-{token_hex(6)}", Duration(seconds=86400)
        request = RegisterNamespaceRequest(namespace=name, workflow_execution_retention_period=retention)
        await shared_temporal.workflow_service.register_namespace(request)
        return Client(**shared_temporal.config() | {"namespace": name})

    return make


@pytest.fixture
async def temporal(new_temporal):
    return await new_temporal()


@pytest.fixture(scope="session")
async def postgres():
    async with serving(Postgres) as server:
        yield server


@pytest.fixture(scope="session")
async def cluster(postgres):
    async with serving(Minio) as minio:
        yield postgres, minio


def pytest_generate_tests(metafunc):
    """A test that has a site runs on SQLite. One that is marked `both_stores`, or any with that option, on both."""
    if "store_kind" in metafunc.fixturenames:
        both = metafunc.definition.get_closest_marker("both_stores") or metafunc.config.getoption("both_stores")
        metafunc.parametrize("store_kind", ["embedded", "clustered"] if both else ["embedded"])


@pytest.fixture(scope="session")
def empty_records(tmp_path_factory):
    """A migrated SQLite file, since it is far quicker to copy one than to make one."""
    file = tmp_path_factory.mktemp("empty") / RECORDS
    Database(engines.sqlite(file)).close()
    return file


@pytest.fixture(scope="session")
def empty_database(postgres):
    settings = postgres.new_database()
    Database(engines.postgres(PostgresSettings.model_validate(settings | {"tls": None}))).close()
    return settings["database"]


@pytest.fixture
def new_stores(request, store_kind, empty_records):
    """`new_stores(root)` gives a site's `stores` section, with empty records."""

    def embedded(root=None):
        if root and not (root / DATA).exists():
            (root / DATA).mkdir(mode=0o700, parents=True)
            shutil.copy(empty_records, root / DATA)
        return {}

    if store_kind == "embedded":
        return embedded
    (postgres, minio), template = request.getfixturevalue("cluster"), request.getfixturevalue("empty_database")
    return lambda root=None: {"records": postgres.new_database(template), "raw": minio.new_bucket()}


@pytest.fixture
async def skipping():
    """The time-skipping server. `await skipping.sleep(...)` moves its clock on."""
    program = str(Path(sys.executable).with_name("temporal-test-server"))
    environment = await WorkflowEnvironment.start_time_skipping(
        test_server_existing_path=program, data_converter=CONVERTER
    )
    async with environment:
        yield environment


@pytest.fixture
async def start_site(tmp_path, temporal, new_stores):
    """`await start_site(partners=...)` runs a site on the real server until the test ends."""
    async with AsyncExitStack() as stack:
        yield lambda **sections: stack.enter_async_context(
            running(tmp_path / "site", temporal, **{"stores": new_stores(tmp_path / "site")} | sections)
        )


@pytest.fixture
async def start_skipping_site(tmp_path, skipping):
    """The same, on the time-skipping server."""
    async with AsyncExitStack() as stack:
        yield lambda **sections: stack.enter_async_context(running(tmp_path / "site", skipping.client, **sections))


@pytest.fixture
async def site(start_site):
    return await start_site()


@pytest.fixture
def unattended(tmp_path, new_stores):
    site = Unattended(tmp_path / "site", stores=new_stores(tmp_path / "site"))
    yield site
    site.site.close()
