"""Bills that have been paid though their records are not clean: held history, and what our 997 rejected."""

import pytest
from sqlalchemy import update

from console.views import dossiers
from crossdock.records import documents
from crossdock.records.deliveries import HISTORY, Job
from crossdock.records.documents import Filter
from crossdock.records.schema import deliveries
from crossdock.simulation.documents import interchange
from tests.bills.billing import Office, bill

MISCOUNTED = interchange([bill()]).replace(b"GE*1*", b"GE*2*")


@pytest.fixture
def office(unattended):
    return Office(unattended)


async def load_history(site, data):
    name = await site.admit(data)
    as_history = update(deliveries).where(deliveries.c.id == name).values(transport=HISTORY)
    await site.site.records.write(lambda connection: connection.execute(as_history).close())
    await site.read_again(Job(name, name))
    [loaded] = await site.documents(delivery=name)
    return loaded


@pytest.mark.both_stores
@pytest.mark.parametrize(
    ("old", "cause", "again"),
    [
        (MISCOUNTED, "bad_envelope", bill(LHS=1100)),
        (interchange([bill()], receiver="ZZ/FORMER"), "wrong_receiver", bill()),
    ],
    ids=["re-bill", "copy"],
)
async def test_history_that_is_held_still_stops_its_repeat(office, old, cause, again):
    paid = await load_history(office.site, old)

    repeat, other = await office.receive(again, bill("2", "L2"), control=9)
    line, repeat = await office.act("approve", repeat)

    assert (repeat.cause, repeat.related_to, (await office.now(paid)).cause) == ("suspected_duplicate", paid.id, cause)
    assert (line.done, await office.site.released()) == (False, [other.id])


async def test_a_repeat_of_held_history_is_shown_beside_it_and_is_paid_once_that_is_rejected(office):
    paid, site = await load_history(office.site, MISCOUNTED), office.site.site
    repeat = await office.receive(bill(), control=9)
    [row] = await site.records.read(documents.by_ids, [repeat.id])
    shown = await site.records.read(dossiers.of_document, row, await site.settings())
    assert [(choice.act, choice.force) for choice in shown.choices] == [("approve", True)]
    assert [side.id for side in shown.beside] == [paid.id, repeat.id]

    await office.act("reject", paid)

    assert (await office.act("approve", repeat))[0].done


async def test_history_that_could_not_be_mapped_stops_its_repeat_before_and_after_its_replay(office):
    office.site.write_spec("fields: {shipmentId: {from: N902(01=SI), required: true}}")
    paid = await load_history(office.site, interchange([bill()]))
    office.site.write_spec("fields: {}")

    repeat = await office.receive(bill(), control=9)
    await office.act("replay", paid)

    assert (paid.cause, repeat.cause) == ("mapping_failed", "suspected_duplicate")
    assert [(await office.now(one)).status for one in (paid, repeat)] == ["accepted", "superseded"]
    assert await office.site.released() == []


async def test_sound_history_takes_the_place_of_held_history(office):
    first = await load_history(office.site, MISCOUNTED)

    second = await load_history(office.site, interchange([bill()], control=2))

    assert ((await office.now(first)).status, second.status) == ("superseded", "accepted")


async def test_a_correction_of_what_was_rejected_and_then_released_is_held_though_it_names_another_shipment(office):
    rejected = await office.receive(bill(carrier=""), bill(shipment="L2", carrier=""))
    office.site.write_spec("rules: {relax: [B311]}")
    await office.site.operate("replay", which=Filter())
    lines = await office.site.operate("approve", which=Filter(), force=True)

    correction, other = await office.receive(bill(shipment="LOAD-0001"), bill("2", "L3"))

    assert [line.done for line in lines] == [True, True]  # the shipments of one parcel invoice do not hold each other
    assert (correction.cause, correction.related_to, other.status) == ("sent_again", rejected[0].id, "accepted")
