"""What came of a send, put on its row, on its documents, and on the result of any act that waits for it."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection

from crossdock.lifecycle import transitions
from crossdock.lifecycle.states import SendState
from crossdock.lifecycle.transitions import SendEvent
from crossdock.records import acts, recipients, sends
from crossdock.records.places import Freed
from crossdock.records.recipients import Recipient
from crossdock.records.sends import Attempt, Purpose, Send
from crossdock.runtime import workflow_ids


def record_attempts(connection: Connection, tried: Sequence[Attempt]) -> Freed:
    """Gives the subjects on which a document has been delivered."""
    alike, freed = defaultdict(list), []
    for attempt in tried:
        send = attempt.send
        event = transitions.after_attempt(delivered=attempt.error is None, another_is_due=bool(attempt.again_at))
        count, allowed = send.attempts + attempt.made, send.allowed_attempts + 1 if attempt.is_spared else None
        alike[event, count, allowed, attempt.again_at, attempt.error].append(send.id)
    for (event, count, allowed, due_at, error), ids in alike.items():
        more = {"allowed_attempts": allowed} if allowed else {}
        freed += sends.move(connection, event, ids, attempts=count, due_at=due_at, last_error=error, **more)
    # In any state: another worker's attempt may have been refused meanwhile, and have failed the send.
    sends.put_in_doubt(connection, [attempt.send.id for attempt in tried if attempt.error and not attempt.refused])
    sends.add_attempts(connection, tried)
    _after_ending(connection, [attempt.send for attempt in tried if not attempt.again_at])
    _note_outages(connection, tried)
    return freed


def confirm(connection: Connection, send: Send, error: str | None = None) -> None:
    """Word from the other side, which came by another way and may have come late."""
    event = SendEvent.REJECTED_LATER if error else SendEvent.DELIVERED
    if send.state in event.applies_in:
        sends.move(connection, event, [send.id], due_at=None, last_error=error)
        _after_ending(connection, [send])
        if not error:
            recipients.came_up(connection, Recipient.of(send.purpose, send.endpoint))


def _note_outages(connection: Connection, tried: Sequence[Attempt]) -> None:
    """A recipient is down from a send that fails for good until one that is delivered. MDNs go to another address."""
    by_recipient = defaultdict(list)
    for attempt in tried:
        if attempt.send.purpose != Purpose.RECEIPT:
            by_recipient[Recipient.of(attempt.send.purpose, attempt.send.endpoint)].append(attempt)
    for recipient, its in by_recipient.items():
        if any(attempt.error is None for attempt in its):
            recipients.came_up(connection, recipient)
        elif failed := [attempt.at for attempt in its if not attempt.again_at]:
            recipients.went_down(connection, recipient, min(failed))
        if asked := [attempt.retry_after for attempt in its if attempt.retry_after]:
            recipients.wait_until(connection, recipient, max(asked))


def _after_ending(connection: Connection, ended: Sequence[Send]) -> None:
    sends.refresh(connection, ended)
    by_acts = [send.id for send in ended if workflow_ids.is_send_workflow(send.driver)]
    for name, lines in acts.being_sent(connection, by_acts).items() if by_acts else ():
        act, latest = acts.find(connection, name), sends.by_ids(connection, by_acts)
        assert act
        for line in lines:
            send = latest[str(line.send)]
            if send.state == SendState.SENT:
                line.end(True, f"the {send.purpose} to {send.endpoint} is delivered")
            else:
                line.end(False, f"the {send.purpose} to {send.endpoint} failed again", send.last_error or "")
        acts.save_results(connection, act, lines)
