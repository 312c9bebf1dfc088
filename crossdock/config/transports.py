"""Every way in and out that the configuration can name."""

from typing import Annotated

from pydantic import Field

from crossdock.config.as2 import InboundAs2, OutboundAs2
from crossdock.config.endpoint import Folder, Mailbox
from crossdock.config.plex import Plex
from crossdock.config.polls import Poll
from crossdock.config.scripts import Script
from crossdock.config.sftp import HostedSftp, Sftp
from crossdock.config.values import Name, Section
from crossdock.config.webhooks import InboundWebhook, Webhook


class Inbound(Section):
    webhook: InboundWebhook | None = None
    sftp: HostedSftp | None = None
    as2: InboundAs2 | None = None
    polls: dict[Name, Poll] = {}


Destination = Annotated[Webhook | Sftp | Folder | Script | Plex, Field(discriminator="type")]
Outbound = Annotated[Mailbox | OutboundAs2 | Webhook | Sftp | Folder | Script, Field(discriminator="type")]
