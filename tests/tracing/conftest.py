import pytest

from tests.tracing.traffic import Traffic


@pytest.fixture
def traffic(unattended):
    return Traffic(unattended)
