"""An operator's command, as it travels through a review workflow. It holds ids, and nothing of any document."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

Act = Literal["approve", "reject", "replay", "retry", "answer"]
ACTS: tuple[Act, ...] = get_args(Act)

MOST_IDS = 5000
MOST_REASONS = 5


class Request(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A signal's payload."""

    documents: Annotated[list[Annotated[str, Meta(max_length=100)]], Meta(max_length=MOST_IDS)] = []
    all: bool = False
    force: bool = False
    redispatch: bool = False
    by: Annotated[str, Meta(max_length=200)] = ""
    note: Annotated[str, Meta(max_length=2000)] = ""


class Command(Struct, frozen=True, kw_only=True):
    id: str
    subject: str  # the delivery, or the document of our own, that the review is about
    act: str
    request: Request = Request()
    filtered: bool = False  # its ids came from a search, so nobody has named them
    malformed: str | None = None

    @property
    def explicit(self) -> bool:
        return bool(self.request.documents) and not self.filtered

    @property
    def problem(self) -> str | None:
        """Why it cannot be carried out at all."""
        request = self.request
        if self.malformed:
            return self.malformed
        if request.all and request.documents:
            return "name documents or say `all`, not both"
        if (request.force or request.redispatch) and not self.explicit:
            return "`force` and `redispatch` need documents named by their ids, and never go with `all` or a filter"
        if request.redispatch and self.act not in ("approve", "replay"):
            return "`redispatch` goes with approve or replay"
        return None


class Result(Struct, frozen=True):
    """What came of a command for one document or send. `summary` may go into a workflow's history."""

    done: bool
    summary: str
    detail: str = ""


class Outcome(Struct):
    done: int = 0
    refused: int = 0
    reasons: list[str] = []


class RefusedError(Exception):
    """The command cannot be honoured for this document. The message holds nothing of its content."""
