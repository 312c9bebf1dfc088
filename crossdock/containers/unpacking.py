"""A container taken apart, down to the files that are no containers."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from crossdock.containers import archives
from crossdock.containers.allowance import Allowance, DamagedError
from crossdock.containers.detection import HEAD_BYTES, PDF, kind_of, unopened_kind
from crossdock.containers.scratch import Member, Scratch, Span
lazy from crossdock.containers.multipart import in_multipart
lazy from crossdock.containers.pdf import in_pdf

LONGEST_NAME = 200


class File(NamedTuple):
    name: str  # with those of the containers around it, as in `bills.tar/a.pdf/factur-x.xml`. The outermost has none
    content: Span | str  # or why there is none
    media_type: str | None = None  # of a PDF or an office file
    embedded: tuple[File, ...] = ()  # in a PDF
    inflated: int = 0  # the bytes in an office file, which count only if it is read


def unpack(name: str, span: Span, scratch: Scratch, allowance: Allowance) -> list[File]:
    """All of it before any is read, since a limit refuses the whole."""
    return _Unpacker(scratch, allowance).files(name, span, 0)


class _Unpacker:
    def __init__(self, scratch: Scratch, allowance: Allowance) -> None:
        self._scratch, self._allowance = scratch, allowance
        self._names: dict[str, int] = {}

    def files(self, name: str, content: Span | str, depth: int) -> list[File]:
        try:
            return [File(name, content)] if isinstance(content, str) else self._opened(name, content, depth + 1)
        except DamagedError as error:
            return [File(name, str(error))]

    def _opened(self, name: str, span: Span, depth: int) -> list[File]:
        scratch, allowance, head = self._scratch, self._allowance, span.head(HEAD_BYTES)
        match kind_of(head):
            case "gzip":
                allowance.require_depth(depth)
                return self.files(name, archives.in_gzip(span, scratch, allowance), depth)
            case "zip":
                with archives.open_zip(span, allowance) as archive:
                    if media_type := archives.office_type(archive, span):
                        return [File(name, span, media_type, inflated=sum(one.file_size for one in archive.infolist()))]
                    return self._within(name, archives.in_zip(archive, span, scratch, allowance), depth)
            case "tar":
                return self._within(name, archives.in_tar(span, allowance), depth)
            case "MIME message":
                return self._within(name, in_multipart(span, scratch, allowance), depth)
            case "PDF":
                return [File(name, span, PDF, tuple(self._within(name, in_pdf(span, scratch, allowance), depth)))]
        if other := unopened_kind(head):
            raise DamagedError(f"it is packed with {other}, which is not opened: have it sent as zip, gzip or tar")
        return [File(name, span)]

    def _within(self, name: str, members: Iterable[Member], depth: int) -> list[File]:
        def each() -> Iterator[File]:
            for own, content in list(members):
                self._allowance.require_depth(depth)
                yield from self.files(self._named(name, own), content, depth)

        return list(each())

    def _named(self, outer: str, own: str) -> str:
        """A label that is fit to show, and that no other member has."""
        own = "".join(sign if sign.isprintable() else "\ufffd" for sign in own[-LONGEST_NAME:])
        name = "/".join(filter(None, (outer, *(step for step in re.split(r"[/\\]", own) if step != "."))))
        unused = name
        while unused in self._names:
            self._names[name] += 1
            unused = f"{name} ({self._names[name]})"
        self._names[unused] = 1
        return unused
