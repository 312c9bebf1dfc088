"""Bills that format 1 stored are rivals of new ones."""

import shutil
from contextlib import closing
from datetime import timedelta

import pytest

from crossdock.records import migrations
from crossdock.records.schema import now
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.site import Site
from crossdock.upkeep import retention
from tests.bills.billing import bill
from tests.harness import Unattended
from tests.stored.store import SITES


async def through_format_1(site):
    await site.site.records.write(migrations.downgrade, migrations.revision_of(1))
    site.site.close()
    site.site = Site(site.root)


async def test_a_site_that_the_release_stored(tmp_path):
    shutil.unpack_archive(min(SITES.glob("*.tar.xz")), tmp_path)
    site = Unattended(tmp_path)
    with closing(site.site):
        [paid] = await site.documents(search="PAID")

        [again] = await site.deliver(interchange([freight_invoice("OTHER", shipment="SPAID")], control=9))

    assert (paid.effect, paid.net_change) == ("new", "1245.00")
    assert (again.cause, again.related_to) == ("suspected_duplicate", paid.id)


@pytest.mark.both_stores
async def test_stored_adjustments_are_linked(office):
    office.configure({"adjustments": "dispatch"})
    first, *rest = await office.receive(bill(), bill(says="CO", LHS=900), bill("1001A", says="BD", DTL=75), bill())

    await through_format_1(office.site)

    assert [await office.now(one) for one in (first, *rest)] == [first, *rest]
    assert (await office.receive(bill(says="CA", date="20261001"))).net_change == "-975.00"


@pytest.mark.both_stores
@pytest.mark.parametrize("by_format_1", [True, False])
async def test_a_pruned_bill_is_still_a_rival(office, by_format_1):
    today = f"{now():%Y%m%d}"
    office.configure({"acknowledge": False})
    first = await office.receive(bill(CN="778812", BM="B55", date=today))
    await office.site.attempt_sends()
    assert await office.site.site.records.write(retention.prune, now() + timedelta(days=1), [first.delivery], "ap")
    if by_format_1:
        await through_format_1(office.site)

    found = await office.receive(
        bill("2", "778812", DTL=75, date=today), bill("1001A", "", date=today), bill("3", "L3", date=today)
    )
    copy = await office.receive(bill("F1", "", BM="B55", date=today), key="fctr")

    # Format 1 kept no charges, so any may have been billed.
    assert [one.rule for one in (*found, copy)] == [
        "shipment_and_charge" if by_format_1 else None,
        "suffix",
        None,
        "bill_of_lading",
    ]


async def test_a_balance_due_whose_spec_is_broken_is_not_taken_for_a_replacement(office):
    office.configure({"adjustments": "dispatch"})
    _, balance = await office.receive(bill(), bill("1001A", says="BD", DTL=75))
    office.site.write_spec("fields: {total: NOWHERE}")

    await through_format_1(office.site)

    assert (await office.now(balance)).net_change == "75.00"
