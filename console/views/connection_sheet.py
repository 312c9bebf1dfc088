"""What a partner needs in order to connect. Each fact is picked by name, so no secret can slip in."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from asyncssh import read_public_key
from msgspec import Struct

from console.views import overview
from crossdock.config.partners import Partner, Route
from crossdock.config.site import Config
from crossdock.config.values import Address
from crossdock.files.site_folder import KEYS

APART = "given to you separately"

Facts = Iterator[tuple[str, str]]


class Part(Struct):
    title: str
    facts: list[tuple[str, str]]


def sheet(config: Config, root: Path, key: str, host: str | None, moment: datetime) -> list[Part]:
    """`host` is the name that partners reach us by, where it is not the address that we listen on."""
    partner, listen = config.partners[key], config.listen
    http, sftp = (Address(host or address.host, address.port) for address in (listen.http, listen.sftp))
    base = f"{'https' if listen.tls else 'http'}://{http}"
    parts = {
        "Interchange": _interchange(config, partner),
        "AS2": _as2(config, partner, base, moment),
        "SFTP": _sftp(partner, root, sftp),
        "Webhook": _webhook(partner, f"{base}/webhooks/{key}"),
        "Documents": _documents(config, key),
    }
    return [Part(title, listed) for title, facts in parts.items() if (listed := [*facts])]


def _interchange(config: Config, partner: Partner) -> Facts:
    yield from (("Our id", str(one.identity)) for one in config.organization.ids)
    yield from (("Your id", str(one.identity)) for one in partner.ids)
    if partner.scac:
        yield "Your SCAC", partner.scac
    yield "Test traffic", "T in ISA15, or the test flag in UNB"


def _as2(config: Config, partner: Partner, base: str, moment: datetime) -> Facts:
    ours, theirs = config.organization.as2, partner.inbound.as2
    if ours and theirs:
        yield from (("URL", f"{base}/as2"), ("Our AS2 id", ours.id), ("Your AS2 id", theirs.id))
        yield "Signature", "required" if theirs.require_signature else "optional"
        yield "Encryption", "required" if theirs.require_encryption else "optional"
        yield "MDN", "synchronous, or asynchronous to a URL that we have agreed"
        for one in overview.certificates_of(config, moment):
            if one.partner is None and one.state == "valid":
                yield "Our certificate", f"SHA-256 {one.fingerprint}, valid until {one.not_after:%Y-%m-%d}"


def _sftp(partner: Partner, root: Path, address: Address) -> Facts:
    if hosted := partner.inbound.sftp:
        yield from (("Host", address.host), ("Port", str(address.port)), ("User name", hosted.username))
        if hosted.password:
            yield "Password", APART
        if hosted.public_keys:
            yield "Key", "the one whose public half you gave us"
        for path in sorted((root / KEYS).glob("sftp_host_*_key.pub")):
            host_key = read_public_key(path)
            yield "Host key", f"{host_key.get_algorithm()} {host_key.get_fingerprint()}"
        yield "Upload to", "/inbound"
        if hosted.temporary:
            yield "While uploading", f"use a name like {' or '.join(hosted.temporary[:2])}, and then rename the file"


def _webhook(partner: Partner, url: str) -> Facts:
    if webhook := partner.inbound.webhook:
        scheme = webhook.scheme
        yield "URL", f"POST {url}"
        yield "Signature", f"HMAC-{scheme.digest.upper()} of {scheme.signed}, in {scheme.encoding}"
        yield "Signature header", f"{scheme.header}: {scheme.prefix}<signature>"
        named = {"Event id header": scheme.id_header, "Timestamp header": scheme.timestamp_header}
        yield from ((label, header) for label, header in named.items() if header)
        yield "Secret", APART


def _documents(config: Config, key: str) -> Facts:
    partner = config.partners[key]
    for route in partner.routes:
        yield "Any other type" if route.document == "*" else route.document, _answered(partner, route)
    if way := config.way_out(key):
        holder, outbound = way
        how = "in /outbound on our SFTP server" if outbound.type == "mailbox" else f"by {outbound.type}"
        yield "Our answers come", how if holder == key else f"through {config.partners[holder].name or holder}"


def _answered(partner: Partner, route: Route) -> str:
    acknowledgement = partner.acknowledge_with if route.document.isdigit() else f"{partner.acknowledge_with} or CONTRL"
    answers = [*([acknowledgement] if route.acknowledge else []), *filter(None, [route.turnaround])]
    return f"answered with {' and '.join(answers)}" if answers else "taken without an answer"
