from crossdock.records.schema import now
from workers.watchdog import Watchdog


async def test_a_disk_that_is_nearly_full_shows_in_the_console(site, console):
    visitor = console.session("analyst")
    site.reconfigure(alerts={"disk_free": "999999999GB"})
    assert "MB free" not in await visitor.get("/")

    await Watchdog(site.site, site.http).look(now())

    assert "MB free: add room" in await visitor.get("/")
