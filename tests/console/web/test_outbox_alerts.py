from tests.outboxes.dropping import Box, tender


async def test_a_refused_file_shows_on_the_overview_and_what_went_has_its_page(site, console):
    box = Box(site, partner=None, batch=5)
    loads = [tender("L-1"), tender("L-2"), tender("L-3", weight="heavy")]
    await box.take("<b>.json", [{"partner": "abcd", "data": load} for load in loads])
    visitor = console.session("analyst")

    overview = await visitor.get("/")
    assert "&lt;b&gt;.json&#39; is in failed/ of the outbox erp" in overview
    assert "L-2" in await visitor.get(f"/outbound/{(await box.written())[1].id}")
