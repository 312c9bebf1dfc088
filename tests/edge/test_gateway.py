from temporalio.client import Client

from edge.gateway import Gateway


async def test_an_edge_is_ready_only_if_its_namespace_is_there(unattended, temporal):
    misspelt = Client(**temporal.config() | {"namespace": "defualt"})

    assert await Gateway(unattended.site, temporal).is_ready()
    assert not await Gateway(unattended.site, misspelt).is_ready()


async def test_an_edge_is_ready_on_the_time_skipping_server(start_skipping_site):
    assert await (await start_skipping_site()).gateway.is_ready()
