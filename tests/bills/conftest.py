import pytest

from tests.bills.billing import Office


@pytest.fixture
def office(unattended):
    return Office(unattended)
