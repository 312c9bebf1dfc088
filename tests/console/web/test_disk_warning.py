from crossdock.monitoring.conditions import Kind
from crossdock.monitoring.stores import WriteProbe
from crossdock.records.schema import now
from workers.watchdog import Watchdog


async def test_a_disk_that_is_nearly_full_shows_in_the_console(site, console):
    visitor = console.session("analyst")
    site.reconfigure(alerts={"disk_free": "999999999GB"})
    assert "MB free" not in await visitor.get("/")

    await Watchdog(site.site, site.http).look(now())

    assert "MB free: add room" in await visitor.get("/")


async def test_the_api_has_the_alerts_that_are_not_in_the_records(site, console, monkeypatch):
    def refuse(_):
        raise OSError("No space left on device")

    site.reconfigure(alerts={"disk_free": "999999999GB"})
    await site.site.reload()
    monkeypatch.setattr(WriteProbe, "_write_bytes", refuse)
    (site.root / "crossdock.yaml").write_text("partners: [")
    await site.site.reload()

    kinds = {alert["kind"] for alert in await console.api.get("/api/alerts")}
    assert kinds == {Kind.CONFIGURATION, Kind.DISK, Kind.UNWRITABLE}
