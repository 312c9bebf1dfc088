"""No connection is made here: the addresses are only read."""

import pytest
from structlog.testing import capture_logs

from console.doctor.checks import _configuration
from crossdock.config.cleartext import credentials_in_the_clear
from crossdock.config.site import Config
from tests.harness import base_config, partner

PLAIN = "http://erp.example/hush"
BEARER = {"type": "bearer", "token": "hush"}
PLEX = {"type": "plex", "url": PLAIN, "api_key": "hush", "customer_id": "1", "mailbox_id": "2"}
SIGN_IN = {"username": "us", "password": "hush"}


def webhook(url, auth=None):
    return {"destinations": {"audit": {"type": "webhook", "url": url, "auth": auth}}}


def abcd(**settings):
    return {"partners": {"abcd": partner(**settings)}}


@pytest.mark.parametrize(
    ("sections", "place"),
    [
        (webhook(PLAIN, BEARER), "destinations.audit"),
        (webhook("http://us:hush@erp.example"), "destinations.audit"),
        (abcd(outbound={"type": "as2", "url": PLAIN, **SIGN_IN}), "partners.abcd.outbound"),
        (
            abcd(inbound={"as2": {"id": "A", "receipts": {"urls": PLAIN, **SIGN_IN}}}),
            "partners.abcd.inbound.as2.receipts",
        ),
        ({"destinations": {"erp": PLEX}}, "destinations.erp"),
        ({"alerts": {"webhook": {"url": PLAIN}}}, "alerts.webhook"),
        (webhook(PLAIN), None),
        (webhook(PLAIN, {"type": "signature", "key": "hush"}), None),
        (webhook("https://erp.example", BEARER), None),
        *((webhook(f"http://{host}:8080", BEARER), None) for host in ("localhost", "127.0.0.1", "[::1]")),
        ({"alerts": {"webhook": {"url": {"env": "NOT_SET"}}}}, None),
        ({"stores": {"raw": {"url": "http://minio:9000", "access_key": "a", "secret_key": "hush"}}}, None),
    ],
)
def test_only_a_secret_that_leaves_the_machine_unencrypted_is_named(sections, place):
    found = dict(credentials_in_the_clear(Config.model_validate(base_config() | sections)))

    assert (list(found), "hush" in str(found)) == ([place] if place else [], False)


async def test_the_site_still_loads_and_both_its_log_and_doctor_say_so(unattended):
    unattended.reconfigure(**webhook(PLAIN, BEARER))

    with capture_logs() as logged:
        config, specs, _ = await unattended.site.settings()
        unattended.site.begin_serving()

    assert [line["place"] for line in logged if line["log_level"] == "warning"] == ["destinations.audit"] * 2
    assert ("destinations.audit", "warning") in [(one.subject, one.state) for one in _configuration(config, specs)]
