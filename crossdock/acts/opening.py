"""A request stored as an act. That fixes what it is on, so that nothing which comes or changes later is touched."""

from sqlalchemy import Connection

from crossdock.acts import targets
from crossdock.acts.requests import ActRequest, first_with_id
from crossdock.acts.signals import Command
from crossdock.errors import CrossdockError
from crossdock.records import acts, deliveries, documents, events
from crossdock.records.acts import Act, Line


def open_act(connection: Connection, request: ActRequest) -> Act:
    """The same id again gives the first act, and stores nothing."""
    if request.problem:
        raise CrossdockError(request.problem)
    if first := first_with_id(connection, request):
        return first
    if documents.existing(connection, [request.id]) or deliveries.find(connection, request.id):
        raise CrossdockError(f"{request.id} is a record's id: an act needs one of its own")
    act = request.new_act()
    acts.add(connection, act, targets.lines_for(connection, request))
    return act


def open_signalled(connection: Connection, command: Command) -> Act:
    """Nobody waits for the answer to a signal, so one that is wrong goes on the record too."""
    request = ActRequest.of_command(command)
    if first := first_with_id(connection, request):
        return first
    # A worker of format 1 may have begun it, and left only events.
    begun = {event.document or command.subject for event in events.of_command(connection, command.id)}
    if problem := command.malformed or request.problem:
        lines = [Line(subject=command.subject, target=command.subject).end(False, f"nothing was done: {problem}")]
    elif begun and not (request.ids or request.all):
        lines = []
    else:
        lines = [line for line in targets.lines_for(connection, request) if line.target not in begun]
    act = request.new_act()
    acts.add(connection, act, lines)
    return act
