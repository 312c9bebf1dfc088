"""The site under test. Only its retries differ from the defaults: they come sooner, and do not run out."""

from collections.abc import Sequence
from pathlib import Path
from secrets import token_hex
from typing import Any, NamedTuple

from aiohttp import ClientSession

from crossdock.credentials import certificates
from crossdock.simulation.as2_carrier import As2Carrier
from drill.sinks import TIMEOUT_SECONDS
from drill.traffic import CARRIERS
from edge.sftp.server import host_keys

SECRET, PASSWORD = f"whsec_{token_hex(16)}", token_hex(12)
# Each destination takes every invoice, and this is its `per`.
DESTINATIONS = {"ledger": "file", "audit": "document"}
CUSTOMER = "CUST"
RETRIES = {"timeout": TIMEOUT_SECONDS, "attempts": 1000, "retry_every": "2s"}


class Door(NamedTuple):
    """Where one edge listens, and the folder that has its host keys."""

    http: str
    sftp: str
    site: Path


def make_keys(folder: Path, http: ClientSession) -> As2Carrier:
    """Fills the folder's keys/, and gives the carrier that has the other half of them."""
    ours = certificates.create_key(folder / "keys/as2.pem", "SHIPPER")
    theirs = certificates.create_key(folder / "carrier.pem", "ASTW")
    certificates.save(folder / "keys/carrier.crt", [theirs.certificate])
    host_keys(folder)
    return As2Carrier(http, "", theirs, ours.certificate, "ASTW")


def settings(sinks: str, destinations: Sequence[str], reviewed: Sequence[str] = ()) -> dict[str, Any]:
    """The bills of the `reviewed` carriers wait for an operator."""
    as2 = {"id": "SHIPPER", "keys": ["keys/as2.pem"]}
    return {
        "organization": {"name": "Example Shipper", "ids": [{"qualifier": "ZZ", "id": "SHIPPER"}], "as2": as2},
        "destinations": {
            name: {"type": "webhook", "url": f"{sinks}/destination/{name}", "per": DESTINATIONS[name], **RETRIES}
            for name in destinations
        },
        "partners": {
            carrier: _partner(carrier, transport, sinks, destinations, carrier in reviewed)
            for carrier, transport in CARRIERS.items()
        },
    }


def with_outbox(site: dict[str, Any], sinks: str, folder: Path) -> dict[str, Any]:
    """Its tenders go to a carrier of their own. Every worker sees the one folder."""
    outbound = {"type": "webhook", "url": f"{sinks}/tenders/TRUK", **RETRIES}
    outbox = {"type": "folder", "path": str(folder), "partner": "TRUK", "spec": "x12/204", "batch": 3}
    return site | {
        "partners": site["partners"] | {"TRUK": {"ids": [{"qualifier": "02", "id": "TRUK"}], "outbound": outbound}},
        "outboxes": {"tms": outbox | {"every": "1s", "stable_for": "0.2s"}},
    }


def with_customer(site: dict[str, Any], sinks: str) -> dict[str, Any]:
    """Its orders go to every destination, and each is answered with an 855."""
    customer = {
        "ids": [{"qualifier": "ZZ", "id": CUSTOMER}],
        "inbound": {"webhook": {"secrets": [SECRET]}},
        "outbound": {"type": "webhook", "url": f"{sinks}/replies/{CUSTOMER}", **RETRIES},
        "routes": [{"document": "850", "action": list(site["destinations"]), "turnaround": "855"}],
    }
    return site | {"partners": site["partners"] | {CUSTOMER: customer}}


def _partner(
    carrier: str, transport: str, sinks: str, destinations: Sequence[str], is_reviewed: bool
) -> dict[str, Any]:
    inbound = {
        "as2": {"id": carrier, "certificates": ["keys/carrier.crt"]},
        "sftp": {"username": carrier, "password": PASSWORD},
        "webhook": {"secrets": [SECRET]},
    }
    pushed = {"type": transport, "url": f"{sinks}/{transport}/{carrier}", **RETRIES}
    return {
        "ids": [{"qualifier": "02", "id": carrier}],
        "inbound": {transport: inbound[transport]},
        "outbound": {"type": "mailbox"} if transport == "sftp" else pushed,
        "acknowledge_duplicates": True,  # so that every file is owed exactly one 997
        "routes": [
            {"document": "210", "on_approve" if is_reviewed else "action": list(destinations), "acknowledge": True}
        ],
    }
