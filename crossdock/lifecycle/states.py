"""What the lifecycle is given, and what it gives back."""

from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from crossdock.assessment.plan import Cause
from crossdock.bills.facts import ZERO, Purpose
from crossdock.bills.rules import Rule
from crossdock.matching.rules import Matched

NOTHING_OWED = ZERO
LOOK_ALIKES = (Cause.SENT_AGAIN, Cause.SUSPECTED_DUPLICATE)


class Status(StrEnum):
    ACCEPTED = "accepted"
    REVIEW = "review"
    DUPLICATE = "duplicate"
    APPROVED = "approved"
    REJECTED = "rejected"
    SUPERSEDED = "superseded"


RELEASED = (Status.ACCEPTED, Status.APPROVED)


class Takes(StrEnum):
    """What an act takes, beyond itself, to be tried on a document."""

    NOTHING = "yes"
    FORCE = "`force`"
    REDISPATCH = "`redispatch`"
    ITS_ID = "its own id"
    ITS_ID_ALONE = "by its id alone, or `force`"
    NEVER = "no"


class Answer(StrEnum):
    """What a 997, 999 or CONTRL says of the document, if its group gets one."""

    NEVER = "never"
    REJECT = "reject"
    ACCEPT = "accept"


class Reply(StrEnum):
    """How far its turnaround has come."""

    NONE = "none"
    DUE = "due"  # written by itself, once the document has reached the destinations that it waits for
    OWED = "owed"  # written when an operator says `answer`
    WRITTEN = "written"


class SendState(StrEnum):
    PENDING = "pending"
    SENT = "sent"
    FAILED = "failed"
    ABANDONED = "abandoned"


class State(Struct, frozen=True, kw_only=True):
    """The columns of a document's row that only the lifecycle sets."""

    status: Status
    cause: Cause | None = None
    note: str | None = None
    duplicate_of: str | None = None
    related_to: str | None = None
    has_claims: bool = False
    answer: Answer = Answer.NEVER
    wants_answer: bool = False  # whether its group is acknowledged for its sake
    acknowledgement: str = "none"  # pending until it is written, and from then on the state of its send
    turnaround: str | None = None
    reply: Reply = Reply.NONE
    # Only a bill has the rest.
    rule: str | None = None  # by which it was stopped from being paid twice
    purpose: Purpose | None = None  # as it counts. Its facts have the one that it states, which `replace` overrules
    effect: str | None = None
    adjusts: str | None = None
    chain: str | None = None  # the id that a bill and its adjustments share, where that is not its own
    net_change: str | None = None  # while it is held: what its release would change


POSTING = ("purpose", "effect", "adjusts", "chain", "net_change")


class Release(Struct, frozen=True):
    """One document on its way to one destination. It has no `send` until it is packed into one."""

    destination: str
    send: str | None = None
    state: SendState = SendState.PENDING
    version: int = 1
    awaited: bool | None = None  # by its turnaround, if it has one
    withdrawn: bool = False
    part: bytes | None = None  # what its destination's transform made of it


class Later(NamedTuple):
    """A document on the same subject that was received after one, and that a destination has or may have."""

    id: str
    type: str
    kind: str | None
    destination: str
    has_arrived: bool = True


class Record(Struct, frozen=True, kw_only=True):
    """All that the records say of a document which an operator acts on."""

    state: State
    fingerprint: str
    business_key: str | None = None
    data: bytes | None = None  # its mapped object
    was_sound: bool = True
    told_rejected: bool = False  # in its group's acknowledgement, or with its whole interchange in a TA1
    correction: str | None = None  # of one that we rejected: a later document with its number
    releases: tuple[Release, ...] = ()
    later: tuple[Later, ...] = ()
    version: int = 1  # the one that `data` is
    versions: dict[int, bytes | None] = {}  # all of them, once there is more than one


class Match(NamedTuple):
    rival: str
    rule: Rule
    pays_twice: bool = True  # False: the bill takes its rival's place, as a second correction does


class Concern(NamedTuple):
    """Why a person must look at a bill, whatever its route says, and what it then takes to release it."""

    says: str
    takes: Takes = Takes.NOTHING
    rule: str | None = None  # by which it would be paid twice
    rival: str | None = None  # beside this one


class Comparison(Struct, frozen=True):
    """A bill beside the others that stand."""

    purpose: Purpose
    net_change: str
    adjusts: str | None = None
    chain: str | None = None
    look_alike: Match | None = None
    concern: Concern | None = None
    companion: str | None = None  # an earlier bill for its shipment, with other charges
    replaces_released: str | None = None  # a released bill that it would take the place of
    adopts: tuple[str, ...] = ()  # adjustments that came before it
    is_settled: bool = False  # it has been released already


class Rivals(Struct, frozen=True):
    """The other documents that hold the claims which this one would make, or that it looks like."""

    same_content: str | None = None
    same_business_key: str | None = None
    repeats: str | None = None  # one with its content, after which the partner said something else
    shares_content: bool = False  # with one that it is no duplicate of
    passes_key: bool = False  # its business key is held by what is plainly another bill
    held_history: str | None = None  # a copy that another system has paid, and that is held here
    bill: Comparison | None = None
    matched: Matched | None = None  # with its tender or order, where its route asks for that

    @property
    def look_alike(self) -> Match | None:
        return self.bill.look_alike if self.bill else None

    @property
    def stopped_by(self) -> tuple[str | None, str | None]:
        """The one to look at beside it if it is held, and for a bill the rule by which it would be paid twice."""
        if self.held_history:
            return self.held_history, None
        if not self.bill:
            return self.repeats or self.same_business_key, None
        match, concern = self.bill.look_alike, self.bill.concern
        if match:
            return match.rival, match.rule.name if match.pays_twice else None
        return (concern.rival, concern.rule) if concern else (None, None)

    @property
    def first(self) -> str | None:
        """Of those that it would be paid beside."""
        if self.same_content or not self.bill:
            return self.same_content or self.same_business_key
        match = self.bill.look_alike
        return match.rival if match and match.pays_twice else self.held_history


class Authority(Struct, frozen=True, kw_only=True):
    """What an operator said along with an act, and how the document was chosen."""

    force: bool = False
    redispatch: bool = False
    named: bool = False  # by its own id, and not by a filter, a group or its delivery
    alone: bool = False  # the act is on nothing else

    @property
    def may_pay_twice(self) -> bool:
        return self.force and self.named


class Change(Struct, frozen=True, kw_only=True):
    """A document's new state, and the effects that are committed with it."""

    state: State
    summary: str = ""  # for the operator. It holds nothing of the document, so it may go into a history
    detail: str = ""
    done: bool = True  # False: it did not go as the operator asked
    revises: bool = True  # False: it is as it was, so what other operators have seen of it still holds
    override: str | None = None  # one that nobody had to spell out
    takes_mapping: bool = True  # the record now shows the document as it was just assessed
    new_version: int | None = None  # the number under which that assessment is kept
    version: int = 1  # the one that the record shows
    frees_claims: bool = False
    claims: tuple[str, ...] = ()
    shares_claims: bool = False  # taken beside another's, so that they outlast the first holder's
    adopts: tuple[str, ...] = ()  # bills that join its chain
    releases: tuple[Release, ...] = ()
    withdraws: tuple[Release, ...] = ()  # from sends that have failed


class RefusedError(Exception):
    """The event cannot be honoured, and nothing changes. The message holds nothing of any document."""

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail  # which may


class OvertakenError(RefusedError):
    """There is nothing left to do, most likely since somebody else has done it."""
