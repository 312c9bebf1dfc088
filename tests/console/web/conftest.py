import shutil

import pytest
from playwright.async_api import async_playwright, expect

from console.web.server import serving
from tests.console.web.busy_site import build
from tests.console.web.visiting import Console


@pytest.fixture
async def console(site):
    async with serving(site.gateway):
        yield Console(site)


@pytest.fixture(scope="session")
async def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("there is no Chromium on PATH")
    expect.set_options(timeout=30_000)
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=program)


@pytest.fixture
async def page(browser, console):
    """A script's error, a breach of the content policy or a request to any other address fails the test."""
    faults = []
    async with await browser.new_context(base_url=console.url, viewport={"width": 1360, "height": 860}) as context:
        page = await context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(console.url) or faults.append(request.url))
        yield page
    assert not faults


@pytest.fixture(scope="session")
async def busy_site(tmp_path_factory):
    """To be copied, and never changed."""
    return await build(tmp_path_factory.mktemp("busy") / "site")
