"""The forms, sent as a browser would send them, on a site that `init` made. Nothing here needs Temporal."""

import asyncio
import shutil
import threading
from contextlib import closing
from io import BytesIO
from types import SimpleNamespace
from zipfile import ZipFile

import asyncssh
import pytest
from aiohttp import ClientSession, FormData
from lxml import html

from console import new_site
from console.configuring import changes
from console.web.server import serving
from crossdock.config.loading import load_config, parse_config
from crossdock.credentials import certificates
from crossdock.errors import CrossdockError
from crossdock.records import accounts
from crossdock.simulation.loopback import loopback_server
from crossdock.simulation.ports import free_listen
from crossdock.site import Site
from edge.gateway import Gateway
from tests.as2.parties import key
from tests.console.web.visiting import STRICT_SPEC, Console, password_hash

ABCD = "/configuration/partners/abcd"
ERP = "/configuration/destinations/erp"
DESTINATIONS = """\
destinations:
  erp: {type: webhook, url: "https://erp.example/in", auth: {type: bearer, token: {env: ERP_TOKEN}}}  # the ledger
  tms: {type: webhook, url: "https://tms.example/in?key=in-a-query", auth: {type: api_key, key: written-out}}
  loader: {type: script, command: ./load.sh}
"""


@pytest.fixture(scope="module")
def new_root(tmp_path_factory, empty_records):
    root = tmp_path_factory.mktemp("new")
    new_site.create(root)
    shutil.copy(empty_records, root / "data")
    file = root / "crossdock.yaml"
    file.write_text(file.read_text().replace("destinations:\n", DESTINATIONS))
    return root


class Admin:
    def __init__(self, console):
        self.console, self.client, self.root = console, console.session("root"), console.site.site.root
        self.file = self.root / "crossdock.yaml"
        self.at_first = self.file.read_text()

    @property
    def config(self):
        return load_config(self.root)

    async def open(self, path):
        """What a form would send as it stands."""
        [form] = html.fromstring(await self.client.get(path)).xpath("//form[contains(@class, 'settings')]")
        return form

    async def send(self, form, answers):
        data = FormData(default_to_multipart=True)
        for name, value in [*(pair for pair in form.form_values() if pair[0] not in answers), *answers.items()]:
            for one in value if isinstance(value, list) else [value]:
                data.add_field(name, one, filename="file" if isinstance(one, bytes) else None)
        return await self.client.ask("POST", form.action, data=data)

    async def save(self, path, answers):
        reply = await self.send(await self.open(path), answers)
        assert reply.status == 303, problems(reply)

    async def refused(self, path, answers):
        before = files(self.root)
        reply = await self.send(await self.open(path), answers)
        assert (reply.status, files(self.root)) == (400, before)
        return problems(reply)

    async def record(self):
        return (await self.console.api.get("/api/events"))["items"]


def files(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file() and path.parent.name != "data"}


def problems(reply):
    """By field, and under "" what is said above the form."""
    page = html.fromstring(reply.words)
    beside = {one.getparent().get("id")[6:]: one.text_content() for one in page.find_class("problem")}
    return beside or {"": " ".join(page.xpath("//*[@role='alert']")[0].text_content().split())}


@pytest.fixture
async def admin(new_root, tmp_path):
    root, listen = shutil.copytree(new_root, tmp_path / "site"), free_listen()
    file = root / "crossdock.yaml"
    file.write_text(file.read_text().replace("127.0.0.1:4081", listen["console"]))
    with closing(Site(root)) as site:
        async with ClientSession() as http, serving(Gateway(site, None)):
            site.records.write_now(accounts.add, "root", "admin", password_hash(), "test")
            yield Admin(Console(SimpleNamespace(site=site, http=http, settings={"listen": listen})))


async def test_a_form_that_is_saved_as_it_was_shown_changes_nothing(admin):
    forms = [f"{ABCD}/{part}" for part in ("details", "sftp", "webhook", "outbound", "routes/1", "routes/2")]
    forms += [f"/configuration/destinations/{name}" for name in ("audit", "erp", "tms")]

    for path in ("/configuration/organization", *forms):
        await admin.save(path, {})

    assert admin.file.read_text() == admin.at_first
    assert "configure" not in [event["action"] for event in await admin.record()]


SELDOM_WRITTEN = """\
organization: {name: Us, ids: {qualifier: ZZ, id: US}}
listen: {console: "CONSOLE"}
destinations:
  erp: &erp {type: webhook, url: "https://erp.example", concurrency: 1, headers: {X-Tenant-Key: in-a-header}}
  copy: *erp
partners:
  abcd:
    ids: {qualifier: "02", id: ABCD}
    inbound:
      polls:
        bank: {type: sftp, host: a.example, username: us, password: pw, archive: done, files: "*.edi", timeout: 1m}
    routes:
      - {document: "210", action: [erp], match: tender, check_conformance: no, unbalanced: dispatch}\r
      - {document: "810", action: erp, match: {against: order, tolerance: 2%, shipped: no}}"""


def by_hand(admin):
    written = SELDOM_WRITTEN.replace("CONSOLE", str(admin.config.listen.console)).encode()
    admin.file.write_bytes(written)
    return written


async def test_a_form_changes_only_what_was_changed_in_it_however_the_file_is_written(admin):
    written = by_hand(admin)
    for path in (ERP, f"{ABCD}/details", f"{ABCD}/pick-ups/bank", f"{ABCD}/routes/1", f"{ABCD}/routes/2"):
        await admin.save(path, {})
        assert admin.file.read_bytes() == written, path

    await admin.save(f"{ABCD}/routes/1", {"action": "copy"})
    assert admin.file.read_bytes() == written.replace(b"[erp]", b"copy")
    await admin.save(f"{ABCD}/routes/1", {"match.tolerance": "5.00"})
    await admin.save(f"{ABCD}/routes/2", {"match.against": ""})
    first, second = admin.config.partners["abcd"].routes
    assert (first.match.against, first.match.tolerance, second.match) == ("tender", ("5.00",), None)
    for answers in ({"match.against": "never"}, {}):
        await admin.save(f"{ABCD}/routes/1", answers)
        assert b"match: never" in admin.file.read_bytes()
    await admin.save(f"{ERP}?type=folder", {"path": "dispatched/erp"})
    assert [(one.type, one.concurrency) for one in admin.config.destinations.values()] == [
        ("folder", 1),
        ("webhook", 1),
    ]


async def test_a_download_has_no_value_of_a_header(admin):
    by_hand(admin)

    reply = await admin.send(await admin.open(f"{ABCD}/details"), {"name": "New", "download": "1"})

    assert ("X-Tenant-Key: {left_out" in reply.words, "in-a-header" in reply.words) == (True, False)


async def test_a_download_has_no_argument_of_a_script(admin):
    scripts = "\n  one: {type: script, command: ./a --key hush}\n  two: {type: script, command: [./b, hush]}"
    admin.file.write_text(admin.at_first.replace("./load.sh}", "./load.sh}" + scripts))

    reply = await admin.send(await admin.open(f"{ABCD}/details"), {"name": "New", "download": "1"})

    assert reply.words.count("{left_out") == 4  # with the key and the address of `tms`
    assert ("./load.sh" in reply.words, "hush" in reply.words) == (True, False)


async def test_a_webhooks_headers_do_not_follow_it_to_another_server(admin):
    by_hand(admin)

    for url in ("https://other.example", "http://erp.example", "https://erp.example@other.example/"):
        assert "headers may hold a key" in (await admin.refused(ERP, {"url": url}))["url"]
    await admin.save(ERP, {"url": "https://erp.example/v2"})

    assert admin.config.destinations["erp"].headers == {"X-Tenant-Key": "in-a-header"}


async def test_a_partner_that_posts_to_our_webhook_is_added_with_the_usual_answers(admin):
    answers = {
        "name": "W",
        "short_name": "wxyz",
        "connection": "webhook",
        "on_approve": "audit",
        "documents": "210, 214",
    }
    taken = {"connection": "sftp", "inbound.sftp.username": "abcd", "inbound.sftp.password": "a-long-password"}
    assert "inbound.sftp.username" in await admin.refused("/configuration/partners", answers | taken)

    await admin.save("/configuration/partners", answers | {"inbound.webhook.secrets": "whsec_bmV3LW9uZQ=="})

    assert [(one.document, one.acknowledge) for one in admin.config.partners["wxyz"].routes] == [
        ("210", False),
        ("214", False),
    ]


async def test_a_change_keeps_the_comments_and_is_on_the_record(admin):
    await admin.save(f"{ABCD}/details", {"currency": "CAD", "ids": "02/ABCD\r\nzz / 007\r\n"})

    expected = admin.at_first.replace("USD", "CAD").replace(
        '"02", id: ABCD}', '"02", id: ABCD}, {qualifier: ZZ, id: "007"}'
    )
    assert admin.file.read_text() == expected
    assert admin.console.site.site.loaded.config.partners["abcd"].currency == "CAD"
    event = (await admin.record())[0]
    assert (event["actor"], event["detail"]) == ("root", "Partner abcd: changed")
    assert "partners.abcd.currency: CAD, was USD" in event["note"]


async def test_two_admins_cannot_overwrite_each_other(admin):
    first, second, elsewhere = [await admin.open(path) for path in (f"{ABCD}/details", f"{ABCD}/details", ERP)]

    replies = await asyncio.gather(
        admin.send(first, {"name": "One"}),
        admin.send(second, {"name": "Two"}),
        admin.send(elsewhere, {"attempts": "9"}),
    )

    statuses = dict(zip(("One", "Two"), (reply.status for reply in replies), strict=False))
    assert sorted(statuses.values()) == [303, 409]
    assert (statuses[admin.config.partners["abcd"].name], admin.config.destinations["erp"].attempts) == (303, 9)
    [again] = [html.fromstring(reply.words).forms[-1] for reply in replies if reply.status == 409]
    assert (statuses[again.fields["name"]], (await admin.send(again, {})).status) == (409, 409)


async def test_an_edit_of_the_file_is_not_overwritten(admin, monkeypatch):
    route, details = await admin.open(f"{ABCD}/routes/2"), await admin.open("/configuration/organization")
    admin.file.write_text(admin.at_first.replace('      - {document: "210"', '      # - {document: "210"'))

    assert (await admin.send(route, {"do": "remove"})).status == 409
    assert (await admin.send(details, {"name": "Ours"})).status == 303
    assert '# - {document: "210"' in admin.file.read_text()

    meanwhile = admin.at_first.replace("erp.example", "other.example")
    monkeypatch.setattr(changes.identities, "adopt", lambda *_: admin.file.write_text(meanwhile))
    assert (await admin.send(await admin.open(ERP), {"attempts": "9"})).status == 409
    assert admin.file.read_text() == meanwhile


@pytest.mark.both_stores
async def test_two_consoles_both_save_their_changes_to_different_sections(unattended):
    def setting(name, value):
        def edit(change):
            if not drafted.is_set():  # both have read the file before either writes
                both_read.wait(10)
                drafted.set()
            change.put(("partners", "abcd", name), value)

        return edit

    both_read, drafted = threading.Barrier(2), threading.Event()
    with closing(Site(unattended.root)) as other:
        await asyncio.gather(
            changes.save(unattended.site, setting("name", "One"), "ann"),
            changes.save(other, setting("scac", "TWO"), "bo"),
        )

    saved = load_config(unattended.root).partners["abcd"]
    assert (saved.name, saved.scac) == ("One", "TWO")


async def test_a_mistake_is_shown_beside_its_field_with_the_input_kept(admin):
    answers = {"name": "W", "short_name": "wxyz", "currency": "UDS", "inbound.as2.id": "WXYZ"}
    answers |= {"outbound.url": "https://wxyz.example/as2", "on_approve": "audit"}
    form = await admin.open("/configuration/partners")

    reply = await admin.send(form, answers | {"short_name": "ABCD", "ids": "WXYZ"})
    assert problems(reply).keys() == {"short_name", "ids", "currency", "inbound.as2.certificates"}
    reply = await admin.send(form, answers | {"inbound.as2.certificates": key("WXYZ").certificate.der})
    assert (problems(reply).keys(), admin.file.read_text()) == ({"currency"}, admin.at_first)
    assert (await admin.send(html.fromstring(reply.words).forms[-1], {"currency": "USD"})).status == 303

    assert certificates.certificates_in(*admin.config.as2_outbound("wxyz").certificates) == (key("WXYZ").certificate,)
    assert await admin.refused("/configuration/partners/wxyz/details", {"ids": "02/ABCD"})


async def test_routes_are_added_ahead_of_the_catch_all_and_moved_and_removed(admin):
    def routes():
        return [(one.document, one.action) for one in admin.config.partners["abcd"].routes]

    await admin.save(f"{ABCD}/routes", {"document": "214", "action": ["erp", "audit"]})
    await admin.save(f"{ABCD}/routes/2", {"do": "up"})
    assert routes() == [("214", ("erp", "audit")), ("210", ("audit",)), ("*", None)]
    await admin.save(f"{ABCD}/routes/3", {"action": "accept"})
    await admin.save(f"{ABCD}/routes/3", {"do": "up"})
    assert "never applies" in await admin.client.get(ABCD)
    await admin.save(f"{ABCD}/routes/3", {"do": "remove"})
    assert routes() == [("214", ("erp", "audit")), ("*", ())]

    assert "no spec has" not in await admin.client.get(ABCD)
    await admin.save(f"{ABCD}/routes", {"document": "21O", "action": "erp"})
    assert "no spec has" in await admin.client.get(ABCD)

    assert "document" in await admin.refused(f"{ABCD}/routes", {"document": "214", "action": "erp"})
    assert "on_approve" in await admin.refused(f"{ABCD}/routes", {"document": "850"})
    assert "still sends to 'erp'" in (await admin.refused(ERP, {"do": "remove"}))[""]


async def test_every_kind_of_connection_is_added_and_removed(admin):
    sftp = {"host": "sftp.example", "username": "us", "password": "theirs", "host_key": f"ssh-rsa SHA256:{'a' * 43}"}
    plex = {"url": "https://plex.example", "api_key": "key", "customer_id": "1", "mailbox_id": "2"}
    usual = {"sftp": sftp, "plex": plex, "webhook": {"url": "https://a.example"}, "folder": {"path": "dispatched/a"}}
    as2 = {"url": "https://a.example", "id": "ABCD", "certificates": key("ABCD").certificate.pem}

    for kind in ("sftp", "plex"):
        await admin.save(f"{ABCD}/pick-ups?type={kind}", {"short_name": kind, **usual[kind]})
        assert admin.config.partners["abcd"].inbound.polls[kind].type == kind
        await admin.save(f"{ABCD}/pick-ups/{kind}", {"do": "remove"})
    for kind, answers in usual.items():
        await admin.save(f"{ERP}?type={kind}", answers)
        assert admin.config.destinations["erp"].type == kind
    for kind, answers in (("as2", as2), ("sftp", sftp), ("mailbox", {})):
        await admin.save(f"{ABCD}/outbound?type={kind}", answers)
        assert admin.config.partners["abcd"].outbound.type == kind
    await admin.save(f"{ABCD}/details", {"do": "remove"})

    assert (admin.config.partners, list(admin.root.glob("keys/*-????????.secret"))) == ({}, [])


async def test_configuration_shows_what_takes_a_second_person(admin):
    assert "have no limit" in await admin.client.get("/configuration")
    admin.file.write_text(admin.at_first + "approvals: {above: {USD: 10000}}\n")
    await admin.console.site.site.reload()

    assert "take two people above 10,000 USD" in await admin.client.get("/configuration")


async def test_a_partner_whose_route_is_review_has_a_page(admin):
    assert "review, then audit" in await admin.console.session("auditor").get("/partners/abcd")


async def test_a_secret_goes_to_a_file_of_its_own_and_is_never_shown(admin):
    for secret in ("{env: HOME}", "second-secret"):
        await admin.save(ERP, {"auth.token": secret})
        token = admin.config.destinations["erp"].auth.token
        assert (token.reveal(), token.file.stat().st_mode & 0o777) == (secret, 0o600)
    assert list(admin.root.glob("keys/erp-*")) == [token.file]
    await admin.save("/configuration/destinations/tms", {"url": "https://tms.example/in-a-path", "auth.key": "third"})
    await admin.save(f"{ABCD}/webhook", {"secrets": "whsec_bmV3LW9uZQ=="})
    assert len(admin.config.partners["abcd"].inbound.webhook.secrets) == 2
    await admin.save(f"{ABCD}/webhook", {"remove:secrets": "0"})
    assert [one.reveal() for one in admin.config.partners["abcd"].inbound.webhook.secrets] == ["whsec_bmV3LW9uZQ=="]

    seen = str(await admin.record()) + await admin.client.get(ERP) + await admin.client.get(f"{ABCD}/webhook")
    assert not [word for word in ("second-secret", "written-out", "in-a-query", "in-a-path", "bmV3") if word in seen]


async def test_a_stored_secret_is_not_sent_to_a_new_address(admin):
    assert "auth.token" in await admin.refused(ERP, {"url": "https://elsewhere.example/in"})
    assert "auth.token" in await admin.refused(ERP, {"auth.header": "X-Echo"})
    assert "url" in await admin.refused("/configuration/destinations/tms", {"url": "https://elsewhere.example/?…"})
    sftp = {"short_name": "bank", "host": "bank.example", "username": "us", "password": "of-the-bank"}
    await admin.save("/configuration/destinations?type=sftp", sftp)

    assert "password" in await admin.refused("/configuration/destinations/bank", {"port": "2222"})
    assert "api_key" in await admin.refused("/configuration/destinations/bank?type=plex", {"url": "https://a.example"})


async def test_no_form_reaches_a_script_or_a_path_of_its_choosing(admin, tmp_path):
    (admin.root / "dispatched").mkdir()
    (admin.root / "dispatched/linked").symlink_to(tmp_path)
    for path in ("/etc", "~", "specs", "${partner.name}", "dispatched/../keys", "dispatched/linked/x"):
        assert "path" in await admin.refused("/configuration/destinations/audit", {"path": path}), path
    assert "public_keys" in await admin.refused(f"{ABCD}/sftp", {"public_keys": "keys/as2.pem"})
    assert "transform" in await admin.refused(ERP, {"transform": "transforms/../x.jsonata"})
    assert "short_name" in await admin.refused("/configuration/destinations", {"short_name": "../x"})

    await admin.save(ERP, {"type": "script", "command": "sh"})
    form = await admin.open(ERP)
    form.action = "/configuration/destinations/loader"
    version = changes.Change(admin.root).version(("destinations", "loader"))
    for answers in ({"do": "remove"}, {"auth.token": "x"}):
        assert (await admin.send(form, answers | {"version": version})).status == 400
    with pytest.raises(CrossdockError, match="a script"):
        await changes.save(
            admin.console.site.site, lambda one: one.put(("destinations", "loader", "command"), "sh"), ""
        )
    assert admin.file.read_text() == admin.at_first


async def test_only_an_admin_sees_or_sends_a_form(admin):
    analyst = admin.console.session("analyst")
    data = {"csrf": await analyst.csrf(), "do": "test"}

    assert (await analyst.ask("GET", "/configuration")).status == 403
    for path in ("partners", "partners/abcd", "partners/abcd/sftp", "destinations/erp", "keys", "certificates/abcd"):
        for method in ("GET", "POST"):
            assert (await analyst.ask(method, f"/configuration/{path}", data=data)).status == 403


async def test_a_read_only_site_gives_the_change_as_a_download_with_no_old_secret(admin, monkeypatch):
    monkeypatch.setattr(changes, "can_write", lambda root: False)
    before = files(admin.root)

    text = (await admin.send(await admin.open(f"{ABCD}/details"), {"currency": "CAD"})).words
    packed = ZipFile(BytesIO((await admin.send(await admin.open(ERP), {"auth.token": "new"}))._body))

    assert "currency: CAD                         # for invoices that state none" in text
    assert not [word for word in ("written-out", "in-a-query") if word in text]
    with pytest.raises(CrossdockError):
        parse_config(text.encode(), admin.root)
    assert [packed.read(name) for name in packed.namelist() if name.startswith("keys/")] == [b"new\n"]
    assert (files(admin.root), "not applied" in (await admin.record())[0]["detail"]) == (before, True)


async def test_keys_and_certificates_are_renewed(admin):
    old, new = certificates.our_keys(admin.config)[0], key("SHIPPER")
    await admin.save("/configuration/keys", {"file": new.pem})
    assert (
        await admin.client.get(f"/configuration/keys/{new.certificate.fingerprint}")
    ).encode() == new.certificate.pem
    assert await admin.refused(
        "/configuration/keys", {"do": "first", "fingerprint": new.certificate.fingerprint, "download": "1"}
    )
    await admin.save("/configuration/keys", {"do": "first", "fingerprint": new.certificate.fingerprint})
    assert certificates.our_keys(admin.config)[:2] == [new, old]
    await admin.save("/configuration/keys", {"do": "remove", "fingerprint": old.certificate.fingerprint})
    assert await admin.refused("/configuration/keys", {"do": "remove", "fingerprint": new.certificate.fingerprint})

    page, first, second = "/configuration/certificates/abcd", key("ABCD").certificate, key("WXYZ").certificate
    await admin.save(f"{ABCD}/as2", {"id": "ABCD", "certificates": first.pem})
    assert "file" in await admin.refused(page, {"file": b"not one"})
    await admin.save(page, {"file": second.der})
    await admin.save(page, {"do": "remove", "fingerprint": first.fingerprint})
    installed = certificates.inventory(admin.config)
    assert [one.fingerprint for one in installed if one.partner] == [second.fingerprint]
    await admin.save(page, {"do": "remove", "fingerprint": second.fingerprint})
    await admin.save(page, {"file": first.der})
    assert [one.fingerprint for one in certificates.inventory(admin.config) if one.partner] == [first.fingerprint]


async def test_a_connection_is_tested_from_its_page(admin):
    async def fail(request):
        pytest.fail("a test of a connection makes no request")

    async with loopback_server(fail) as url:
        await admin.save(ERP, {"url": url, "auth.type": ""})
        assert "takes connections" in (await admin.send(await admin.open(ERP), {"do": "test"})).words
        edited = await admin.send(await admin.open(ERP), {"do": "test", "url": f"{url}/typed"})
        assert ("save your changes first" in problems(edited)[""], "/typed" in edited.words) == (True, True)
    assert "The test failed" in (await admin.send(await admin.open(ERP), {"do": "test"})).words


async def test_the_test_of_an_sftp_server_shows_its_key_and_then_signs_in(admin):
    class Server(asyncssh.SSHServer):
        def password_auth_supported(self):
            return True

        def validate_password(self, username, password):
            return password == "right"

    async def tested(answers):
        await admin.save(f"{ERP}?type=sftp", answers)
        return (await admin.send(await admin.open(ERP), {"do": "test"})).words

    host_key = asyncssh.generate_private_key("ssh-ed25519")
    listening = asyncssh.listen("127.0.0.1", 0, server_factory=Server, server_host_keys=[host_key], sftp_factory=True)
    async with listening as server:
        account = {"host": "127.0.0.1", "port": str(server.get_port()), "username": "us", "password": "wrong"}
        assert host_key.get_fingerprint() in await tested(account)
        assert "The test failed" in await tested({"host_key": host_key.get_fingerprint()})
        assert "igned in at 127.0.0.1" in await tested({"password": "right"})


async def test_a_spec_is_saved_for_whom_it_is_said_to_be(admin):
    async def save(user, name, text, partner):
        client = admin.console.session(user)
        draft = {"name": name, "text": text, "partner": partner}
        return await (
            await client.ask("POST", "/mapping/save", {"X-CSRF-Token": await client.csrf()}, json=draft)
        ).json()

    built_in = (await admin.console.api.get("/api/specs/x12/214"))["text"]
    saved = await save("root", "x12/214", built_in, "abcd")
    assert (saved["source"]["name"], saved["applies"], (admin.root / "specs/x12").exists()) == ("abcd-214", True, False)
    routes = [(one.document, one.spec, one.on_approve) for one in admin.config.partners["abcd"].routes]
    assert routes == [("210", "abcd-210", None), ("214", "abcd-214", ("audit",)), ("*", None, ("audit",))]

    assert "an admin must choose it" in (await save("analyst", "strict", STRICT_SPEC, "abcd"))["said"]
    assert "No partner uses it yet" in (await save("analyst", "unused", STRICT_SPEC, None))["said"]
    assert "abcd-210 already" in (await save("root", "x12/210", STRICT_SPEC, "abcd"))["error"]

    assert (await save("root", "x12/990", "extends: x12/990\n", None))["applies"]
    assert "give it a new name" in (await save("root", "x12/990", "extends: x12/990\n", "abcd"))["error"]
