from datetime import timedelta

import pytest

from crossdock.records import sends
from crossdock.records.schema import now
from crossdock.records.stalls import stalled_drivers
from crossdock.runtime import workflow_ids

pytestmark = pytest.mark.both_stores


@pytest.mark.parametrize("refused", [True, False])
async def test_a_late_receipt_that_has_stalled_is_found_by_its_subject(unattended, refused):
    delivery = None if refused else await unattended.admit(b"ISA")
    subject, records = delivery or "q1", unattended.site.records
    driver = workflow_ids.send_workflow(subject, "mdn0")
    send_request = {
        "id": f"{subject}-mdn0",
        "delivery": delivery,
        "driver": driver,
        "purpose": "receipt",
        "endpoint": "abcd",
    }
    await records.write(sends.add, [(sends.Send(**send_request, content_type="", path="", allowed_attempts=1), b"")])

    assert (await records.read(stalled_drivers, now(), subject))[driver] == subject
    assert await records.read(stalled_drivers, now(), "another") == {}
    assert await records.read(stalled_drivers, now() - timedelta(minutes=1), subject) == {}
