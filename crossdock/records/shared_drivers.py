"""Drivers that see through an act's sends for all of one partner's deliveries, where those are many.

A workflow for each delivery would cost Temporal far more than its sends do. A shared driver that is ended, or meets an
error, hands its rows over to a driver for each delivery, so that work stops and resumes a delivery at a time.
"""

from collections import Counter

from msgspec import Struct
from sqlalchemy import Connection, bindparam, exists, select, union

from crossdock.lifecycle.states import Reply
from crossdock.records.schema import act_lines, deliveries, documents, parked_lanes, places, releases, sends
from crossdock.records.sends import PENDING
from crossdock.runtime import workflow_ids

# Up to this many, each subject of an act has a workflow of its own, and its review is told at once.
FEW_SUBJECTS = 10

_IN_ACT = select(act_lines.c.subject).where(act_lines.c.act == bindparam("act"))
_PARTNERS = select(*deliveries.c["id", "partner"]).where(deliveries.c.id.in_(_IN_ACT))

# Concatenated, so that the database looks by delivery. Its index of drivers has no sends that are sent.
ITS_SENDS = sends.c.delivery.in_(_IN_ACT) & (sends.c.driver.concat("") == bindparam("by"))
_IS_PENDING = PENDING & (sends.c.driver == bindparam("by"))
_IS_UNPACKED = releases.c.send.is_(None) & (releases.c.driver == bindparam("by"))
_WITH_SENDS_LEFT = (
    select(sends.c.delivery).where(_IS_PENDING),
    select(documents.c.delivery).join(releases, releases.c.document == documents.c.id).where(_IS_UNPACKED),
)
_HAS_REPLY_DUE = exists().where(
    documents.c.delivery == sends.c.delivery, documents.c.reply == Reply.DUE, documents.c.dispatch == "dispatched"
)
_SENDING = union(*_WITH_SENDS_LEFT)
_UNFINISHED = union(*_WITH_SENDS_LEFT, select(sends.c.delivery).where(ITS_SENDS, _HAS_REPLY_DUE))

_ITS_DOCUMENTS = select(documents.c.id).where(documents.c.delivery == bindparam("of"))
_HAND_OVER = [
    sends.update().where(_IS_PENDING, sends.c.delivery == bindparam("of")).values(driver=bindparam("to")),
    *(
        table.update()
        .where(table.c.document.in_(_ITS_DOCUMENTS), table.c.send.is_(None), table.c.driver == bindparam("by"))
        .values(driver=bindparam("to"))
        for table in (releases, places)
    ),
]


class Drivers(Struct, frozen=True):
    """Names the workflow that sends what an act leaves for each of its subjects."""

    act: str
    shared: dict[str, str]  # by delivery

    def of(self, subject: str) -> str:
        return self.shared.get(subject) or workflow_ids.send_workflow(subject, self.act)


def of_act(connection: Connection, act: str) -> Drivers:
    rows = connection.execute(_PARTNERS, {"act": act}).all()
    many = {partner for partner, count in Counter(row.partner for row in rows).items() if count > FEW_SUBJECTS}
    shared = {name: workflow_ids.shared_send_workflow(partner, act) for name, partner in rows if partner in many}
    return Drivers(act, shared)


def subjects_of(connection: Connection, driver: str) -> list[str]:
    """What any driver is about. For a shared one, the deliveries in which it has sends left."""
    if not workflow_ids.is_shared(driver):
        return [workflow_ids.subject_of(driver)]
    return sorted(connection.scalars(_SENDING, {"by": driver}))


def unfinished(connection: Connection, driver: str) -> list[str]:
    """The deliveries in which a shared driver has sends left, or turnarounds to write."""
    return sorted(connection.scalars(_UNFINISHED, bound(driver)))


def hand_over(connection: Connection, driver: str) -> list[str]:
    """Gives the drivers that now have its work."""
    act = workflow_ids.occasion_of(driver)
    heirs = {subject: workflow_ids.send_workflow(subject, act) for subject in unfinished(connection, driver)}
    for statement in _HAND_OVER if heirs else ():
        connection.execute(statement, [{"by": driver, "of": subject, "to": heir} for subject, heir in heirs.items()])
    connection.execute(parked_lanes.delete().where(parked_lanes.c.driver == driver))
    return list(heirs.values())


def hand_over_all(connection: Connection) -> None:
    """For format 1, which would make a shared driver's sends, but write none of the turnarounds that follow them."""
    owing = union(select(sends.c.driver).where(PENDING), select(releases.c.driver).where(releases.c.send.is_(None)))
    for driver in filter(workflow_ids.is_shared, connection.scalars(owing).all()):
        hand_over(connection, driver)


def bound(driver: str) -> dict[str, object]:
    """The parameters of `ITS_SENDS`."""
    return {"by": driver, "act": workflow_ids.occasion_of(driver)}
