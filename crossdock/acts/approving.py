"""A second person's approval: an act's lines held as requests, let through, or declined."""

from collections.abc import Sequence
from hashlib import sha256

from msgspec.json import encode
from sqlalchemy import Connection

from crossdock.acts import overtaken
from crossdock.lifecycle import second_person
from crossdock.lifecycle.second_person import Intent
from crossdock.records import approvals, changes
from crossdock.records.acts import Act, Line, Progress
from crossdock.records.approvals import Request, Standing

NOT_ASKED = "nothing here waits for a second person"


class SecondPerson:
    """For the lines of one transaction. `save` must follow, once they have their results."""

    def __init__(self, connection: Connection, act: Act, lines: Sequence[Line]) -> None:
        self._connection, self._act, self._standing = connection, act, _standing(connection, lines)
        self._asked: list[Request] = []
        self._approved: list[tuple[Line, Standing]] = []

    def has_approved(self, lines: Sequence[Line], why: str, would: str, effects: object = None) -> bool:
        """Whether the act goes ahead on a document, a delivery, or all the lines of one send. If not, they are ended.

        `why` says why it takes two people. `would` says what it would do, and `effects` hold the rest of that.
        """
        act, first = self._act, self._standing.get(_key(lines[0]))
        digest = sha256(encode((act.verb, act.overrides, would, effects))).hexdigest()
        if second_person.is_second(Intent(act.person, digest), Intent(first.person, first.digest) if first else None):
            assert first
            self._approved += [(line, first) for line in lines]
            return True
        instead = f", since it would not do just what {first.actor} asked for" if first else ""
        for line in lines:
            line.state, line.summary, line.detail = Progress.ASKED, f"it waits for a second person{instead}", why
        # A request on a send is kept under the ids that the second person must name.
        line, named = lines[0], [one.target for one in lines if one.named]
        self._asked += [
            Request(
                target=target,
                send=line.send or "",
                subject=line.subject,
                act=act.id,
                named=bool(named or line.send),
                seen=line.seen + 1 if line.seen is not None and not line.send else line.seen,
                digest=digest,
                why=why,
                would=would,
            )
            for target in named or [_key(line)]
        ]
        return False

    def save(self) -> None:
        """A request revises its document, so that nobody is the second person from a page that did not show it."""
        for line, first in self._approved:
            line.summary += f"; {first.actor} asked for it"
        if ended := {*map(_key, self._asked), *(_key(line) for line, _ in self._approved)}:
            approvals.remove(self._connection, ended)
            approvals.add(self._connection, self._asked)
            changes.revise(self._connection, [one.target for one in self._asked if not one.send], self._act.id)


def decline(connection: Connection, act: Act, lines: Sequence[Line]) -> None:
    """What the request was on stays as it is. Whoever asked may decline too, which withdraws it."""
    standing, late = _standing(connection, lines), []
    for line in lines:
        if (request := standing.get(_key(line))) and request.seen == line.seen:
            asked = " with ".join([request.verb, *["force"] * request.force])
            line.end(True, f"the request by {request.actor} to {asked} is declined")
        else:
            late.append(line.end(False, overtaken.CHANGED if request else NOT_ASKED))
    declined = [line for line in lines if line.is_done]
    approvals.remove(connection, {_key(line) for line in declined})
    changes.revise(connection, [line.target for line in declined if not line.send], act.id)
    overtaken.say_by_whom(connection, act.verb, late)


def _standing(connection: Connection, lines: Sequence[Line]) -> dict[str, Standing]:
    return {_key(one): one for one in approvals.standing_on(connection, {_key(line) for line in lines})}


def _key(one: Line | Request) -> str:
    return one.send or one.target
