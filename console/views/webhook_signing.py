"""How a partner is to sign a webhook, in words that are enough to write the code from."""

from collections.abc import Iterator

from crossdock.config.webhooks import SIGNED_PART, InboundWebhook, Scheme

_KEYS = {
    "whsec": "take whsec_ off the secret's start and decode the rest from base64. Without whsec_, use it as it is",
    "base64": "decode the secret from base64",
    "hex": "decode the secret from hex",
    "text": "the secret's own bytes, in UTF-8",
}
_TIMES = {
    "seconds": "whole seconds since 1970-01-01 UTC",
    "milliseconds": "whole milliseconds since 1970-01-01 UTC",
    "iso8601": "ISO 8601, such as 2026-09-14T08:30:00Z",
}


def facts(webhook: InboundWebhook, path: str) -> Iterator[tuple[str, str]]:
    """`path` is the request's as it reaches us, without any prefix that a proxy takes off."""
    scheme = webhook.scheme
    yield "HMAC key", _KEYS[scheme.secret_encoding]
    yield "Signature", f"HMAC-{scheme.digest.upper()} of {scheme.signed}, in {scheme.encoding}"
    yield from ((f"{{{part}}}", _meaning(part, path)) for part in dict.fromkeys(SIGNED_PART.findall(scheme.signed)))
    yield from _headers(scheme)
    if scheme.timestamp_header:
        yield "Timestamp", _TIMES[scheme.timestamp_format]
        seconds = webhook.tolerance.total_seconds()
        yield "Its tolerance", f"{seconds:g} seconds either side of our clock, so sign each attempt anew"
    if scheme.id_field:
        yield "Event id field", f"{scheme.id_field}, in a body of JSON"
    if scheme.id_header or scheme.id_field:
        yield "Event id", "new for each file, and the same when you send one again"
    else:
        yield "Event id", "none. The same body again counts as a repeat"


def _meaning(part: str, path: str) -> str:
    meanings = {
        "body": "the body's exact bytes, before any Content-Encoding",
        "id": "the event id, as you send it",
        "timestamp": "the timestamp, as you send it",
        "method": "POST",
        "path": path,
    }
    return meanings.get(part, f"the value of the header {part.removeprefix('header:')}, as you send it")


def _headers(scheme: Scheme) -> Iterator[tuple[str, str]]:
    signature, timestamp = f"{scheme.prefix}<signature>", f"{scheme.timestamp_prefix}<timestamp>"
    is_shared = scheme.header.lower() == (scheme.timestamp_header or "").lower()
    yield "Signature header", f"{scheme.header}: {f'{timestamp},' * is_shared}{signature}"
    if scheme.timestamp_header and not is_shared:
        yield "Timestamp header", f"{scheme.timestamp_header}: {timestamp}"
    if scheme.id_header:
        yield "Event id header", f"{scheme.id_header}: <id>"
