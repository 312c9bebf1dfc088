import os
import sys
from contextlib import AsyncExitStack
from pathlib import Path
from secrets import token_hex

import pytest
from google.protobuf.duration_pb2 import Duration
from hypothesis import HealthCheck, settings
from temporalio.api.workflowservice.v1 import RegisterNamespaceRequest
from temporalio.client import Client
from temporalio.testing import WorkflowEnvironment

from crossdock.config.site import Config
from drill.servers import Minio, Postgres, serving
from tests.harness import Unattended, base_config, running
from workers.client import CONVERTER, connect
from workers.temporal_server import temporal_server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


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
async def cluster():
    async with serving(Postgres) as postgres, serving(Minio) as minio:
        yield postgres, minio


@pytest.fixture(params=["embedded", "clustered"])
def new_stores(request):
    """Gives a site's `stores` section. Every test that has a site runs on both kinds; `-k embedded` is quicker."""
    if request.param == "embedded":
        return dict
    postgres, minio = request.getfixturevalue("cluster")
    return lambda: {"records": postgres.new_database(), "raw": minio.new_bucket()}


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
            running(tmp_path / "site", temporal, **{"stores": new_stores()} | sections)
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
    site = Unattended(tmp_path / "site", stores=new_stores())
    yield site
    site.site.close()
