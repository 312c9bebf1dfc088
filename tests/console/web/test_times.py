"""Times are shown in the user's zone, and days start and end in the site's."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from console.web import times
from crossdock.records import accounts, schema, scorecard, traffic
from crossdock.records.period import Period
from tests.console.web.visiting import invoices, password_hash
from tests.harness import json_lines

CHICAGO = ZoneInfo("America/Chicago")
# The first and last half hours of 1 November 2026 there, which has 25 hours, and the next half hour.
MOMENTS = [datetime(2026, 11, 1, 5, 30, tzinfo=UTC) + timedelta(hours=hours) for hours in (0, 24, 25)]


async def receive_at_those_moments(site):
    bills = await site.deliver(invoices("INV-1", "INV-2", "INV-3"))
    for bill, moment in zip(bills, MOMENTS, strict=True):
        moved = schema.documents.update().where(schema.documents.c.id == bill.id).values(received_at=moment)
        site.site.records.write_now(lambda connection, moved=moved: connection.execute(moved).rowcount)
    return bills


@pytest.mark.parametrize(
    ("zone", "day", "start", "hours"),
    [
        ("UTC", "2026-11-01", "2026-11-01T00:00Z", 24),
        ("America/Chicago", "2026-11-01", "2026-11-01T05:00Z", 25),
        ("America/Chicago", "2026-03-08", "2026-03-08T06:00Z", 23),
        ("America/Santiago", "2026-09-06", "2026-09-06T04:00Z", 23),  # it has no midnight
        ("Asia/Kolkata", "2026-11-01", "2026-10-31T18:30Z", 24),
    ],
)
def test_a_date_is_the_whole_of_that_day_in_the_sites_zone(zone, day, start, hours):
    since, until = Period.of(day, day, ZoneInfo(zone))

    assert (since, until - since) == (datetime.fromisoformat(start), timedelta(hours=hours))
    assert Period.of(start, None, ZoneInfo(zone)).since == since


def test_a_time_names_its_zone_so_that_a_repeated_hour_is_told_apart():
    message = "since 2026-11-01 06:30Z, until 2026-11-01 07:30:05Z, and not 2026-13-01 07:30Z"

    assert times.rewritten(message, CHICAGO) == (
        "since 2026-11-01 01:30 CDT, until 2026-11-01 01:30:05 CST, and not 2026-13-01 07:30Z"
    )
    assert times.written(MOMENTS[0], ZoneInfo("Asia/Dubai")) == "2026-11-01 09:30 UTC+04"


@pytest.mark.both_stores
async def test_the_days_of_charts_follow_the_clocks(unattended):
    await receive_at_those_moments(unattended)
    moment, read = MOMENTS[-1].astimezone(CHICAGO), unattended.site.records.read

    assert [one.received for one in await read(traffic.over_time, "fortnight", moment)][-3:] == [0, 2, 1]
    assert [one.received for one in await read(traffic.over_time, "day", moment)] == [0] * 22 + [1, 1]
    card = await read(scorecard.of_partner, "abcd", [], "week", moment)
    assert [sum(one.counts.values()) for one in card.measures[0].buckets] == [0] * 5 + [2, 1]


async def test_a_period_is_the_sites_and_a_shown_time_the_users(console, site):
    site.reconfigure(organization=site.settings["organization"] | {"time_zone": "America/Chicago"})
    console.records.write_now(accounts.add, "bo", "viewer", password_hash(), "test", time_zone="Europe/Berlin")
    first, last, _ = await receive_at_those_moments(site)
    day = "since=2026-11-01&until=2026-11-01"

    assert "2026-11-01 00:30 CDT" in await console.session("analyst").get(f"/documents/{first.id}")
    page = await console.session("bo").get(f"/documents/{last.id}")
    assert ("2026-11-02 06:30 CET" in page, "UTC" in page) == (True, False)
    report = await console.api.get(f"/api/report?{day}")
    assert (report["documents"], report["until"]) == (2, "2026-11-02T06:00:00Z")
    printed = json_lines(await site.command("report", "--until", "2026-11-01", "--json"))
    assert sum(line["count"] for line in printed) == 2
