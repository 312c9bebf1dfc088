"""What an operator asks for, whether by command, page, API or signal."""

import re
from collections.abc import Mapping, Sequence
from hashlib import sha256
from secrets import token_hex

from msgspec import Struct, field
from msgspec.json import encode
from sqlalchemy import Connection

from crossdock.acts.signals import ACT_ID, Command
from crossdock.errors import CrossdockError
from crossdock.records import acts
from crossdock.records.acts import Act
from crossdock.records.documents import Filter
from crossdock.records.recipients import Recipient

UNNAMED = "a signal"


class ReusedIdError(CrossdockError):
    pass


def new_id() -> str:
    return "a" + token_hex(10)[:19]


class ActRequest(Struct, frozen=True, kw_only=True):
    """On `ids`, or else on whatever matches `which` and waits for the act."""

    id: str = field(default_factory=new_id)
    verb: str
    actor: str
    person: str | None = None  # the console user who has proved to be the actor. A name that is only given is none
    note: str = ""
    force: bool = False
    redispatch: bool = False
    ids: Sequence[str] = ()
    named: bool = True  # False: the ids were chosen as a group, and not one by one
    seen: Mapping[str, int] = {}  # by id: its revision when the operator looked. By default, as it is now
    all: bool = False  # all that waits in the deliveries among `ids`
    which: Filter | None = None
    to: Recipient | None = None  # for `retry`: all that has failed there
    within: str | None = None  # a signal reaches only its own review's subject

    @classmethod
    def of_command(cls, command: Command) -> ActRequest:
        signal = command.request
        return cls(
            id=signal.id or command.id,
            verb=command.act,
            actor=signal.by or UNNAMED,
            note=signal.note,
            force=signal.force,
            redispatch=signal.redispatch,
            ids=signal.documents,
            named=not command.filtered,
            all=signal.all,
            within=command.subject,
        )

    @property
    def digest(self) -> str:
        """Of what is asked, and not of who asks or why."""
        asked = (self.verb, self.force, self.redispatch, self.ids, self.named, self.all, self.which, self.within)
        return sha256(encode((*asked, self.to) if self.to else asked)).hexdigest()

    @property
    def problem(self) -> str | None:
        """Why it cannot be carried out at all."""
        if not re.fullmatch(ACT_ID, self.id):
            return "an act's id has up to 64 letters, digits, - and _"
        if self.to and (self.verb != "retry" or self.ids or self.which):
            return "a destination or partner to send to goes with `retry`, and with no ids or filter"
        if self.within and self.all and self.ids:
            return "name documents or say `all`, not both"
        if self.redispatch and self.verb not in ("approve", "replay"):
            return "`redispatch` goes with approve or replay"
        in_bulk = self.all or not (self.ids and self.named)
        if in_bulk and (self.redispatch or (self.force and self.verb not in ("approve", "replay"))):
            override = "`redispatch`" if self.redispatch else f"`force` with `{self.verb}`"
            return f"{override} could pay twice, so it needs ids, and never goes with `all` or a filter"
        if self.verb == "split" and self.which is not None:
            return "`split` needs the id of a delivery, a send or a document"
        return None

    def new_act(self) -> Act:
        return Act(
            id=self.id,
            verb=self.verb,
            actor=self.actor[:200],
            person=self.person,
            note=self.note[:2000] or None,
            force=self.force,
            redispatch=self.redispatch,
            request=self.digest,
        )


def first_with_id(connection: Connection, request: ActRequest) -> Act | None:
    """The act that this request repeats."""
    first = acts.find(connection, request.id)
    if first and first.request != request.digest:
        raise ReusedIdError(f"the id {request.id} belongs to another act: `{first.verb}` by {first.actor}")
    return first
