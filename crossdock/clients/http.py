"""An HTTP request, with TLS verified and no redirect followed."""

import math
import ssl
from base64 import b64encode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from aiohttp import (
    ClientConnectorError,
    ClientError,
    ClientResponse,
    ClientSession,
    ClientTimeout,
    ConnectionTimeoutError,
    DummyCookieJar,
    TCPConnector,
)
from yarl import URL

from crossdock.clients import CallError, NotTakenError, UncertainError

# Servers close a quiet connection after as little as 2 s, and a request that meets the close ends in doubt.
KEEP_ALIVE_SECONDS = 1
# The time to connect runs out before the whole time does, so that we know when nothing was sent.
CONNECT_SHARE = 0.9
LONGEST_RETRY_AFTER = timedelta(days=1)


class StatusError(CallError):
    def __init__(self, host: str, status: int, retry_after: timedelta | None = None) -> None:
        super().__init__(f"{host} answered HTTP {status}")
        self.status, self.retry_after = status, retry_after
        # A 5xx may come after the work is done, a 408 in the middle of it, and a 409 since it was done before.
        self.refused = 400 <= status < 500 and status not in (408, 409)


def session() -> ClientSession:
    """Each endpoint has its own cap, so the pool needs none."""
    pool = TCPConnector(limit=0, keepalive_timeout=KEEP_ALIVE_SECONDS)
    http = ClientSession(connector=pool, cookie_jar=DummyCookieJar())
    http._retry_connection = False  # it would repeat a PUT by itself, and has no public switch
    return http


@asynccontextmanager
async def request(
    http: ClientSession, method: str, url: str, *, within: timedelta, ca_file: Path | None, **options: Any
) -> AsyncIterator[ClientResponse]:
    """Gives a 2xx response. Errors name the host alone, and not in aiohttp's words: a URL often holds a token."""
    host, seconds = urlsplit(url).netloc.rpartition("@")[2], within.total_seconds()
    trust = _trusting(ca_file) if ca_file else True
    try:
        # As it is written: aiohttp would spell its escapes anew, and so break a URL that is signed.
        async with http.request(
            method,
            URL(url, encoded=True),
            timeout=ClientTimeout(total=seconds, connect=seconds * CONNECT_SHARE, ceil_threshold=math.inf),
            allow_redirects=False,
            ssl=trust,
            **options,
        ) as response:
            if not 200 <= response.status < 300:
                raise StatusError(host, response.status, _retry_after(response.headers.get("Retry-After", "")))
            yield response
    except ConnectionTimeoutError:
        raise NotTakenError(f"{host} could not be reached within {seconds * CONNECT_SHARE:g} s") from None
    except TimeoutError:
        raise UncertainError(f"{host} did not answer within {seconds:g} s") from None
    except ClientConnectorError as error:
        raise NotTakenError(f"{host} could not be reached: {error.os_error}") from None
    except ClientError as error:
        raise UncertainError(f"{host} gave no whole answer: {type(error).__name__}") from None
    except ValueError:
        raise CallError(
            f"no request to {host} can be made: look for a line break in a secret, or two passwords"
        ) from None


async def body_of(response: ClientResponse, most: int) -> bytes:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > most:
            raise CallError(f"{response.url.host} answered with more than {most:,} bytes")
    return bytes(body)


def basic(username: str, password: str) -> str:
    return "Basic " + b64encode(f"{username}:{password}".encode()).decode()


def _retry_after(written: str) -> timedelta | None:
    """Seconds, or a date."""
    try:
        if written.isdecimal():
            seconds = float(written)
        else:
            moment = parsedate_to_datetime(written)
            seconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    except ValueError, OverflowError:
        return None
    return timedelta(seconds=min(seconds, LONGEST_RETRY_AFTER.total_seconds())) if seconds > 0 else None


def _trusting(ca_file: Path) -> ssl.SSLContext:
    try:
        return _context(ca_file, ca_file.stat().st_ctime_ns)
    except OSError as error:
        raise CallError(f"cannot use the certificates in {ca_file}: {error.strerror}") from None


@lru_cache(64)
def _context(ca_file: Path, _changed_at: int) -> ssl.SSLContext:
    """aiohttp reuses a connection only for the same context."""
    return ssl.create_default_context(cafile=ca_file)
