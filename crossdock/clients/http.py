"""An HTTP request, with TLS verified and no redirect followed."""

import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from aiohttp import ClientConnectorError, ClientError, ClientResponse, ClientSession, ClientTimeout

from crossdock.clients import CallError, UncertainError


class StatusError(CallError):
    def __init__(self, host: str, status: int) -> None:
        super().__init__(f"{host} answered HTTP {status}")
        self.status = status


@asynccontextmanager
async def request(
    http: ClientSession, method: str, url: str, *, within: timedelta, ca_file: Path | None, **options: Any
) -> AsyncIterator[ClientResponse]:
    """Gives a 2xx response. Errors name the host alone, and not in aiohttp's words: a URL often holds a token."""
    host, seconds = urlsplit(url).netloc.rpartition("@")[2], within.total_seconds()
    trust = _trusting(ca_file) if ca_file else True
    try:
        async with http.request(
            method, url, timeout=ClientTimeout(total=seconds), allow_redirects=False, ssl=trust, **options
        ) as response:
            if not 200 <= response.status < 300:
                raise StatusError(host, response.status)
            yield response
    except TimeoutError:
        raise UncertainError(f"{host} did not answer within {seconds:g} s") from None
    except ClientConnectorError as error:
        raise CallError(f"{host} could not be reached: {error.os_error}") from None
    except ClientError as error:
        raise UncertainError(f"{host} gave no whole answer: {type(error).__name__}") from None
    except ValueError:
        raise CallError(
            f"no request to {host} can be made: look for a line break in a secret, or two passwords"
        ) from None


def _trusting(ca_file: Path) -> ssl.SSLContext:
    try:
        return _context(ca_file, ca_file.stat().st_ctime_ns)
    except OSError as error:
        raise CallError(f"cannot use the certificates in {ca_file}: {error.strerror}") from None


@lru_cache(64)
def _context(ca_file: Path, _changed_at: int) -> ssl.SSLContext:
    """aiohttp reuses a connection only for the same context."""
    return ssl.create_default_context(cafile=ca_file)
