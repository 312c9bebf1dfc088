"""An operator's sending of our own documents: a new one, or a stored one again. Forcing either can take two people."""

from msgspec.structs import replace
from sqlalchemy import Connection

from crossdock.acts.approving import SecondPerson
from crossdock.acts.requests import ActRequest, first_with_id
from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.lifecycle.second_person import OVERRIDE
from crossdock.lifecycle.states import RefusedError
from crossdock.records import acts, approvals, outbound
from crossdock.records.acts import Act, Line, Progress
from crossdock.records.outbound import Outgoing
from crossdock.runtime import workflow_ids
from crossdock.sending import originating
from crossdock.sending.originating import Draft, Queued
from crossdock.site import Settings

SEND = "send"


def send_new(connection: Connection, config: Config, drafted: Draft, actor: str, person: str | None) -> Queued | Line:
    """A line, if it waits for a second person. The request is on the document whose number it would take."""
    order = drafted.request.order
    may_take_two = order.force and config.approvals.overrides
    others = originating.with_same_number(connection, drafted) if may_take_two else []
    problem = originating.objection(drafted, others)
    if not problem or originating.repeat_of(connection, config, drafted.request):
        return originating.originate(connection, config, drafted, actor)

    holder = next(other.written for other in others if other.holds_number)
    act = ActRequest(verb=SEND, actor=actor, person=person, ids=[holder.id], force=True).new_act()
    line = _line_on(holder, named=False).end(True, "a new document is sent under its number")
    would = f"a new {holder.type} would go to {order.partner} under this number, written by {drafted.request.spec.name}"
    if not _has_approved(connection, act, line, OVERRIDE, would, (drafted.request.digest, order.key)):
        return line
    queued = originating.originate(connection, config, drafted, actor)
    acts.add(connection, replace(act, finished_at=act.made_at), [line])
    return queued


def send_again(connection: Connection, settings: Settings, request: ActRequest) -> Queued | Line:
    """Once for the request's id. A line, if it waits for a second person."""
    [name] = request.ids
    if first_with_id(connection, request) and (written := outbound.find(connection, name)):
        if asked := acts.lines_of(connection, request.id, Progress.ASKED):
            return asked[0]
        return Queued(written, workflow_ids.send_workflow(written.delivery or name, request.id), new=False)
    if (problem := originating.objection_to_again(connection, settings, name)) and not request.force:
        raise CrossdockError(f"{problem}: to send it all the same, use `crossdock send --again {name} --force`")

    act, written = request.new_act(), originating.stored(connection, name)
    line = _line_on(written, named=True).end(True, f"{name} is queued again, as it was")
    if request.force and settings.config.approvals.overrides:
        originating.carrier_to_send_again(connection, settings.config, name)
        why = OVERRIDE + (f". Without `force` it is refused: {problem}" if problem else "")
        if not _has_approved(connection, act, line, why, f"it would go to {written.partner} again, as it was", problem):
            return line
    approvals.remove(connection, [name])
    queued = originating.send_again(connection, settings, name, request.id, request.actor)
    acts.add(connection, act, [line])
    return queued


def _has_approved(connection: Connection, act: Act, line: Line, why: str, would: str, effects: object) -> bool:
    """If not, the act is stored as a request, and has nothing left to do."""
    second = SecondPerson(connection, act, [line])
    try:
        is_second = second.has_approved([line], why, would, effects)
    except RefusedError as refusal:
        raise CrossdockError(str(refusal)) from None
    second.save()
    if not is_second:
        acts.add(connection, replace(act, finished_at=act.made_at), [line])
    return is_second


def _line_on(written: Outgoing, *, named: bool) -> Line:
    return Line(subject=written.delivery or written.id, target=written.id, named=named)
