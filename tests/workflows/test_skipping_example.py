"""The example of docs/contributing.md, run."""

from datetime import timedelta
from pathlib import Path

from crossdock.simulation.documents import freight_invoice, interchange
from tests.end_to_end.test_dispatch import timer_is_set
from tests.harness import eventually
from tests.manual import blocks


async def test_a_second_attempt_follows_in_five_minutes(start_skipping_site, skipping):
    site = await start_skipping_site()
    site.audit.statuses["/"] = 500
    delivery = await site.post(interchange([freight_invoice("INV-1")]))
    await timer_is_set(site, delivery)
    assert len(site.audit.calls) == 1

    await skipping.sleep(timedelta(minutes=5))

    await eventually(lambda: len(site.audit.calls) == 2)


def test_the_page_shows_that_test():
    [example] = blocks("docs/contributing.md", "python")

    assert example in Path(__file__).read_text()
