"""Answer: what a partner is owed after a replay or an approval goes out, once."""

from sqlalchemy import Connection, case, func, select

from crossdock.config.site import Config
from crossdock.decision.verdict import RELEASED, Answer, Status
from crossdock.records import answering, deliveries, replying
from crossdock.records.documents import Stored
from crossdock.records.recording import Job
from crossdock.records.schema import documents
from crossdock.review.commands import Result
from crossdock.syntax.envelope import Group


class Answerer:
    def __init__(self, connection: Connection, config: Config, job: Job, drafted: replying.Drafts) -> None:
        self._connection, self._config, self._job, self._drafted = connection, config, job, drafted
        self._delivery = deliveries.get(connection, job.delivery)
        units = answering.unanswered(connection, job.delivery)
        self._units = {(group.interchange.position, group.position): unit for unit in units for group in unit}
        self._tried: dict[int, Result] = {}

    def act(self, row: Stored) -> Result:
        """One acknowledgement serves a whole group, and a turnaround follows it."""
        results = []
        asking = self._units.pop((row.interchange, answering.INTERCHANGE), None)
        if asking and answering.answer(self._connection, self._delivery, [asking], self._config, self._job):
            results.append(Result(True, "its TA1 is sent"))
        if row.wants_answer and (unit := self._units.get((row.interchange, row.group))):
            if id(unit) not in self._tried:
                self._tried[id(unit)] = self._acknowledge(unit)
            results.append(self._tried[id(unit)])
        if row.reply == "owed" and row.status in RELEASED and all(result.done for result in results):
            if row.dispatch in ("dispatched", "none"):
                results.append(self._reply(row))
            else:
                results.append(Result(bool(results), f"its {row.turnaround} waits until it has been dispatched"))
        if not results:
            return Result(False, "its sender is owed nothing")
        return Result(results[-1].done, "; ".join(result.summary for result in results), results[-1].detail)

    def _acknowledge(self, unit: list[Group]) -> Result:
        unattributed = answering.unattributed(self._delivery.id, unit)
        if count := self._connection.scalar(
            select(func.count()).where(*unattributed, documents.c.status == Status.REVIEW)
        ):
            return Result(False, f"its acknowledgement must also speak of {count} held documents: replay those first")
        said = case(((documents.c.status == Status.SUPERSEDED) & documents.c.valid, Answer.ACCEPT), else_=Answer.REJECT)
        self._connection.execute(documents.update().where(*unattributed).values(answer=said))
        if answering.answer(self._connection, self._delivery, [unit], self._config, self._job):
            return Result(True, "acknowledged")
        return Result(False, "its headers are too broken for an acknowledgement to name it")

    def _reply(self, row: Stored) -> Result:
        draft = self._drafted.get(row.id, "it became owed only just now: answer again")
        if isinstance(draft, str):
            return Result(False, f"its {row.turnaround} cannot be written", draft)
        replying.reply(self._connection, row, draft, self._config, self._job)
        return Result(True, f"answered with a {row.turnaround}")
