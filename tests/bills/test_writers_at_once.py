"""On PostgreSQL, the files of two partners are recorded side by side."""

import asyncio
import time

import pytest

from crossdock.records import bill_keys
from tests.bills.billing import bill


@pytest.mark.both_stores
async def test_a_bill_and_its_factors_copy_cannot_both_miss_each_other(office, monkeypatch):
    def slowly(*arguments, look=bill_keys.candidates):
        found = look(*arguments)
        time.sleep(0.3)  # so that the other would look too, before either has written
        return found

    monkeypatch.setattr(bill_keys, "candidates", slowly)

    found = await asyncio.gather(office.receive(bill(BM="B55")), office.receive(bill("F1", "", BM="B55"), key="fctr"))

    assert sorted(document.status for document in found) == ["accepted", "review"]
