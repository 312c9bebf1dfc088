import asyncio
import shutil
from contextlib import AsyncExitStack, closing, suppress

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from pydantic import ValidationError

from console.views.connection_sheet import sheet
from crossdock.config.site import Config
from crossdock.credentials import certificates
from crossdock.errors import CrossdockError
from crossdock.records.schema import now
from tests.as2.parties import invoice, key, sections
from tests.console import sheet_client
from tests.harness import SECRET, base_config, eventually, json_lines, partner

SCHEMES = {
    "shared": {"header": "X-Sig", "prefix": "v1=", "signed": "{timestamp}.{body}", "id_field": "event"}
    | {"timestamp_header": "X-Sig", "timestamp_prefix": "t=", "timestamp_format": "milliseconds"},
    "pathed": {"header": "X-Sig", "digest": "sha512", "encoding": "base64", "secret_encoding": "hex"}
    | {"signed": "{method} {path} {timestamp} {body}", "timestamp_header": "X-At", "timestamp_format": "iso8601"},
    "plain": {"header": "X-Sig", "secret_encoding": "base64"},
}


async def forwarded(stack, address):
    """Another port on loopback that leads to this one, as a firewall's or a proxy's does."""
    host, port = address.split(":")

    async def copy(reader, writer):
        with closing(writer), suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)

    async def serve(reader, writer):
        from_site, to_site = await asyncio.open_connection(host, int(port))
        await asyncio.gather(copy(reader, to_site), copy(from_site, writer))

    server = await asyncio.start_server(serve, "127.0.0.1", 0)
    stack.callback(server.close)
    return f"127.0.0.1:{server.sockets[0].getsockname()[1]}"


def sheet_of(root, settings, name="abcd", host=None):
    config = Config.model_validate(settings, context={"root": root})
    return {part.title: part.facts for part in sheet(config, root, name, host, now())}


@pytest.mark.skipif(not shutil.which("openssl"), reason="there is no openssl on PATH")
async def test_a_client_that_knows_only_the_sheet_delivers_over_each_transport_and_collects(site, tmp_path):
    posted = asyncio.Queue()

    async def partners_server(request):
        await posted.put((request.headers, await request.read()))
        return web.Response()

    async with AsyncExitStack() as stack:
        theirs = str((await stack.enter_async_context(RawTestServer(partners_server))).make_url("/in?token=s3cret"))
        http, sftp = [await forwarded(stack, site.settings["listen"][name]) for name in ("http", "sftp")]
        settings = sections(site.root, {"require_encryption": True, "require_mdn": True})
        settings["organization"]["public"] = {"http": f"http://{http}", "sftp": sftp}
        abcd = settings["partners"]["abcd"]
        abcd["inbound"]["sftp"] = {"username": "freight", "password": "s3cret"}
        site.reconfigure(**settings)
        certificates.save(tmp_path / "own.pem", [key("ABCD")])

        printed = await site.command("partner", "sheet", "abcd", "--json")
        parts = {part["title"]: part["facts"] for part in json_lines(printed)}
        assert "Before you send this" not in parts
        for private in (SECRET, "s3cret", site.settings["listen"]["http"]):
            assert private not in printed.stdout.decode()
        assert dict(parts["SFTP"])["Port"] == sftp.split(":")[1]

        run, as2 = asyncio.to_thread, sheet_client.As2(parts["AS2"], tmp_path / "own.pem")
        assert await run(sheet_client.post_webhook, parts["Webhook"], SECRET, "e1", invoice(1)) == "we have it"
        assert await run(as2.send, "<2@abcd>", invoice(2)) == "processed"
        mailbox = stack.enter_context(closing(await run(sheet_client.Sftp, parts["SFTP"], "s3cret")))
        await run(mailbox.upload, "three.edi", invoice(3))
        answers = []

        async def has_all_three():
            answers.extend(await run(mailbox.collect))
            return len(answers) >= 3

        await eventually(has_all_three)
        assert sorted(answer.split(b"AK1*IM*")[1][:1] for answer in answers) == [b"1", b"2", b"3"]
        assert all(b"AK9*A*" in answer for answer in answers)
        assert await site.mailbox() == []
        assert {one.transport for one in await site.deliveries()} == {"webhook", "as2", "sftp"}

        abcd["outbound"] = {"type": "as2", "url": theirs, "mdn": "none", "cipher": "aes128-cbc"}
        site.reconfigure()
        sending = sheet_of(site.root, site.settings)["What we send you"]
        assert await run(as2.send, "<4@abcd>", invoice(4)) == "processed"
        assert b"AK1*IM*4~" in await run(as2.receive, sending, (await asyncio.wait_for(posted.get(), 60))[1])
        assert "s3cret" not in str(sending)

        abcd["outbound"] = {"type": "webhook", "url": theirs, "auth": {"type": "api_key", "key": "k3y"}}
        for number, (name, scheme) in enumerate(SCHEMES.items(), 5):
            abcd["inbound"]["webhook"] = {"secrets": ["abcdef12"], "scheme": scheme}
            site.reconfigure()
            parts = sheet_of(site.root, site.settings)
            assert await run(sheet_client.post_webhook, parts["Webhook"], "abcdef12", name, invoice(number))
            headers, answer = await asyncio.wait_for(posted.get(), 60)
            assert headers[dict(parts["What we send you"])["Our credential"].split(":")[0]] == "k3y"
            assert f"AK1*IM*{number}~".encode() in answer


def test_the_sheet_says_what_would_keep_a_partner_from_connecting(tmp_path):
    settings = base_config() | {"listen": {"http": "0.0.0.0:4080"}}
    assert list(dict(sheet_of(tmp_path, settings)["Before you send this"])) == ["Our URL", "Its mailbox"]

    settings["partners"]["abcd"] = partner(outbound=None)
    named = sheet_of(tmp_path, settings, host="edi.example.com")
    assert "Before you send this" not in named
    assert dict(named["Webhook"])["URL"] == "POST http://edi.example.com:4080/webhooks/abcd"
    with pytest.raises(CrossdockError, match="a host name alone"):
        sheet_of(tmp_path, settings, host="edi.example.com:443")

    settings["organization"]["public"] = {"http": "https://example.com/edi/"}
    assert dict(sheet_of(tmp_path, settings)["Webhook"])["URL"] == "POST https://example.com/edi/webhooks/abcd"


@pytest.mark.parametrize("url", ["edi.example.com", "https://a:b@edi.example.com", "https://edi.example.com/as2"])
def test_a_public_url_that_would_mislead_is_refused(url):
    settings = base_config()
    settings["organization"]["public"] = {"http": url}
    with pytest.raises(ValidationError, match=r"organization\.public\.http"):
        Config.model_validate(settings)
