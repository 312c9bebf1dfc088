"""Credentials that would cross a network unencrypted. They load all the same, since the network may be private."""

from collections.abc import Iterator
from contextlib import suppress

from pydantic import HttpUrl, ValidationError

from crossdock.config.alerts import AlertWebhook
from crossdock.config.as2 import AsyncMdns, OutboundAs2
from crossdock.config.plex import PlexMailbox
from crossdock.config.site import Config
from crossdock.config.values import SecretError, Section, is_loopback, sections_of
from crossdock.config.webhooks import Signature, Webhook

ADVICE = "use an https:// address"


def credentials_in_the_clear(config: Config) -> Iterator[tuple[str, str]]:
    """Each section's place, and what is wrong. Only the host is named, since the rest of a URL may be secret."""
    for place, section in sections_of("", config):
        urls, has_credentials = _requests_of(section)
        for url in urls:
            is_exposed = url.scheme == "http" and not is_loopback(url.host or "")
            if is_exposed and (has_credentials or url.username or url.password):
                yield place, f"its credentials go to {url.host} by plain HTTP, so they can be read on the way"


def _requests_of(section: Section) -> tuple[tuple[HttpUrl, ...], bool]:
    """Where they go, and whether they carry a secret. A signature, as a bucket's requests have too, reveals none."""
    match section:
        case Webhook():
            return (section.url,), not isinstance(section.auth, Signature | None)
        case OutboundAs2():
            return (section.url,), bool(section.password)
        case AsyncMdns():
            return section.urls, bool(section.password)
        case PlexMailbox():
            return (section.url,), True
        case AlertWebhook():
            with suppress(SecretError, ValidationError):
                return (HttpUrl(section.url.reveal()),), True
    return (), False
