"""Clients for the places that we send to: a module for each `type`, imported when it is first used."""

from importlib import import_module

from crossdock.clients import CallError
from crossdock.config.endpoint import Endpoint
from crossdock.endpoints.transmission import SendError, Transmission
from crossdock.errors import CrossdockError


async def deliver(endpoint: Endpoint, transmission: Transmission) -> None:
    """One attempt. It returns if the other side has the body, and otherwise raises `SendError`."""
    try:
        await import_module(f"{__name__}.{endpoint.type}").deliver(endpoint, transmission)
    except SendError:
        raise
    except CallError as error:
        raise SendError(str(error), refused=error.refused, retry_after=error.retry_after) from None
    except CrossdockError as error:
        raise SendError(str(error)) from None
