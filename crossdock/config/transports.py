"""Every way in and out that the configuration can name."""

from typing import Annotated

from pydantic import AfterValidator, Field

from crossdock.config.as2 import InboundAs2, OutboundAs2
from crossdock.config.endpoint import FOR_DESTINATIONS, Endpoint, Folder, Mailbox
from crossdock.config.forwarding import ToPartner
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


def _for_a_partner[E: Endpoint](outbound: E) -> E:
    for name in sorted(outbound.model_fields_set.intersection(FOR_DESTINATIONS)):
        raise ValueError(f"`{name}` is for a destination: a partner is sent what its spec writes")
    return outbound


Destination = Annotated[Webhook | Sftp | Folder | Script | Plex | ToPartner, Field(discriminator="type")]
Outbound = Annotated[
    Mailbox | OutboundAs2 | Webhook | Sftp | Folder | Script,
    Field(discriminator="type"),
    AfterValidator(_for_a_partner),
]
