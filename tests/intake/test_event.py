"""The message that starts a delivery's workflow."""

import pytest

from crossdock.intake.event import IntakeEvent
from crossdock.simulation.documents import freight_invoice, interchange
from tests.harness import partner


@pytest.mark.parametrize(("settings", "scac"), [({"scac": "up"}, "UP"), ({}, None)])
async def test_it_names_the_carrier_and_refers_to_bytes_that_are_stored(unattended, settings, scac):
    data = interchange([freight_invoice("INV-1")])
    unattended.reconfigure(partners={"abcd": partner(**settings)})
    await unattended.deliver(data)
    [delivery] = await unattended.deliveries()

    event = IntakeEvent.of(delivery, await unattended.site.config())

    assert (event.partner, event.scac, event.dedup_key, event.size) == ("abcd", scac, delivery.key, len(data))
    assert unattended.site.raw.read(event.sha256) == data
