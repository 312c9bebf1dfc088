"""What the lifecycle is given, and what it gives back."""

from enum import StrEnum

from msgspec import Struct

from crossdock.assessment.plan import Cause


class Status(StrEnum):
    ACCEPTED = "accepted"
    REVIEW = "review"
    DUPLICATE = "duplicate"
    APPROVED = "approved"
    REJECTED = "rejected"
    SUPERSEDED = "superseded"


RELEASED = (Status.ACCEPTED, Status.APPROVED)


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


class Release(Struct, frozen=True):
    """One document on its way to one destination. It has no `send` until it is packed into one."""

    destination: str
    send: str | None = None
    state: SendState = SendState.PENDING
    version: int = 1
    awaited: bool | None = None  # by its turnaround, if it has one
    withdrawn: bool = False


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
    version: int = 1  # the one that `data` is
    versions: dict[int, bytes | None] = {}  # all of them, once there is more than one


class Rivals(Struct, frozen=True):
    """The other documents that hold the claims which this one would make."""

    same_content: str | None = None
    same_business_key: str | None = None

    @property
    def first(self) -> str | None:
        return self.same_content or self.same_business_key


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
    releases: tuple[Release, ...] = ()
    withdraws: tuple[Release, ...] = ()  # from sends that have failed


class RefusedError(Exception):
    """The event cannot be honoured, and nothing changes. The message holds nothing of any document."""


class OvertakenError(RefusedError):
    """There is nothing left to do, most likely since somebody else has done it."""
