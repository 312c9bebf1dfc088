import ssl
from ipaddress import ip_network

import pytest
from aiohttp.test_utils import make_mocked_request

from console.web.server import serving
from crossdock.records import accounts
from crossdock.simulation.ports import free_listen
from edge.proxies import caller_address
from tests.console.web.visiting import PASSWORD, Console
from tests.tls import issue


@pytest.mark.parametrize(
    ("peer", "forwarded", "caller"),
    [
        ("192.0.2.1", ["198.51.100.7"], "192.0.2.1"),
        ("10.0.0.1", [], "10.0.0.1"),
        ("10.0.0.1", ["203.0.113.9, 198.51.100.7"], "198.51.100.7"),
        ("10.0.0.1", ["10.0.0.5, 198.51.100.7", "10.0.0.2"], "198.51.100.7"),
        ("::ffff:10.0.0.1", ["198.51.100.7:5000"], "198.51.100.7"),
        ("10.0.0.1", ["[2001:DB8::1]:5000"], "2001:db8::1"),
        ("10.0.0.1", ["203.0.113.9, unknown"], "10.0.0.1"),
    ],
)
def test_only_what_a_trusted_proxy_wrote_is_believed(peer, forwarded, caller):
    request = make_mocked_request("GET", "/", [("X-Forwarded-For", one) for one in forwarded]).clone(remote=peer)

    assert caller_address(request, [ip_network("10.0.0.0/8")]) == caller


@pytest.mark.parametrize("trusted", [True, False])
async def test_guesses_count_by_the_real_address(start_site, trusted, monkeypatch):
    monkeypatch.setitem(accounts.MOST_GUESSES, ("name", "address"), 1)
    site = await start_site(listen=free_listen() | {"trusted_proxies": "127.0.0.1" if trusted else "10.0.0.0/8"})
    console = Console(site)

    async def sign_in(address, password):
        headers = {"X-Forwarded-For": address, "X-Forwarded-Proto": "https"}
        return await console.stranger.ask("POST", "/sign-in", headers, data={"name": "analyst", "password": password})

    async with serving(site.gateway):
        replies = [
            await sign_in("192.0.2.1", "wrong"),
            await sign_in("192.0.2.1", PASSWORD),
            await sign_in("192.0.2.2", PASSWORD),
        ]

    assert [reply.status for reply in replies] == [401, 429, 303 if trusted else 429]
    assert ("Secure" in replies[-1].headers.get("Set-Cookie", "")) == trusted


async def test_the_console_speaks_https_with_a_secure_cookie(start_site, tmp_path):
    certificate, key = issue(tmp_path, "console", "IP:127.0.0.1")
    site = await start_site(listen=free_listen() | {"console_tls": {"certificate": certificate, "key": key}})
    console, trust = Console(site), ssl.create_default_context(cafile=certificate)
    console.url = console.url.replace("http:", "https:")

    async with serving(site.gateway):
        reply = await console.stranger.ask(
            "POST", "/sign-in", data={"name": "analyst", "password": PASSWORD}, ssl=trust
        )

    assert "Secure" in reply.headers["Set-Cookie"]
