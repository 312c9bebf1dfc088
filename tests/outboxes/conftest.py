import pytest

from tests.outboxes.dropping import Box


@pytest.fixture
def box(unattended):
    """Its partner collects from a mailbox, so nothing needs Temporal."""
    return Box(unattended)
