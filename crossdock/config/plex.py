"""A mailbox in Plex."""

from typing import Literal

from pydantic import HttpUrl

from crossdock.config.endpoint import Endpoint
from crossdock.config.values import Secret, Section, SitePath


class PlexMailbox(Section):
    url: HttpUrl  # no default: Plex has a test service and a live one, and neither may be reached by accident
    api_key: Secret
    customer_id: str
    mailbox_id: str
    ca_file: SitePath | None = None


class Plex(Endpoint, PlexMailbox):
    is_safe_to_repeat = False

    type: Literal["plex"]
    status: str = "New"
    per: Literal["document"] = "document"
    content: Literal["original"] = "original"
