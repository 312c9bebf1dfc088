"""What a partner needs in order to connect. Each fact is picked by name, so no secret can slip in."""

from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from ipaddress import ip_address
from pathlib import Path

from asyncssh import read_public_key
from msgspec import Struct
from yarl import URL

from console.views import webhook_signing
from crossdock.as2.algorithms import CIPHERS, DIGESTS
from crossdock.config.as2 import InboundAs2, OutboundAs2
from crossdock.config.partners import Partner, Route
from crossdock.config.sftp import HostedSftp, Sftp
from crossdock.config.site import Config
from crossdock.config.values import Address
from crossdock.config.webhooks import InboundWebhook, Webhook
from crossdock.credentials import certificates
from crossdock.errors import CrossdockError
from crossdock.files.site_folder import KEYS

APART = "given to you separately"
_OUR_CREDENTIALS = {
    "basic": "HTTP Basic, with the user name and password that you gave us",
    "api_key": "the key that you gave us",
    "bearer": "Bearer, and the token that you gave us",
    "signature": "our signature of the body, in base64. Our public key is given to you separately",
}

Facts = Iterator[tuple[str, str]]


class Part(Struct):
    title: str
    facts: list[tuple[str, str]]


def sheet(config: Config, root: Path, key: str, host: str | None, moment: datetime) -> list[Part]:
    """`host` takes the place of the host in each of our addresses."""
    partner, (http, sftp) = config.partners[key], _addresses(config, host)
    inbound, has_as2 = partner.inbound, config.organization.as2 and (partner.inbound.as2 or config.as2_outbound(key))
    parts = {
        "Before you send this": _gaps(config, root, key, http, sftp),
        "Interchange": _interchange(config, partner),
        "AS2": has_as2 and _as2(config, key, http / "as2", moment),
        "SFTP": inbound.sftp and _sftp(inbound.sftp, root, sftp, has_mailbox=_has_mailbox(partner)),
        "Webhook": inbound.webhook and _webhook(config, inbound.webhook, http, key),
        "Documents": _documents(config, key),
        "What we send you": _what_we_send(config, key),
    }
    return [Part(title, listed) for title, facts in parts.items() if (listed := [*(facts or ())])]


def _addresses(config: Config, host: str | None) -> tuple[URL, Address]:
    listen, public = config.listen, config.organization.public
    http = URL(str(public.http or f"{'https' if listen.tls else 'http'}://{listen.http}"))
    sftp = public.sftp or listen.sftp
    try:
        return (http.with_host(host), sftp._replace(host=host)) if host else (http, sftp)
    except ValueError:
        raise CrossdockError("give a host name alone. A port or HTTPS goes in `organization.public`") from None


def _gaps(config: Config, root: Path, key: str, http: URL, sftp: Address) -> Facts:
    """For our own operator: what would keep a partner who follows the sheet from connecting."""
    inbound, public = config.partners[key].inbound, config.organization.public
    if (inbound.as2 or inbound.webhook) and not public.http and _is_local(http.host or ""):
        yield "Our URL", "is one that only this machine can use. Set organization.public.http"
    if inbound.sftp and not public.sftp and _is_local(sftp.host):
        yield "Our SFTP host", "is one that only this machine can use. Set organization.public.sftp"
    if inbound.sftp and not _host_keys(root):
        yield "Our host key", "is missing. It is made when the site first starts"
    if _has_mailbox(config.partners[key]) and not inbound.sftp:
        yield "Its mailbox", "cannot be collected, since the partner has no SFTP account. Give it inbound.sftp"


def _is_local(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return host == "localhost"


def _has_mailbox(partner: Partner) -> bool:
    return partner.outbound is not None and partner.outbound.type == "mailbox"


def _interchange(config: Config, partner: Partner) -> Facts:
    yield from (("Our id", str(one.identity)) for one in config.organization.ids)
    yield from (("Your id", str(one.identity)) for one in partner.ids)
    if partner.scac:
        yield "Your SCAC", partner.scac
    yield "Test traffic", "T in ISA15, or the test flag in UNB"
    yield "Largest file", f"{config.limits.delivery_bytes:,} bytes"


def _https(config: Config) -> Facts:
    if config.listen.tls and config.listen.tls.client_ca:
        yield "TLS", "show a client certificate from the authority that we have agreed"


def _as2(config: Config, key: str, url: URL, moment: datetime) -> Facts:
    ours, theirs, to_them = config.organization.as2, config.partners[key].inbound.as2, config.as2_outbound(key)
    if theirs:
        yield "URL", str(url)
        yield from _https(config)
    yield "Our AS2 id", ours.id if ours else ""
    yield "Your AS2 id", theirs.id if theirs else (to_them and to_them.id) or ""
    if theirs:
        yield from _as2_rules(theirs)
    for one in certificates.inventory(config):
        if one.partner == key and one.state(moment) == "valid":
            yield "Your certificate", f"SHA-256 {one.fingerprint}, valid until {one.not_after:%Y-%m-%d}"
    with suppress(CrossdockError):  # the partner's page says which file is unusable
        for certificate in (one.certificate for one in certificates.our_keys(config)):
            if certificate.is_valid(moment):
                yield (
                    "Our certificate",
                    f"SHA-256 {certificate.fingerprint}, valid until {certificate.not_after:%Y-%m-%d}",
                )
                yield "Its DER, in base64", b64encode(certificate.der).decode()


def _as2_rules(theirs: InboundAs2) -> Facts:
    yield "Signature", "required" if theirs.require_signature else "optional"
    yield "Digests", ", ".join(sorted(DIGESTS, key=lambda name: name != "sha256"))
    yield "Signing keys", "RSA with PKCS #1 v1.5 or PSS, or ECDSA"
    yield "Encryption", "required" if theirs.require_encryption else "optional"
    yield "Ciphers", ", ".join(sorted(CIPHERS, key=lambda name: (name != "aes256-cbc", name == "3des")))
    yield "Key transport", "RSA with PKCS #1 v1.5 or OAEP"
    yield "Compression", "optional, with zlib, before or after signing"
    hosts = sorted({url.host or "" for url in theirs.receipts.urls})  # the rest of a URL may be a secret
    later = f"or asynchronous to exactly a URL that you gave us on {' or '.join(hosts)}"
    yield "MDN", "required" if theirs.require_mdn else "optional. Without one, status 200 is the receipt"
    yield (
        "MDN delivery",
        f"synchronous, {later}" if hosts else "synchronous. For an asynchronous one, give us its URL first",
    )
    yield "MDN signature", "if Disposition-Notification-Options asks for pkcs7-signature"
    digest = "the first in signed-receipt-micalg" if theirs.mic_digest == "requested" else "that of your signature"
    yield "MIC's digest", digest
    yield (
        "Refusals",
        "a negative MDN has status 200 too, so read its Disposition. After a 503 or no answer, send it again",
    )
    yield "Message-ID", "new for each message, and the same when you send one again. It is refused for other content"


def _host_keys(root: Path) -> list[Path]:
    return sorted((root / KEYS).glob("sftp_host_*_key.pub"))


def _sftp(hosted: HostedSftp, root: Path, address: Address, *, has_mailbox: bool) -> Facts:
    yield from (("Host", address.host), ("Port", str(address.port)), ("User name", hosted.username))
    if hosted.password:
        yield "Password", APART
    if hosted.public_keys:
        yield "Key", "the one whose public half you gave us"
    for host_key in map(read_public_key, _host_keys(root)):
        yield "Host key", f"{host_key.get_algorithm()} {host_key.get_fingerprint()}"
    yield "Upload to", "/inbound"
    if hosted.temporary:
        yield "While uploading", f"use a name like {' or '.join(hosted.temporary)}, and then rename the file"
        yield "Final name", "must not be like those, or the file is not taken"
    if has_mailbox:
        yield "Collect from", "/outbound"
        if hosted.collected_when == "removed":
            yield "After collecting", "delete the file. Until you do, it stays listed and we count it as not collected"
        else:
            yield "After collecting", "the file leaves the folder by itself, once you have read all of it"


def _webhook(config: Config, webhook: InboundWebhook, http: URL, key: str) -> Facts:
    yield "URL", f"POST {http / 'webhooks' / key}"
    yield from _https(config)
    yield "Body", "the file's bytes"
    yield "Secret", APART
    yield from webhook_signing.facts(webhook, f"/webhooks/{key}")
    yield "Status 202", "we have it"
    yield "Status 401", "the signature or the timestamp is wrong"
    yield "Status 409", "the event id was used before, for other content"
    yield "Status 503", "send it again later, as you would after no answer"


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


def _what_we_send(config: Config, key: str) -> Facts:
    """Of a URL only the host is given, since the rest may be a secret."""
    match config.partners[key].outbound:
        case OutboundAs2() as to:
            yield "By", f"AS2, to the URL that you gave us on {to.url.host}"
            yield "Signed", f"with {to.digest}" if to.sign else "no"
            yield "Encrypted", f"with {to.cipher}, and RSA {to.key_transport}" if to.encrypt else "no"
            yield "Compressed", "with zlib" if to.compress else "no"
            when = "asynchronous, to the URL in Receipt-Delivery-Option" if to.mdn_url else "synchronous"
            yield "MDN we ask for", "none" if to.mdn == "none" else f"{to.mdn}, and {when}"
        case Webhook() as to:
            yield "By", f"POST, to the URL that you gave us on {to.url.host}. The body is the file"
            if to.auth:
                yield "Our credential", f"{to.auth.header}: {_OUR_CREDENTIALS[to.auth.type]}"
            yield "Repeats", "have the same Idempotency-Key header"
            yield "Answer with", "a 2xx status, once you have stored it"
        case Sftp() as to:
            yield "By", f"SFTP, to {to.path} on {Address(to.host, to.port)}, as {to.username}"
