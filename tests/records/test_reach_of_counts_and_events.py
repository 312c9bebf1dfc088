import pytest

from crossdock.records import accounts, deliveries, events, schema
from crossdock.records.events import Event
from crossdock.records.reach.rules import Reach
from tests.console.web.visiting import invoices
from tests.harness import partner


async def test_a_delivery_counts_only_the_documents_that_the_user_sees(unattended):
    unattended.reconfigure(partners={"abcd": partner(), "rival": partner("02/RIVAL")})
    ours, _ = await unattended.deliver(invoices("OURS") + invoices("THEIRS", sender="02/RIVAL", control=2))

    limited = unattended.site.records.within(Reach("bo", frozenset({"abcd"})))

    assert (await limited.read(deliveries.get, ours.delivery)).documents == 1


@pytest.mark.both_stores
async def test_a_name_that_is_also_a_shells_shows_nothing_of_what_was_done_there(unattended):
    records = unattended.site.records
    await records.write(accounts.add, "rival-clerk", "viewer", "hash", "root")
    await records.write(events.add, [Event(actor="root", action="pause", detail="rival is paused")])
    await records.write(accounts.note, "root", "root has a new password")

    limited = records.within(Reach("root", frozenset({"abcd"})))
    seen = await limited.read(
        lambda connection: connection.execute(schema.events.select().where(schema.events.c.actor == "root")).all()
    )

    assert [event.detail for event in seen] == ["root has a new password"]
