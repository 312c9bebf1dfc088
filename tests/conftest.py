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
async def temporal(shared_temporal):
    """A namespace of the test's own, on the real development server."""
    name = f"test-{token_hex(6)}"
    request = RegisterNamespaceRequest(namespace=name, workflow_execution_retention_period=Duration(seconds=86400))
    await shared_temporal.workflow_service.register_namespace(request)
    return Client(**shared_temporal.config() | {"namespace": name})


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
async def start_site(tmp_path, temporal):
    """`await start_site(partners=...)` runs a site on the real server until the test ends."""
    async with AsyncExitStack() as stack:
        yield lambda **sections: stack.enter_async_context(running(tmp_path / "site", temporal, **sections))


@pytest.fixture
async def start_skipping_site(tmp_path, skipping):
    """The same, on the time-skipping server."""
    async with AsyncExitStack() as stack:
        yield lambda **sections: stack.enter_async_context(running(tmp_path / "site", skipping.client, **sections))


@pytest.fixture
async def site(start_site):
    return await start_site()


@pytest.fixture
def unattended(tmp_path):
    site = Unattended(tmp_path / "site")
    yield site
    site.site.close()
