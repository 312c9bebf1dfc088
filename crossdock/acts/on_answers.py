"""Answer: what a partner is owed after a replay or an approval goes out, once."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from crossdock.acts import overtaken
from crossdock.acts.on_documents import PRUNED
from crossdock.config.site import Config
from crossdock.intake import acknowledging, turnarounds
from crossdock.lifecycle.answers import late_answer, ta1_for
from crossdock.lifecycle.releases import holding_up_turnaround
from crossdock.lifecycle.states import RELEASED, Reply, SendState, Status
from crossdock.lifecycle.transitions import AnswerEvent
from crossdock.records import deliveries, documents, envelopes, events, pause, releases
from crossdock.records.acts import Line
from crossdock.records.deliveries import Delivery, Job
from crossdock.records.documents import Stored
from crossdock.records.envelopes import INTERCHANGE, Unit
from crossdock.site import Settings
from crossdock.syntax.envelope import Group
from crossdock.syntax.issues import errors

Place = tuple[int, int]  # the positions of an interchange, and of a group in it


class Said(NamedTuple):
    done: bool
    summary: str
    detail: str = ""


class Answerer:
    """For one act on one delivery. It outlasts a batch, since one acknowledgement serves a whole group."""

    def __init__(self, settings: Settings, act: str, job: Job) -> None:
        self._settings, self._act, self._job = settings, act, job
        self._said: dict[Place, Said] = {}

    def answer(self, connection: Connection, lines: Sequence[Line], drafted: turnarounds.Drafts) -> None:
        """Gives each line its result."""
        delivery = deliveries.get(connection, self._job.delivery)
        if delivery.pruned_at or pause.reason(connection):
            for line in lines:
                line.end(
                    False, PRUNED if delivery.pruned_at else "sends are paused after a restore: see `crossdock resume`"
                )
            return
        units = {_place(group): unit for unit in envelopes.unanswered(connection, delivery.id) for group in unit}
        rows = {row.id: row for row in documents.by_ids(connection, [line.target for line in lines])}
        latest, late = events.latest_in(connection, delivery.id, ["answer"]), []
        for line in lines:
            row = rows.get(line.target)
            if row is None:
                places = [place for place in units if place[1] == INTERCHANGE]
            elif line.seen == row.revision:
                places = [(row.interchange, INTERCHANGE), *([(row.interchange, row.group)] if row.wants_answer else [])]
            else:
                late.append(line.end(False, overtaken.CHANGED))
                continue
            said = [*filter(None, (self._acknowledge(connection, delivery, place, units) for place in places))]
            if (
                row
                and row.reply in (Reply.DUE, Reply.OWED)
                and row.status in RELEASED
                and all(one.done for one in said)
            ):
                said.append(self._turn_around(connection, delivery, row, drafted, after_another=bool(said)))
            if said:
                line.end(said[-1].done, "; ".join(dict.fromkeys(one.summary for one in said)), said[-1].detail)
            elif latest and latest.command == self._act and not line.named:  # by this act, before an interruption
                line.end(True, "acknowledged with its group")
            else:
                late.append(line.end(False, "its sender is owed nothing"))
        overtaken.say_by_whom(connection, "answer", late)

    def _acknowledge(
        self, connection: Connection, delivery: Delivery, place: Place, units: dict[Place, Unit]
    ) -> Said | None:
        if place not in self._said and (unit := units.get(place)):
            if place[1] != INTERCHANGE:
                self._said |= dict.fromkeys(map(_place, unit), self._of_groups(connection, delivery, unit))
            elif _is_true(connection, delivery.id, unit) and (state := self._write(connection, delivery, unit)):
                self._said[place] = _written(state, "TA1", "its TA1 is sent")
        return self._said.get(place)

    def _of_groups(self, connection: Connection, delivery: Delivery, unit: Unit) -> Said:
        if envelopes.has_released_in_spite_of_it(connection, delivery.id, unit):
            envelopes.mark_documents(connection, delivery.id, unit, AnswerEvent.ACKNOWLEDGEMENT_DROPPED.value)
            return Said(False, "no acknowledgement is sent: it would reject a group of which some is approved")
        unknown = envelopes.unattributed(connection, delivery.id, unit)
        if count := sum(row.status == Status.REVIEW for row in unknown):
            return Said(False, f"its acknowledgement must also speak of {count} held documents: replay those first")
        envelopes.set_answers(connection, {row.id: late_answer(row.status, valid=row.valid) for row in unknown})
        if state := self._write(connection, delivery, unit):
            return _written(state, "acknowledgement", "acknowledged")
        return Said(False, "its headers are too broken for an acknowledgement to name it")

    def _write(self, connection: Connection, delivery: Delivery, unit: Unit) -> str | None:
        return next(iter(acknowledging.answer(connection, delivery, [unit], self._settings.config, self._job)), None)

    def _turn_around(
        self, connection: Connection, delivery: Delivery, row: Stored, drafted: turnarounds.Drafts, after_another: bool
    ) -> Said:
        action = self._settings.plan(delivery, documents.document_of(row)).action
        if awaited := holding_up_turnaround(releases.of_documents(connection, [row.id])[row.id], action):
            return Said(after_another, f"its {row.turnaround} waits until it has reached {', '.join(awaited)}")
        draft = drafted.get(row.id, "it became owed only just now: answer again")
        if isinstance(draft, str):
            return Said(False, f"its {row.turnaround} cannot be written", draft)
        state = turnarounds.reply(connection, row, draft, self._settings.config, self._job)
        return _written(state, row.turnaround, f"answered with a {row.turnaround}")


def _written(state: str, what: str, once_sent: str) -> Said:
    """What goes to a mailbox is sent at once. Anything else is tried for a day, which no operator waits for."""
    return Said(True, once_sent if state == SendState.SENT else f"its {what} is written, and queued for the partner")


def list_ta1s(connection: Connection, subject: str, config: Config) -> bool:
    """Mark the interchanges that asked for a TA1 which could not be sent then, and can be now. Says if any is."""
    asking = [unit for unit in envelopes.unanswered(connection, subject) if unit[0].position == INTERCHANGE]
    owed = {}
    for unit in asking:
        found = ta1_for(config, deliveries.get(connection, subject).partner, unit[0].interchange)
        owed[unit[0].interchange.position] = found[0] if found and _is_true(connection, subject, unit) else None
    envelopes.owe_ta1s(connection, subject, owed)
    return any(owed.values())


def _is_true(connection: Connection, delivery: str, asking: Unit) -> bool:
    """A TA1 may not reject an interchange of which some has been approved."""
    rejects = errors(asking[0].interchange.issues)
    return not (rejects and envelopes.has_released_in_spite_of_it(connection, delivery, asking))


def _place(group: Group) -> Place:
    return group.interchange.position, group.position
