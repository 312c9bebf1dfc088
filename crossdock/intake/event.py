"""The one message that every transport ends in."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import force_setattr

from crossdock.assessment.batches import SMALL_BYTES
from crossdock.config.site import Config
from crossdock.records.deliveries import Delivery


class IntakeEvent(Struct, frozen=True, kw_only=True):
    """It refers to bytes that are stored already, and holds nothing of them."""

    delivery: str
    transport: str
    partner: str
    scac: str | None = None
    dedup_key: str
    sha256: str
    size: int
    content_type: str | None = None
    received_at: datetime
    # Whether its steps are local activities. The workflow takes this from here, so the limit can change under it.
    local: bool | None = None

    def __post_init__(self) -> None:
        if self.local is None:  # an event of format 1, whose workflow had this limit written into it
            force_setattr(self, "local", self.size <= 32_000)

    @classmethod
    def of(cls, delivery: Delivery, config: Config) -> IntakeEvent:
        partner = config.partners.get(delivery.partner)
        return cls(
            delivery=delivery.id,
            transport=delivery.transport,
            partner=delivery.partner,
            scac=partner.scac if partner else None,
            dedup_key=delivery.key,
            sha256=delivery.sha256,
            size=delivery.size,
            content_type=delivery.content_type,
            received_at=delivery.received_at,
            local=delivery.size <= SMALL_BYTES,
        )
