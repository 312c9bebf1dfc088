"""Whatever waits for a person in one delivery, or for one document of our own."""

from msgspec import Struct
from sqlalchemy import Connection, bindparam, exists, or_, select, text, union

from crossdock.config.site import Config
from crossdock.intake.turnarounds import READY
from crossdock.records import deliveries, outbound
from crossdock.records.claims import HELD
from crossdock.records.schema import documents, now, sends
from crossdock.records.sends import ABOUT
from crossdock.review.stalled import stalled_drivers

MOST_IDS_SHOWN = 10

# Spelt out so that the database can see that its partial index applies.
OWED_ACKNOWLEDGEMENT = (text("(documents.acknowledgement = 'none' AND documents.wants_answer OR documents.ta1_owed)"),)
OWED_REPLY = (*READY, documents.c.reply == "owed")

_ITS = documents.c.delivery == bindparam("of")
_HELD = select(*documents.c["id", "cause", "partner"]).where(_ITS, HELD).order_by(documents.c.serial)
_OWED = union(
    *(select(documents.c.serial, documents.c.id).where(_ITS, *owed) for owed in (OWED_ACKNOWLEDGEMENT, OWED_REPLY))
)
_FAILED = select(sends.c.id).where(ABOUT, sends.c.state == "failed").order_by(sends.c.serial)
_ANYTHING = select(
    or_(*(exists().where(_ITS, *waits) for waits in ((HELD,), OWED_ACKNOWLEDGEMENT, OWED_REPLY)), _FAILED.exists())
)


class Several(Struct):
    count: int
    first: list[str]


class Waiting(Struct, kw_only=True):
    partner: str = ""
    approvers: list[str] = []
    held: dict[str, Several] = {}  # by cause
    failed_sends: Several | None = None
    owed: Several | None = None
    unreadable: bool = False
    stuck: bool = False

    @property
    def states(self) -> list[str]:
        found = {
            "held": self.held,
            "send_failed": self.failed_sends,
            "answer_owed": self.owed,
            "unreadable": self.unreadable,
            "stuck": self.stuck,
        }
        return [*(state for state, holds in found.items() if holds), *self.held]


def look(connection: Connection, subject: str, config: Config) -> Waiting:
    delivery = deliveries.find(connection, subject)
    source = delivery or outbound.find(connection, subject)
    held: dict[str, list[str]] = {}
    partners = [source.partner] if source else []
    for name, cause, partner in connection.execute(_HELD, {"of": subject}):
        held.setdefault(cause, []).append(name)
        partners.append(partner)
    known = [config.partners[key] for key in dict.fromkeys(partners) if key in config.partners]
    return Waiting(
        partner=partners[0] if partners else "",
        approvers=[address for partner in known for address in partner.approver],
        held={cause: Several(len(ids), ids[:MOST_IDS_SHOWN]) for cause, ids in held.items()},
        failed_sends=_several(failed_sends(connection, subject)),
        owed=_several(owed_answers(connection, subject)),
        unreadable=bool(delivery and delivery.error and delivery.status != "dismissed"),
        stuck=bool(stalled_drivers(connection, now() - config.alerts.stuck_after, subject)),
    )


def anything_in(connection: Connection, delivery: str) -> bool:
    """Whether any of its documents or sends waits: all that a delivery which went well needs to ask."""
    return bool(connection.scalar(_ANYTHING, {"of": delivery}))


def held_documents(connection: Connection, delivery: str) -> list[str]:
    return list(connection.scalars(_HELD, {"of": delivery}))


def failed_sends(connection: Connection, subject: str) -> list[str]:
    return list(connection.scalars(_FAILED, {"of": subject}))


def owed_answers(connection: Connection, delivery: str) -> list[str]:
    """The documents whose sender is owed an acknowledgement or a turnaround."""
    return [name for _, name in sorted(connection.execute(_OWED, {"of": delivery}))]


def _several(ids: list[str]) -> Several | None:
    return Several(len(ids), ids[:MOST_IDS_SHOWN]) if ids else None
