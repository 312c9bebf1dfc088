"""Acts on a delivery as a whole: reading it again, dismissing it, and resuming work that has stopped."""

from sqlalchemy import Connection

from crossdock.acts import overtaken
from crossdock.acts.approving import SecondPerson
from crossdock.acts.on_answers import list_ta1s
from crossdock.config.approvals import Approvals
from crossdock.config.site import Config
from crossdock.lifecycle.second_person import OVERRIDE
from crossdock.lifecycle.states import RefusedError
from crossdock.records import deliveries, stalls
from crossdock.records.acts import Act, Line
from crossdock.records.schema import now
from crossdock.runtime.workflow_ids import is_shared


def dismiss(connection: Connection, line: Line, act: Act, policy: Approvals) -> None:
    """Its bytes stay, and so does whatever was read of them."""
    delivery = deliveries.get(connection, line.subject)
    if delivery.status != "failed":
        overtaken.say_by_whom(connection, "reject", [line.end(False, f"the delivery is {delivery.status} already")])
    elif (
        delivery.documents is not None and not act.force and _has_stopped(connection, delivery.workflow_id, delivery.id)
    ):
        line.end(False, "its documents are recorded, and may be owed sends: `retry` it, or use `force`")
    else:
        second, takes_two = SecondPerson(connection, act, [line]), policy.overrides and act.force
        try:
            if not takes_two or second.has_approved([line], OVERRIDE, "the failed delivery would be dismissed"):
                stalls.clear(connection, delivery.workflow_id, status="failed")
                deliveries.dismiss(connection, delivery.id)
                line.end(True, "the failed delivery is dismissed")
        except RefusedError as refusal:
            line.end(False, str(refusal))
        second.save()


def why_not_reread(connection: Connection, subject: str) -> str | None:
    delivery = deliveries.get(connection, subject)
    if _has_stopped(connection, delivery.workflow_id, subject):
        return "its work has stopped, and a replay would not take it up: use `retry`"
    if delivery.pruned_at or delivery.status not in ("failed", "dismissed"):
        return "only a delivery that has failed is read again: name its documents"
    return None


def after_rereading(connection: Connection, line: Line, config: Config) -> None:
    delivery = deliveries.finish(connection, line.subject)
    owes_ta1 = list_ta1s(connection, line.subject, config)
    ta1 = "; its sender is owed a TA1, which `answer` sends" if owes_ta1 else ""
    if delivery.error:
        line.end(owes_ta1, f"it is still unreadable{ta1}", delivery.error)
    else:
        line.end(True, f"it is read, and has {delivery.documents} documents{ta1}")


def drivers_to_resume(connection: Connection, subject: str) -> list[str]:
    """Those that stopped at an error are made ready to run again."""
    stopped = [stoppage.driver for stoppage in stalls.stopped(connection, subject)]
    for driver in stopped:
        stalls.clear(connection, driver, status="received")
    return list(dict.fromkeys([*stopped, *stalls.stalled_drivers(connection, now(), subject)]))


def after_resuming(connection: Connection, line: Line, drivers: list[str], started: list[str]) -> None:
    if started:
        deliveries.note_progress(connection, line.subject)
        line.end(True, "its work is resumed")
    elif shared := next(filter(is_shared, drivers), None):
        advice = "If that has been ended, `retry` resumes this delivery once it is shown as stopped"
        line.end(False, f"its sends go with other deliveries' in the workflow {shared}. {advice}")
    elif drivers:
        line.end(False, "its workflow is still running, and goes on by itself: its history says what it waits for")
    else:
        overtaken.say_by_whom(connection, "retry", [line.end(False, "it has no work left")])


def _has_stopped(connection: Connection, driver: str, subject: str) -> bool:
    return any(stoppage.driver == driver for stoppage in stalls.stopped(connection, subject))
