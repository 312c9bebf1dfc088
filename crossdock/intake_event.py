"""The one message that every transport ends in."""

from datetime import datetime

from msgspec import Struct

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

    @classmethod
    def of(cls, delivery: Delivery, scac: str | None) -> "IntakeEvent":
        return cls(
            delivery=delivery.id,
            transport=delivery.transport,
            partner=delivery.partner,
            scac=scac,
            dedup_key=delivery.key,
            sha256=delivery.sha256,
            size=delivery.size,
            content_type=delivery.content_type,
            received_at=delivery.received_at,
        )
