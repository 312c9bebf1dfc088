import ipaddress
import ssl
from base64 import b64decode
from datetime import UTC, datetime, timedelta

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from cryptography import x509
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa
from cryptography.hazmat.primitives.hashes import SHA256

from crossdock.endpoints.transmission import SendError
from crossdock.simulation.audit import audit_system
from crossdock.simulation.loopback import loopback_server


@pytest.fixture
async def audit():
    async with audit_system() as audit:
        yield audit


def hook(url, **settings):
    return {"type": "webhook", "url": str(url), **settings}


def private_pem(key, passphrase=None):
    protection = pem.BestAvailableEncryption(passphrase) if passphrase else pem.NoEncryption()
    return key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, protection).decode()


@pytest.mark.parametrize(
    ("auth", "header", "value"),
    [
        ({"type": "basic", "username": "us", "password": "pä:ss"}, "Authorization", "Basic dXM6cMOkOnNz"),
        ({"type": "api_key", "key": "k-1"}, "X-API-Key", "k-1"),
        ({"type": "bearer", "token": "t-1"}, "Authorization", "Bearer t-1"),
    ],
)
async def test_a_credential_goes_in_its_usual_header_or_the_one_named(sender, audit, auth, header, value):
    await sender.send(hook(audit.url, auth=auth))
    await sender.send(hook(audit.url, auth=auth | {"header": "X-Ours"}))

    usual, named = (call.headers for call in audit.calls)
    assert (usual[header], named["X-Ours"], named.get(header)) == (value, value, None)


@pytest.mark.parametrize(
    ("make", "how"),
    [
        (lambda: rsa.generate_private_key(65537, 2048), (padding.PKCS1v15(), SHA256())),
        (lambda: ec.generate_private_key(ec.SECP256R1()), (ec.ECDSA(SHA256()),)),
        (ed25519.Ed25519PrivateKey.generate, ()),
    ],
)
async def test_a_signature_verifies_with_the_public_key(sender, audit, make, how):
    key = make()
    auth = {"type": "signature", "header": "X-Proof", "key": private_pem(key, b"hush"), "passphrase": "hush"}

    await sender.send(hook(audit.url, auth=auth), b'{"a": 1}')

    [call] = audit.calls
    key.public_key().verify(b64decode(call.headers["X-Proof"]), b'{"a": 1}', *how)
    assert call.body == b'{"a": 1}'


async def test_a_certificate_must_be_trusted_and_be_for_that_host(sender, tmp_path):
    key, moment = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=audit")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, moment - timedelta(1), moment + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False)
        .sign(key, SHA256())
    )
    (sender.site.root / "ca.pem").write_bytes(certificate.public_bytes(pem.Encoding.PEM))
    (tmp_path / "key.pem").write_text(private_pem(key))
    tls, calls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), []
    tls.load_cert_chain(sender.site.root / "ca.pem", tmp_path / "key.pem")

    async def take(request):
        calls.append(request.path)
        return web.Response()

    server = RawTestServer(take)
    await server.start_server(ssl=tls)
    async with server:
        await sender.send(hook(server.make_url("/"), ca_file="ca.pem"))
        for untrusted in (hook(server.make_url("/")), hook(f"https://localhost:{server.port}", ca_file="ca.pem")):
            with pytest.raises(SendError):
                await sender.send(untrusted)
    assert calls == ["/"]


async def test_every_failure_is_a_send_error_that_holds_no_secret(sender):
    paths = []

    async def misbehave(request):
        paths.append(request.path)
        if request.path == "/drop":
            request.transport.abort()
        return web.Response(status=307, headers={"Location": "/elsewhere"}, text="HUSH")

    async with RawTestServer(misbehave) as server:
        url, bearer = f"http://127.0.0.1:{server.port}", {"type": "bearer", "token": "HUSH"}
        failures = [
            (hook(f"{url}/moved?token=HUSH"), "answered HTTP 307"),
            (hook(f"{url}/drop?token=HUSH"), "no whole answer"),
            (hook(url, auth=bearer | {"token": "HUSH\nX: y"}), "line break"),
            (hook(url.replace("//", "//us:HUSH@"), auth=bearer), "two passwords"),
            (hook(url, auth=bearer | {"token": {"env": "NOT_SET"}}), "NOT_SET"),
            (hook(url, auth={"type": "signature", "key": "HUSH"}), "not a private key"),
            (hook(url, ca_file="missing.pem"), "missing.pem"),
        ]
        for settings, complaint in failures:
            with pytest.raises(SendError, match=complaint) as raised:
                await sender.send(settings, b"{}")
            assert "HUSH" not in str(raised.value)
    assert "/elsewhere" not in paths


async def test_a_signed_url_is_called_just_as_it_is_written(sender):
    target, called = "/a%3Ab?sp=%2Ftriggers%2Frun&sig=x%2By%3D", []

    async def note(request):
        called.append(request.raw_path)
        return web.Response()

    async with loopback_server(note) as url:
        await sender.send(hook(url + target))

    assert called == [target]
