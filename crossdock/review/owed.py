"""Answer: what a partner is owed after a replay or an approval goes out, once."""

from sqlalchemy import Connection, case, exists, func, select

from crossdock.config.site import Config
from crossdock.intake import acknowledging, turnarounds
from crossdock.intake.acknowledging import INTERCHANGE
from crossdock.intake.recording import Job
from crossdock.lifecycle.verdict import RELEASED, Answer, Status
from crossdock.records import deliveries
from crossdock.records.documents import Stored
from crossdock.records.schema import documents
from crossdock.review.commands import Result
from crossdock.syntax.envelope import Group
from crossdock.syntax.issues import errors

Place = tuple[int, int]  # the positions of an interchange, and of a group in it
Answered = dict[Place, Result]

# Approved in spite of a fault in its group or interchange. An answer could only reject that envelope, and it too.
_TAKEN_ANYWAY = documents.c.status.in_(RELEASED) & ~documents.c.valid & (documents.c.answer == Answer.NEVER)


class Answerer:
    """`answered` is shared by all the batches of a command, since one acknowledgement serves a whole group."""

    def __init__(
        self, connection: Connection, config: Config, job: Job, drafted: turnarounds.Drafts, answered: Answered
    ) -> None:
        self._connection, self._config, self._job = connection, config, job
        self._drafted, self._answered = drafted, answered
        self._delivery = deliveries.get(connection, job.delivery)
        self._units = {
            _place(group): unit for unit in acknowledging.unanswered(connection, job.delivery) for group in unit
        }

    def act(self, row: Stored) -> Result:
        """Its TA1, its acknowledgement and its turnaround, in that order."""
        results = [self._ta1(row.interchange), self._acknowledgement(row) if row.wants_answer else None]
        said = [result for result in results if result]
        if row.reply == "owed" and row.status in RELEASED and all(result.done for result in said):
            if row.dispatch in ("dispatched", "none"):
                said.append(self._reply(row))
            else:
                said.append(Result(bool(said), f"its {row.turnaround} waits until it has been dispatched"))
        if not said:
            return Result(False, "its sender is owed nothing")
        return Result(said[-1].done, "; ".join(result.summary for result in said), said[-1].detail)

    def _ta1(self, interchange: int) -> Result | None:
        place = (interchange, INTERCHANGE)
        unit = self._units.pop(place, None)
        if unit and not _would_be_untrue(self._connection, self._delivery.id, unit[0]) and self._write(unit):
            self._answered[place] = Result(True, "its TA1 is sent")
        return self._answered.get(place)

    def _acknowledgement(self, row: Stored) -> Result | None:
        place = (row.interchange, row.group)
        if place not in self._answered and (unit := self._units.get(place)):
            self._answered |= dict.fromkeys(map(_place, unit), self._acknowledge(unit))
        return self._answered.get(place)

    def _acknowledge(self, unit: list[Group]) -> Result:
        connection = self._connection
        within = acknowledging.within(self._delivery.id, unit)
        if connection.scalar(select(exists().where(within, _TAKEN_ANYWAY))):
            connection.execute(documents.update().where(within).values(wants_answer=False))
            return Result(False, "no acknowledgement is sent: it would reject a group of which some is approved")
        unattributed = within & acknowledging.UNATTRIBUTED
        if count := connection.scalar(select(func.count()).where(unattributed, documents.c.status == Status.REVIEW)):
            return Result(False, f"its acknowledgement must also speak of {count} held documents: replay those first")
        said = case(((documents.c.status == Status.SUPERSEDED) & documents.c.valid, Answer.ACCEPT), else_=Answer.REJECT)
        connection.execute(documents.update().where(unattributed).values(answer=said))
        if self._write(unit):
            return Result(True, "acknowledged")
        return Result(False, "its headers are too broken for an acknowledgement to name it")

    def _write(self, unit: list[Group]) -> bool:
        return bool(acknowledging.answer(self._connection, self._delivery, [unit], self._config, self._job))

    def _reply(self, row: Stored) -> Result:
        draft = self._drafted.get(row.id, "it became owed only just now: answer again")
        if isinstance(draft, str):
            return Result(False, f"its {row.turnaround} cannot be written", draft)
        turnarounds.reply(self._connection, row, draft, self._config, self._job)
        return Result(True, f"answered with a {row.turnaround}")


def list_ta1s(connection: Connection, subject: str, config: Config) -> None:
    """Mark the documents whose interchange asked for a TA1 that could not be sent then, and can be now."""
    delivery = deliveries.find(connection, subject)
    if delivery is None:
        return
    ours = documents.update().where(documents.c.delivery == subject)
    connection.execute(ours.where(documents.c.ta1_owed).values(ta1_owed=False))
    for asking, *_ in acknowledging.unanswered(connection, subject):
        if (
            asking.position == INTERCHANGE
            and acknowledging.ta1_for(delivery, asking.interchange, config)
            and not _would_be_untrue(connection, subject, asking)
        ):
            known = (documents.c.interchange == asking.interchange.position) & documents.c.partner.is_not(None)
            connection.execute(ours.where(known).values(ta1_owed=True))


def _would_be_untrue(connection: Connection, delivery: str, asking: Group) -> bool:
    """Whether a TA1 would reject an interchange of which some has been approved."""
    inside = (documents.c.delivery == delivery) & (documents.c.interchange == asking.interchange.position)
    return bool(errors(asking.interchange.issues) and connection.scalar(select(exists().where(inside, _TAKEN_ANYWAY))))


def _place(group: Group) -> Place:
    return group.interchange.position, group.position
