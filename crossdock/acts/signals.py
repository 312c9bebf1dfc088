"""An act as it travels through a review workflow. It holds ids, and nothing of any document."""

from typing import Annotated

from msgspec import Meta, Struct

MOST_IDS = 5000
MOST_REASONS = 5

ACT_ID = "[A-Za-z0-9_-]{1,64}"
ActId = Annotated[str, Meta(pattern=f"^{ACT_ID}$", description="The same id again does nothing.")]
Ids = Annotated[list[Annotated[str, Meta(max_length=100)]], Meta(max_length=MOST_IDS)]
Note = Annotated[str, Meta(max_length=2000)]


class Signal(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A signal's payload."""

    documents: Ids = []
    all: bool = False
    force: bool = False
    redispatch: bool = False
    by: Annotated[str, Meta(max_length=200)] = ""
    note: Note = ""
    id: ActId | None = None


class Command(Struct, frozen=True, kw_only=True):
    id: str
    subject: str  # the delivery, or the document of our own, that the review is about
    act: str
    request: Signal = Signal()
    filtered: bool = False  # its ids came from a search, so nobody has named them
    malformed: str | None = None


class Tally(Struct):
    done: int = 0
    refused: int = 0
    reasons: list[str] = []
    sending: int = 0
    act: str = ""  # its id
    untold: bool = False  # its subjects are many, and their reviews have yet to hear of it
