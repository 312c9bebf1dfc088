"""Alerts by webhook."""

import pytest
from aiohttp import ClientSession, web
from pydantic import HttpUrl
from structlog.testing import capture_logs

from crossdock.config.site import Config
from crossdock.monitoring.channels import tell, webhook_body
from crossdock.simulation.loopback import loopback_server
from tests.harness import base_config

GOOGLE_CHAT = HttpUrl("https://chat.googleapis.com/v1/spaces/A/messages?token=b%3D")


async def tell_at(url):
    config = Config.model_validate(base_config() | {"alerts": {"webhook": {"url": url}}}, context={"root": None})
    async with ClientSession() as http:
        return await tell("webhook", [], config, http)


async def test_the_url_is_called_as_it_is_written():
    async def take(request):
        called.append(request.raw_path)
        return web.Response()

    called, path = [], "/a%3Ab?sp=%2Ftriggers%2Frun&token=%7Eb%3d"
    async with loopback_server(take) as url:
        assert await tell_at(url + path)

    assert called == [path]


@pytest.mark.parametrize("url", ["hush-hush", "http://127.0.0.1:hush/hush"])
async def test_a_url_that_is_none_is_not_logged(url):
    with capture_logs() as logs:
        assert not await tell_at(url)

    assert "hush" not in str(logs)


def test_google_chat_gets_a_short_text_alone_that_mentions_nobody():
    body = webhook_body(GOOGLE_CHAT, "A & B <users/all>" * 3000, [])

    assert list(body) == ["text"]
    assert (body["text"][:5], "<" in body["text"], len(body["text"]) < 4096) == ("A & B", False, True)
