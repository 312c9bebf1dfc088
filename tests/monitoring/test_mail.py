"""Alerts by e-mail, to a real SMTP server that demands TLS and a password."""

import ssl
from contextlib import ExitStack

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from pydantic import ValidationError
from structlog.testing import capture_logs

from crossdock.config.site import Config
from crossdock.monitoring.board import Standing
from crossdock.monitoring.channels import tell
from crossdock.records.schema import now
from crossdock.simulation.ports import free_listen
from tests.drill.test_tls import issue
from tests.harness import base_config

# The server takes only STARTTLS for encryption, and warns where a connection is encrypted from its start.
pytestmark = pytest.mark.filterwarnings("ignore:Requiring AUTH while not requiring TLS")

PASSWORD = "correct horse"
ADDRESSES = {"host": "127.0.0.1", "from": "edi@example.com", "to": "ops@example.com"}


class Relay:
    def __init__(self):
        self.passwords, self.messages = [], []

    def authenticate(self, server, session, envelope, mechanism, given):
        self.passwords.append(given.password.decode())
        return AuthResult(success=given.password.decode() == PASSWORD, handled=False)

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.messages.append((server.transport.get_extra_info("ssl_object") is not None, envelope.content.decode()))
        return "250 OK"


@pytest.fixture
def start_relay(tmp_path):
    def start(security, name="IP:127.0.0.1"):
        relay, context = Relay(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        certificate, key = issue(tmp_path, "relay", name)
        context.load_cert_chain(certificate, key)
        options = {
            "tls": {"ssl_context": context, "auth_require_tls": False},
            "starttls": {"tls_context": context},
            "none": {"auth_require_tls": False},
        }[security]
        port = int(free_listen()["http"].partition(":")[2])
        server = Controller(relay, "127.0.0.1", port, authenticator=relay.authenticate, auth_required=True, **options)
        server.start()
        stack.callback(server.stop)
        relay.settings = {"port": port, "ca_file": certificate, "username": "edi", "password": PASSWORD}
        return relay

    with ExitStack() as stack:
        yield start


def configured(**email):
    return Config.model_validate(base_config() | {"alerts": {"email": ADDRESSES | email}})


async def told(**email):
    alert = Standing("key", "review needed", "abcd", "d1", "1 held: test traffic", now(), [], None)
    return await tell("mailto:ops@example.com", [alert], configured(**email), None)


@pytest.mark.parametrize("security", ["tls", "starttls"])
async def test_an_alert_goes_encrypted_and_signed_in(start_relay, security):
    relay = start_relay(security)

    assert await told(**relay.settings, security=security)

    [(encrypted, message)] = relay.messages
    assert (encrypted, relay.passwords) == (True, [PASSWORD])
    assert "d1 1 held: test traffic" in message


@pytest.mark.parametrize("security", ["tls", "starttls"])
@pytest.mark.parametrize(("name", "trust"), [("IP:127.0.0.1", {"ca_file": None}), ("DNS:other.example", {})])
async def test_a_server_that_is_not_trusted_or_has_another_name_gets_nothing(start_relay, security, name, trust):
    relay = start_relay(security, name)

    assert not await told(**relay.settings | trust, security=security)

    assert relay.passwords == relay.messages == []


async def test_a_server_that_offers_no_starttls_gets_nothing_in_the_clear(start_relay):
    relay = start_relay("none")

    assert not await told(**relay.settings)

    assert relay.passwords == relay.messages == []


@pytest.mark.parametrize(("password", "reason"), [("wrong horse", "535"), ("wröng horse", "UnicodeEncodeError")])
async def test_a_password_that_fails_is_reported_without_it(start_relay, password, reason):
    relay = start_relay("starttls")

    with capture_logs() as logged:
        assert not await told(**relay.settings | {"password": password})

    assert reason in logged[0]["error"]
    assert "horse" not in str(logged)


@pytest.mark.parametrize(
    ("email", "complaint"),
    [({"username": "edi"}, "go together"), ({"username": "edi", "password": "x", "security": "none"}, "in the clear")],
)
def test_settings_that_would_skip_the_sign_in_or_expose_it_are_refused(email, complaint):
    with pytest.raises(ValidationError, match=complaint):
        configured(**email)
