"""What X12 and EDIFACT each tell the one lexer and the one assembler about themselves."""

from collections.abc import Callable
from dataclasses import dataclass

from crossdock.syntax.envelope import Group, Interchange, ReadOptions

# A line break may fall anywhere in a wrapped file, even within a tag.
BREAKS = rb"[\r\n]*+"


def wrapped(tag: bytes) -> bytes:
    """A pattern for a tag, however it is wrapped."""
    return b"".join(bytes([letter]) + BREAKS for letter in tag)


@dataclass(frozen=True, eq=False)
class Dialect:
    standard: str
    document_name: str
    interchange_tags: tuple[str, str]
    group_tags: tuple[str, str]
    document_tags: tuple[str, str]
    groups_required: bool
    # Segments that may stand between the interchange's header and its groups.
    lone_documents: tuple[str, ...]
    service_segments: tuple[str, ...]
    # Segments whose last element is raw bytes, by the number of elements before the one that counts them.
    binary_segments: dict[str, int]

    # From the first bytes of an interchange: its header, and where that header's terminator begins.
    read_interchange: Callable[[bytes, ReadOptions], tuple[Interchange, int]]
    read_group: Callable[[Interchange, list[str]], Group]
    # From a document's header: its type, control number and version.
    identify: Callable[[list[str]], tuple[str, str, str]]
