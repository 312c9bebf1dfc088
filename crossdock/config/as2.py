"""AS2 settings."""

from typing import Literal

from pydantic import HttpUrl

from crossdock.config.endpoint import Endpoint
from crossdock.config.values import Section, SitePath


class OurAs2(Section):
    id: str
    keys: tuple[SitePath, ...]


class InboundAs2(Section):
    id: str
    certificates: tuple[SitePath, ...] = ()

    @property
    def receipts(self) -> Endpoint:
        """How asynchronous MDNs are sent to this partner."""
        return Endpoint(type="mdn")


class OutboundAs2(Endpoint):
    type: Literal["as2"]
    url: HttpUrl
