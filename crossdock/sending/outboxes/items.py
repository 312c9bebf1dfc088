"""One part of an outbox's file, of which a document is made, or with a transform any number."""

from typing import Any, NamedTuple


class Item(NamedTuple):
    place: str  # in the file, as a person would look for it
    value: Any  # JSON, or a `Document` if it is finished EDI
    identity: Any  # JSON that depends on the file alone, and on no setting
    problem: str | None = None  # why it cannot be read
    passed_over: str | None = None  # what it is, if it is no document
