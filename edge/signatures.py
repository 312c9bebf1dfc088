"""A webhook's HMAC, its timestamp and its event id, wherever the sender's scheme puts them."""

import hmac
import re
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

import msgspec
from aiohttp import web

from crossdock.config.values import SecretError
from crossdock.config.webhooks import BODY, SIGNED_PART, Scheme


class Signed:
    """One request. Its body goes through `macs`, one for each secret, before `matches` is asked."""

    def __init__(self, request: web.Request, scheme: Scheme, secrets: list[str]) -> None:
        self._request, self._scheme = request, scheme
        self.event = request.headers.get(scheme.id_header or "", "")
        self.timestamp = request.headers.get(scheme.timestamp_header or "", "")
        if scheme.timestamp_prefix:
            self.timestamp = next(iter(_after(scheme.timestamp_prefix, self.timestamp)), "")
        self._offered = _after(scheme.prefix, request.headers.get(scheme.header, ""))
        before, _, self._after_body = scheme.signed.partition(BODY)
        keys = (key for secret in secrets for key in _keys(secret, scheme))
        self.macs = [hmac.new(key, self._filled(before), scheme.digest) for key in keys]

    @property
    def is_complete(self) -> bool:
        scheme = self._scheme
        return bool(
            self._offered and (self.event or not scheme.id_header) and (self.timestamp or not scheme.timestamp_header)
        )

    def matches(self) -> bool:
        is_hex = self._scheme.encoding == "hex"
        offered = [_bytes(one).lower() if is_hex else _bytes(one).rstrip(b"=") for one in self._offered]
        for mac in self.macs:
            mac.update(self._filled(self._after_body))
            ours = mac.hexdigest().encode() if is_hex else b64encode(mac.digest()).rstrip(b"=")
            if any(hmac.compare_digest(ours, theirs) for theirs in offered):
                return True
        return False

    def is_recent(self, moment: float, seconds: float) -> bool:
        if not self._scheme.timestamp_header:
            return True
        try:
            if self._scheme.timestamp_format == "iso8601":
                written = datetime.fromisoformat(self.timestamp)
                sent = written.replace(tzinfo=written.tzinfo or UTC).timestamp()
            else:
                sent = float(self.timestamp) / (1000 if self._scheme.timestamp_format == "milliseconds" else 1)
        except ValueError:
            return False
        return abs(moment - sent) <= seconds

    def _filled(self, template: str) -> bytes:
        request = self._request
        known = {"id": self.event, "timestamp": self.timestamp, "method": request.method, "path": request.raw_path}

        def part(found: re.Match[str]) -> str:
            return known[found[1]] if found[1] in known else request.headers.get(found[1].removeprefix("header:"), "")

        return _bytes(SIGNED_PART.sub(part, template))


def id_in(body: bytes, field: str) -> str | None:
    """The text or whole number at a path such as `event.id`. The rest of the JSON is skipped, not built."""
    value = msgspec.Raw(body.removeprefix(b"\xef\xbb\xbf"))
    try:
        for key in field.split("."):
            value = msgspec.json.decode(value, type=dict[str, msgspec.Raw])[key]
        return str(msgspec.json.decode(value, type=str | int)) or None
    except ValueError, KeyError, RecursionError:
        return None


def _after(prefix: str, header: str) -> list[str]:
    """A header may list several values, as it does while a secret is being changed."""
    return re.findall(rf"(?:^|[\s,;]){re.escape(prefix)}([^\s,;]+)", header)


def _keys(secret: str, scheme: Scheme) -> list[bytes]:
    if keys := [key for key in _readings(secret, scheme.secret_encoding) if key]:
        return keys
    raise SecretError(f"a webhook's secret is not written as {scheme.secret_encoding}")


def _readings(secret: str, encoding: str) -> Iterator[bytes]:
    """`whsec_` marks base64. Senders of Standard Webhooks differ on whether a secret without it is, so both count."""
    if encoding == "text" or (encoding == "whsec" and not secret.startswith("whsec_")):
        yield _bytes(secret)
    encoded = secret.removeprefix("whsec_")
    with suppress(ValueError):
        if encoding == "hex":
            yield bytes.fromhex(secret)
        elif encoding != "text":
            yield b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
