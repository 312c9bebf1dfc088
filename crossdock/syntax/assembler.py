"""Segments to groups and documents, with every count and control number checked on the way."""

import re
from functools import lru_cache

from msgspec.structs import replace

from crossdock.syntax import charsets
from crossdock.syntax.canonical import SUBSTITUTE, TERMINATOR
from crossdock.syntax.dialect import Dialect
from crossdock.syntax.document_size import DOCUMENTS, SegmentsSize, check_count
from crossdock.syntax.envelope import (
    ELEMENT,
    SEGMENT,
    Document,
    Group,
    Interchange,
    ReadOptions,
    Received,
    TruncatedError,
    UnreadableError,
    element,
)
from crossdock.syntax.envelope_faults import check_trailer, missing
from crossdock.syntax.issues import Fault, Issue, errors, quoted, summary

_TAG = re.compile("[A-Z][A-Z0-9]{1,2}")
_SUBSTITUTE = SUBSTITUTE.decode()


class Assembler:
    """Takes an interchange's canonical text piece by piece. Only envelope segments are looked at."""

    def __init__(self, dialect: Dialect, interchange: Interchange, options: ReadOptions) -> None:
        self._dialect, self._interchange = dialect, interchange
        self._options, self._size = options, SegmentsSize(f"a {dialect.document_name}", options)
        self._steps = {
            dialect.document_tags[0]: self._open_document,
            dialect.document_tags[1]: self._close_document,
            dialect.group_tags[0]: self._open_group,
            dialect.group_tags[1]: self._close_group,
            dialect.interchange_tags[1]: self._close_interchange,
            **dict.fromkeys(dialect.lone_documents, self._lone_document),
        }
        self._envelope_segments = _pattern(tuple(self._steps))
        self._documents: list[Document] = []
        self._groups: list[Group] = []
        self._group: Group | None = None
        self._group_size = 0
        self._header: list[str] = []
        self._parts: list[bytes] = []  # of the open document
        self._trailer: list[str] | None = None
        self._warned: set[Fault] = set()
        self._strays: list[str] = []  # the tags of segments since the last document
        self.losses: list[str] = []  # word of documents that were meant to be here

    def feed(self, piece: bytes) -> None:
        content, *rest = self._envelope_segments.split(piece)
        self._content(content)
        steps, is_ascii = self._steps, piece.isascii()
        for raw, content in zip(rest[::2], rest[1::2], strict=True):
            segment = (raw.decode() if is_ascii else charsets.text_of(raw, self._interchange)).split(ELEMENT)
            steps[segment[0]](segment, raw)
            if content:
                self._content(content)
        self._size.check(self._parts)
        held = max(len(self._documents), len(self._groups))
        check_count("an interchange", "documents or groups", held, self._options, DOCUMENTS)

    def finish(self, terminated: bool) -> Received:
        """The whole interchange. One that is cut short is refused, with all that was in it."""
        interchange, (opening, closing) = self._interchange, self._dialect.interchange_tags
        if not interchange.header:
            if self._parts or (self._group and self._group.header):
                raise UnreadableError(f"there is no {opening}, and the text ends {self._place()}")
            interchange.issues.append(missing("interchange", Fault.HEADER_MISSING, opening))
        elif self._trailer is None or not (terminated or self._is_whole(self._trailer)):
            interchange.issues.append(missing("interchange", Fault.TRAILER_MISSING, closing))
            raise TruncatedError(
                f"{self._name()} is truncated: it ends {self._place()}, with no {closing}", interchange
            )
        else:
            self._check_interchange(self._trailer)
        self._judge_strays()
        self._judge_empty_groups()
        if not self._documents and (faults := errors(interchange.issues)):
            raise TruncatedError(
                f"{self._name()} holds no {self._dialect.document_name}: {summary(faults)}", interchange
            )
        return Received(interchange, self._documents)

    def _check_interchange(self, trailer: list[str]) -> None:
        """Its trailer counts the groups or, where there need be none and are none, the documents."""
        dialect, interchange = self._dialect, self._interchange
        groups = sum(1 for group in self._groups if group.header)
        grouped = groups or dialect.groups_required
        count, what = (groups, "group") if grouped else (len(self._documents), dialect.document_name)
        interchange.issues += check_trailer("interchange", trailer, count, what, interchange.control)
        if not dialect.groups_required and 0 < groups < len(self._groups):
            interchange.issues.append(missing("interchange", Fault.HEADER_MISSING, dialect.group_tags[0]))

    def _judge_empty_groups(self) -> None:
        """A group is seen only through its documents. If it has lost them all, that must still show."""
        seen = {document.group.position for document in self._documents}
        faults = [issue for group in self._groups if group.position not in seen for issue in group.issues]
        if headless := next((issue for issue in faults if issue.segment == self._dialect.document_tags[0]), None):
            self._interchange.issues.append(replace(headless, level="interchange"))
        elif short := [issue for issue in faults if issue.code in (Fault.COUNT_MISMATCH, Fault.TRAILER_MISSING)]:
            self.losses.append(f"{self._name()} has a group with no {self._dialect.document_name}: {summary(short)}")

    def _judge_strays(self) -> None:
        """One may be a vendor's note. Several in a row may be a document that has lost its header and trailer."""
        if len(self._strays) > 1 and not self.losses:
            tags = " or ".join(self._dialect.document_tags)
            self.losses.append(f"{self._name()} has segments with no {tags} around them, from a {self._strays[0]} on")
        self._strays = []

    def _name(self) -> str:
        interchange = self._interchange
        if not interchange.header:
            return f"an interchange with no {self._dialect.interchange_tags[0]}"
        return f"interchange {quoted(interchange.control)} from {quoted(str(interchange.sender))}"

    def _is_whole(self, trailer: list[str]) -> bool:
        """An unterminated trailer is whole, unless it stops within its control number."""
        control, expected = element(trailer, 2), self._interchange.control
        return control == expected or not expected.startswith(control)

    def _place(self) -> str:
        name = self._dialect.document_name
        if self._parts:
            return f"inside {name} {quoted(self._dialect.identify(self._header)[1])}"
        return f"after {name} {quoted(self._documents[-1].control)}" if self._documents else f"before any {name}"

    def _content(self, text: bytes) -> None:
        if self._parts:
            self._parts.append(text)
            return
        for segment in charsets.text_of(text, self._interchange).split(SEGMENT):
            tag, separator, _ = segment.partition(ELEMENT)
            if segment and tag not in self._dialect.service_segments:
                name = self._dialect.document_name
                self._warn(Fault.STRAY_TEXT, f"the segment {quoted(tag)} stands outside any {name}, and is skipped")
                if separator and _TAG.fullmatch(tag):
                    self._strays.append(tag)
                if len(self._strays) > 1:
                    return

    def _open_document(self, header: list[str], raw: bytes) -> None:
        if self._parts:
            self._close_document(None)
        if self._strays:
            self._judge_strays()
        self._header, self._parts = header, [raw]

    def _close_document(self, trailer: list[str] | None, raw: bytes = b"") -> None:
        opening, closing = self._dialect.document_tags
        if not self._parts:
            # A document has lost its header, so its group may not be answered as if it were whole.
            self._fault_group(missing("group", Fault.HEADER_MISSING, opening, closing))
            self._strays = []
            return
        data = b"".join((*self._parts, TERMINATOR, raw) if trailer else self._parts)
        if len(data) > self._size.safe_bytes:
            self._size.check(self._parts)
        self._parts = []
        kind, control, version = self._dialect.identify(self._header)
        text = self._text(data)
        if trailer:
            issues = check_trailer("document", trailer, text.count(SEGMENT) + 1, "segment", control)
        else:
            issues = [missing("document", Fault.TRAILER_MISSING, closing)]
        if not (kind and control):
            # No acknowledgement can name this document, so it can only be rejected with its whole group.
            fault, lacks = (Fault.CONTROL_MISSING, "control number") if kind else (Fault.TYPE_MISSING, "type")
            self._fault_group(Issue("error", "group", fault, f"there is a {opening} with no {lacks}", opening))
        group = self._group or self._current_group()
        self._documents.append(Document(group, kind, control, version, text, issues))
        self._group_size += 1

    def _lone_document(self, segment: list[str], raw: bytes) -> None:
        if self._parts:
            self._parts += (TERMINATOR, raw)
            return
        group = self._numbered(Group(interchange=self._interchange))
        self._documents.append(Document(group, segment[0], element(segment, 1), "", self._text(raw)))

    def _open_group(self, header: list[str], raw: bytes) -> None:
        self._end_group()
        self._group = self._numbered(self._dialect.read_group(self._interchange, header))
        self._group_size = 0
        if not self._group.control:
            message = f"the {header[0]} has no control number"
            self._group.issues.append(Issue("error", "group", Fault.CONTROL_MISSING, message, header[0]))

    def _close_group(self, trailer: list[str], raw: bytes) -> None:
        if self._parts:
            self._close_document(None)
        if self._group and self._group.header:
            count, self._group.declared_count = self._group_size, element(trailer, 1)
            self._group.issues += check_trailer(
                "group", trailer, count, self._dialect.document_name, self._group.control
            )
        else:
            self._fault_group(missing("group", Fault.HEADER_MISSING, *self._dialect.group_tags))
        self._group = None

    def _close_interchange(self, trailer: list[str], raw: bytes) -> None:
        self._end_group()
        self._trailer = trailer

    def _end_group(self) -> None:
        """Close what is open, for want of its own trailer."""
        if self._parts:
            self._close_document(None)
        if self._group and self._group.header:
            self._group.issues.append(missing("group", Fault.TRAILER_MISSING, self._dialect.group_tags[1]))
        self._group = None

    def _current_group(self) -> Group:
        if self._group is None:
            self._group = self._numbered(Group(interchange=self._interchange))
            if self._dialect.groups_required:
                self._group.issues.append(missing("group", Fault.HEADER_MISSING, self._dialect.group_tags[0]))
        return self._group

    def _numbered(self, group: Group) -> Group:
        self._groups.append(group)
        group.position = len(self._groups)
        return group

    def _fault_group(self, issue: Issue) -> None:
        issues = self._current_group().issues
        if not any(other.code == issue.code for other in issues):
            issues.append(issue)

    def _text(self, data: bytes) -> str:
        declared = self._interchange.charset
        text, charset = charsets.decode(data, declared)
        if charset != declared and not text.isascii() and self._dialect.standard == "edifact":
            self._warn(Fault.CHARACTER_SET, f"the UNB declares {declared}, but the text is read as {charset}")
        if _SUBSTITUTE in text:
            self._warn(Fault.CHARACTER_SET, "the data holds control characters, which are read as U+001A")
        return text

    def _warn(self, fault: Fault, message: str) -> None:
        if fault not in self._warned:
            self._warned.add(fault)
            self._interchange.issues.append(Issue("warning", "interchange", fault, message))


@lru_cache
def _pattern(tags: tuple[str, ...]) -> re.Pattern[bytes]:
    return re.compile(f"{SEGMENT}((?:{'|'.join(tags)})(?![^{ELEMENT}{SEGMENT}])[^{SEGMENT}]*)".encode())
