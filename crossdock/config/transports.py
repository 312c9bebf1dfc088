"""Every way in and out that the configuration can name."""

from collections.abc import Iterator, Mapping
from typing import Annotated

from pydantic import Field

from crossdock.config.as2 import InboundAs2, OutboundAs2
from crossdock.config.endpoint import Folder, Mailbox
from crossdock.config.plex import Plex
from crossdock.config.polls import Poll
from crossdock.config.scripts import Script
from crossdock.config.sftp import HostedSftp, Sftp
from crossdock.config.values import Conflict, Name, Section
from crossdock.config.webhooks import InboundWebhook, Webhook


class Inbound(Section):
    webhook: InboundWebhook | None = None
    sftp: HostedSftp | None = None
    as2: InboundAs2 | None = None
    polls: dict[Name, Poll] = {}


Destination = Annotated[Webhook | Sftp | Folder | Script | Plex, Field(discriminator="type")]
Outbound = Annotated[Mailbox | OutboundAs2 | Webhook | Sftp | Folder | Script, Field(discriminator="type")]


def inbound_conflicts(inbound: Mapping[str, Inbound]) -> Iterator[Conflict]:
    """Two partners that a connection could not tell apart."""
    owners: dict[tuple[str, str], str] = {}
    for key, ways in inbound.items():
        for transport, name in (("sftp", ways.sftp and ways.sftp.username), ("as2", ways.as2 and ways.as2.id)):
            if isinstance(name, str) and (owner := owners.setdefault((transport, name), key)) != key:
                yield ("partners", key, "inbound", transport), f"{owner} goes by {name!r} too"
