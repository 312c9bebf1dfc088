"""The two ends of an exchange, and a site that is set up for them."""

from datetime import UTC, datetime, timedelta
from functools import cache

from crossdock.as2.credentials import make_key
from crossdock.as2.headers import Addressing
from crossdock.as2.unwrapping import Policy, unwrap
from crossdock.as2.wrapping import Wrapping, wrap
from crossdock.credentials import certificates
from crossdock.records import quarantine, sends
from crossdock.simulation.as2_carrier import SIGNED_MDN, As2Carrier
from crossdock.simulation.documents import freight_invoice, interchange
from tests.harness import base_config, partner

NOW = datetime.now(UTC)
PAYLOAD = b"ISA*00*mixed~\nST*210~\r\nSE*2~\n"


@cache
def key(name, age=0, days=365):
    return make_key(name, NOW - timedelta(days=age), days=days)


def invoice(number):
    return interchange([freight_invoice(f"INV-{number}")], control=number, terminator="~\n")


def wrapped(payload=PAYLOAD, filename="bill.edi", message_id="<1@abcd>", **how):
    """From ABCD to us: signed and encrypted, unless told otherwise."""
    how = {"signer": key("ABCD"), "recipient": key("SHIPPER").certificate, "mdn": SIGNED_MDN} | how
    to = Addressing("ABCD", "SHIPPER", message_id)
    return wrap(payload, "application/edi-x12", filename, to, Wrapping(**how), NOW)


def opened(message, **policy):
    policy = {"keys": [key("SHIPPER")], "certificates": [key("ABCD").certificate]} | policy
    return unwrap(message, Policy(**policy), NOW)


def sections(root, inbound=None, **settings):
    """Installs the keys, and gives the sections of a configuration that uses them."""
    certificates.save(root / "keys/as2.pem", [key("SHIPPER")])
    certificates.save(root / "keys/abcd.crt", [key("ABCD").certificate])
    abcd = partner(**settings)
    abcd["inbound"]["as2"] = {"id": "ABCD", "certificates": ["keys/abcd.crt"], **(inbound or {})}
    organization = base_config()["organization"] | {"as2": {"id": "SHIPPER", "keys": ["keys/as2.pem"]}}
    return {"organization": organization, "partners": {"abcd": abcd}}


def connect(site, inbound=None, **settings):
    """Sets a running site up for AS2, and gives the carrier at the other end."""
    site.reconfigure(**sections(site.root, inbound, **settings))
    return As2Carrier(site.http, f"{site.url}/as2", key("ABCD"), key("SHIPPER").certificate)


async def waiting(site):
    return await site.site.records.read(quarantine.unresolved)


async def sent(site, purpose="acknowledgement"):
    return [send for send in await site.site.records.read(sends.where) if send.purpose == purpose]
