"""Retry, split and giving up: what a person can do about a send that has failed."""

from collections.abc import Sequence

from sqlalchemy import Connection

from crossdock.acts import overtaken
from crossdock.acts.approving import SecondPerson
from crossdock.config.approvals import Approvals
from crossdock.config.site import Config
from crossdock.lifecycle import second_person, transitions
from crossdock.lifecycle.states import Authority, RefusedError, SendState
from crossdock.raw import RawStore
from crossdock.records import changes, documents, places, releases, sends
from crossdock.records.acts import Act, Line, Progress
from crossdock.records.schema import now
from crossdock.records.sends import Lane, Purpose, Send
from crossdock.records.shared_drivers import Drivers
from crossdock.sending import originating, packing, turns
from crossdock.site import Settings

_SINCE = {
    SendState.PENDING: "its send is being tried already",
    SendState.SENT: "its send has been delivered",
    SendState.ABANDONED: "its send has been given up",
    SendState.FAILED: "its send has been tried since you saw it, and failed again",
}


def decide(
    connection: Connection, act: Act, drivers: Drivers, lines: Sequence[Line], settings: Settings, raw: RawStore
) -> None:
    """Gives each line its result, or leaves that to its send. All the lines of one send come together."""
    by_send: dict[str, list[Line]] = {}
    for line in lines:
        by_send.setdefault(str(line.send), []).append(line)
    found, carried = sends.by_ids(connection, by_send), releases.in_sends(connection, by_send)
    second, late, moved = SecondPerson(connection, act, lines), [], []
    for name, together in by_send.items():
        send, has_withdrawn = found[name], any(carried[name].values())
        if send.state != SendState.FAILED or send.attempts != together[0].seen:
            late += [line.end(False, _SINCE[SendState(send.state)]) for line in together]
            continue
        try:
            if act.verb == "reject":
                _give_up(connection, send, together)
            else:
                _require_safe(connection, act, send, together, has_withdrawn, settings)
                why = _why_two(connection, act, list(carried[name]), settings.config.approvals)
                if why and not second.has_approved(together, why, *_would(act, send, together)):
                    continue
                driver = drivers.of(together[0].subject)
                if act.verb == "retry":
                    _retry(connection, driver, send, together)
                else:
                    _split(connection, driver, send, together, settings.config, raw)
        except RefusedError as refusal:
            for line in together:
                line.end(False, str(refusal))
        else:
            moved.append(send)
    second.save()
    if act.verb != "split":
        sends.refresh(connection, moved)
    changes.revise(connection, {name for send in moved for name in carried[send.id]}, act.id)
    overtaken.say_by_whom(connection, act.verb, late)


def _require_safe(
    connection: Connection, act: Act, send: Send, lines: list[Line], has_withdrawn: bool, settings: Settings
) -> None:
    if act.verb == "retry":
        _require_own_number(connection, act, send, settings)
        authority = Authority(force=act.force, named=any(line.named for line in lines))
        transitions.retry(send, authority, has_withdrawn=has_withdrawn)
    else:
        is_outdated = releases.has_new_versions(connection, send.id)
        transitions.split(
            send, force=act.force, documents=len(lines), has_withdrawn=has_withdrawn, has_new_versions=is_outdated
        )


def _why_two(connection: Connection, act: Act, carried: list[str], policy: Approvals) -> str | None:
    """Without `force`, a destination gets only once what has been released already."""
    if not act.force:
        return None
    if policy.overrides:
        return second_person.OVERRIDE
    bills = (row for row in documents.by_ids(connection, carried if policy.above else []) if row.effect)
    above = (second_person.above_limit(policy.above, row.currency, row.total, row.net_change) for row in bills)
    return next(filter(None, above), None)


def _would(act: Act, send: Send, lines: list[Line]) -> tuple[str, list[str]]:
    """In words, and the documents that would be sent apart."""
    would = f"the {send.purpose} would go to {send.endpoint} again, which may have it already"
    return would, [line.target for line in lines if line.named and act.verb == "split"]


def _require_own_number(connection: Connection, act: Act, send: Send, settings: Settings) -> None:
    is_guarded = send.outbound and send.purpose != Purpose.ACKNOWLEDGEMENT and not act.force
    if is_guarded and (problem := originating.objection_to_retry(connection, settings.specs, str(send.outbound))):
        raise RefusedError(f"{problem}: to deliver it all the same, use force")


def _retry(connection: Connection, driver: str, send: Send, lines: list[Line]) -> None:
    sends.move(
        connection,
        transitions.SendEvent.RETRIED,
        [send.id],
        allowed_attempts=send.attempts + 1,
        due_at=None,
        queued_at=now(),
        driver=driver,
        # A person has decided, so an intent that was never resolved no longer holds it back.
        memo={name: value for name, value in send.memo.items() if name != "intent"},
    )
    for line in lines:
        line.state, line.summary = Progress.SENDING, f"the {send.purpose} to {send.endpoint} is being tried once more"


def _split(connection: Connection, driver: str, send: Send, lines: list[Line], config: Config, raw: RawStore) -> None:
    """Each part is tried once, so that the result says at once which documents the destination refuses."""
    lane = Lane(driver, send.purpose, send.endpoint)
    names = [line.target for line in lines]
    releases.move_out(connection, send.id, names, lane.driver)
    apart = {line.target for line in lines if line.named} or set(names)
    # What follows a document on its subject must wait for it, and would hold up the rest.
    apart = turns.with_followers(names, apart, places.subjects(connection, names, lane.endpoint, lane.driver))
    rows = packing.to_pack(connection, names)
    bundles = [[row] for row in rows if row.id in apart] + [[row for row in rows if row.id not in apart]]
    packed = packing.pack_bundles(connection, lane, [*filter(None, bundles)], config, raw, attempts=1)
    sends.refresh_dispatch(connection, names)
    for line in lines:
        how = "by itself" if line.target in apart else "with the rest"
        line.state, line.send, line.summary = (
            Progress.SENDING,
            packed[line.target],
            f"it is being sent to {send.endpoint} {how}",
        )


def _give_up(connection: Connection, send: Send, lines: list[Line]) -> None:
    sends.move(connection, transitions.give_up(is_dispatch=send.purpose == Purpose.DISPATCH), [send.id])
    for line in lines:
        line.end(True, f"the {send.purpose} to {send.endpoint} is given up")
