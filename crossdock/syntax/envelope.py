"""Interchanges, groups and documents, as X12 and EDIFACT both have them.

A document's text is held in *canonical form*: the partner's delimiters are replaced by ASCII's four
separator characters, and line breaks, padding and release characters are gone. Nothing after the reader
needs to know how a file was punctuated. The text of an XML or JSON document is that document, indented,
and that of one from a table is its header and its rows.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Final

from msgspec import Struct

from crossdock.errors import CrossdockError
from crossdock.syntax.issues import Issue

SEGMENT: Final = "\x1c"
ELEMENT: Final = "\x1d"
REPETITION: Final = "\x1e"
COMPONENT: Final = "\x1f"

# Not all that `str.strip` takes for white space, which includes the separators.
BLANKS: Final = " \t\xa0"

ACKNOWLEDGEMENTS: Final = frozenset({"997", "999", "TA1", "CONTRL"})
XML_STANDARDS: Final = ("ubl", "cii", "cxml", "xml")


class UnreadableError(CrossdockError):
    """An interchange that is cut short, or whose header cannot be read. None of its documents counts."""


class TruncatedError(UnreadableError):
    """The header was read, so the sender can be told."""

    def __init__(self, message: str, interchange: Interchange) -> None:
        super().__init__(message)
        self.interchange = interchange


def too_deep(syntax: str, nesting: int) -> UnreadableError:
    return UnreadableError(f"the {syntax} is nested deeper than the limit of {nesting} levels (limits.nesting)")


class Delimiters(Struct, frozen=True):
    """The punctuation of one interchange, as it was on the wire. Empty means that there is none."""

    segment: bytes = b""
    element: bytes = b""
    component: bytes = b""
    repetition: bytes = b""
    release: bytes = b""
    decimal: bytes = b"."


class Identity(Struct, frozen=True):
    qualifier: str
    id: str

    def __str__(self) -> str:
        return f"{self.qualifier}/{self.id}" if self.qualifier else self.id


class Interchange(Struct, kw_only=True):
    """An ISA or UNB. A syntax with no envelope of its own has one with little in it."""

    standard: str
    position: int = 1
    member: str | None = None  # its file's name within a container
    sender: Identity | None = None
    receiver: Identity | None = None
    control: str = ""
    version: str = ""
    test: bool = False
    acknowledgement_requested: bool = False
    charset: str = "utf-8"
    delimiters: Delimiters = Delimiters()
    header: list[str] = []
    issues: list[Issue] = []


class Group(Struct, kw_only=True):
    """A GS or UNG. Documents that stand in none have one with an empty `header`."""

    interchange: Interchange
    position: int = 1
    type: str = ""
    sender: str = ""
    receiver: str = ""
    control: str = ""
    version: str = ""
    declared_count: str = ""
    header: list[str] = []
    issues: list[Issue] = []


class Document(Struct, gc=False):
    """A transaction set or message. `text` runs from its header to its trailer."""

    group: Group
    type: str
    control: str
    version: str
    text: str
    issues: list[Issue] = []

    @property
    def standard(self) -> str:
        return self.group.interchange.standard

    @property
    def envelope_issues(self) -> list[Issue]:
        return self.group.interchange.issues + self.group.issues + self.issues

    def segments(self) -> list[list[str]]:
        """Each segment as its tag and elements, so that `segment[2]` is element 02."""
        return [segment.split(ELEMENT) for segment in self.text.split(SEGMENT)]


class Source(Struct):
    """The file that an interchange stood in, once containers and JSON envelopes are taken off."""

    file: bytes = b""
    span: slice | None = None  # of an X12 or EDIFACT interchange, counted in UTF-8 if the file is in UTF-16


class Received(Struct):
    """A whole interchange and its documents, in order."""

    interchange: Interchange
    documents: list[Document]
    source: Source | None = None  # only with the option `keep_sources`


class ReadOptions(Struct, frozen=True):
    """Limits, and what a partner's files do that their headers do not say."""

    segment_bytes: int = 1_000_000
    nesting: int = 64
    encoding: str | None = None
    repetition: bool | None = None
    document_bytes: int = 128_000_000
    document_parts: int = 500_000  # segments, XML elements, or JSON objects and lists
    container_members: int = 10_000
    container_bytes: int = 256_000_000
    container_depth: int = 6
    pdf_seconds: float = 10
    keep_sources: bool = False
    # Gives the `Layout` of each spec that may read a table. It is called only for a file that may be one.
    layouts: Callable[[], Sequence[Any]] | None = None


def element(segment: list[str], index: int) -> str:
    """One element without its padding, or nothing if the segment ends before it."""
    return segment[index].strip(BLANKS) if index < len(segment) else ""


def component(composite: str, index: int) -> str:
    """One component, counted from 1, of an element's first repetition."""
    return picking(index)(composite)


@cache
def picking(index: int) -> Callable[[str], str]:
    """`component` with its index settled, since mapping asks for little else."""

    def first(composite: str) -> str:
        return composite.partition(COMPONENT)[0].partition(REPETITION)[0].strip(BLANKS)

    def later(composite: str) -> str:
        if COMPONENT not in composite:
            return ""
        parts = composite.partition(REPETITION)[0].split(COMPONENT, index)
        return parts[index - 1].strip(BLANKS) if index <= len(parts) else ""

    return first if index == 1 else later
