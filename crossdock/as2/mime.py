"""MIME by slicing. A signature covers exact bytes, which a parse and rewrite by `email` would change."""

import binascii
import re
from base64 import encodebytes
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from email.message import Message
from email.utils import collapse_rfc2231_value, quote
from functools import cached_property
from secrets import token_hex

from crossdock.as2.buffers import Octets, pieces
from crossdock.as2.errors import As2Error, shown

CRLF = b"\r\n"
MOST_HEADER_BYTES = 16_000
MOST_BOUNDARIES = 100

_HEAD = re.compile(rb"(?>(?:[!-9;-~]++[ \t]*+:.*+\n(?>(?:[ \t].*+\n)*))*)\r?\n")
_FOLD = re.compile(r"\r?\n(?=[ \t])")
_AFTER_BOUNDARY = re.compile(rb"--|[ \t]*\r?\n")


@dataclass(frozen=True)
class Entity:
    """Headers and a body that is still transfer-encoded. An HTTP request or response is one too."""

    headers: Mapping[str, str]
    body: Octets  # what is cut from a view is a view too

    def __bytes__(self) -> bytes:
        head = "".join(f"{name}: {value}\r\n" for name, value in self.headers.items())
        return b"".join((head.encode(errors="replace"), CRLF, self.body))

    @cached_property
    def _by_name(self) -> dict[str, str]:
        return {name.lower(): value.strip() for name, value in self.headers.items()}

    def get(self, name: str) -> str:
        return self._by_name.get(name.lower(), "")

    @property
    def media_type(self) -> str:
        return self.get("Content-Type").partition(";")[0].strip().lower().replace("/x-pkcs7-", "/pkcs7-")

    @property
    def is_multipart(self) -> bool:
        return self.media_type.startswith("multipart/")

    @property
    def encoding(self) -> str:
        return self.get("Content-Transfer-Encoding").lower()

    def parameter(self, header: str, name: str) -> str:
        holder = Message()
        holder[header] = self.get(header)
        try:
            return collapse_rfc2231_value(holder.get_param(name, "", header))
        except ValueError, TypeError:
            return ""

    def decoded(self) -> Octets:
        if self.encoding == "quoted-printable":
            return binascii.a2b_qp(self.body)
        try:
            return binascii.a2b_base64(self.body) if self.encoding == "base64" else self.body
        except binascii.Error:
            raise As2Error("a part is declared as base64, and is not") from None

    def parts(self) -> list[Octets]:
        return list(self.each_part(MOST_BOUNDARIES))

    def each_part(self, most_boundaries: int) -> Iterator[Octets]:
        """Each part's exact bytes. The line break before a boundary belongs to the boundary."""
        boundary = self.parameter("Content-Type", "boundary")
        body, mark = self.decoded(), re.compile(re.escape(b"--" + boundary.encode(errors="replace")))
        start, position, crlf = None, 0, True
        for _ in range(most_boundaries):
            marked = mark.search(body, position)
            if not (marked and boundary):
                break
            at, position = marked.span()
            ending = _AFTER_BOUNDARY.match(body, position)
            if not ending or (at and body[at - 1 : at] != b"\n"):
                continue
            if start is not None:
                yield body[start : at - (2 if crlf and body[at - 2 : at] == CRLF else 1)]
            if ending[0] == b"--":
                return
            start, crlf = ending.end(), ending[0].endswith(CRLF)
        raise As2Error(f"a multipart is cut short, or does not use its boundary {shown(boundary)}")


def fields(text: Octets) -> dict[str, str]:
    lines = _FOLD.sub("", str(text, errors="replace")).split("\n")
    return {name.strip(): value.strip() for name, colon, value in (line.partition(":") for line in lines) if colon}


def parse(raw: Octets) -> Entity:
    """Some products leave the headers out. `UNA:+.? '` looks like one, so a real block must name its content."""
    head = _HEAD.match(raw, 0, MOST_HEADER_BYTES)
    if not head or (head[0].strip() and b"content-" not in head[0].lower()):
        return Entity({}, raw)
    return Entity(fields(head[0]), raw[head.end() :])


def with_crlf(data: bytes) -> bytes:
    return data.replace(CRLF, b"\n").replace(b"\n", CRLF)


def pieces_with_crlf(data: Octets) -> Iterator[bytes]:
    held = b""  # a CR whose LF may begin the next piece
    for piece in pieces(data):
        text = held + piece
        held = b"\r" if text.endswith(b"\r") else b""
        yield with_crlf(text.removesuffix(held))
    yield held


def leaf(content_type: str, data: bytes, *, filename: str = "", base64: bool = False) -> Entity:
    headers = {"Content-Type": content_type, "Content-Transfer-Encoding": "base64" if base64 else "binary"}
    if filename:
        name = re.sub(r"[^ -~]", "_", filename)
        name = name if re.fullmatch(r"[\w.+-]+", name) else f'"{quote(name)}"'
        headers["Content-Disposition"] = f"attachment; filename={name}"
    return Entity(headers, with_crlf(encodebytes(data)) if base64 else data)


def multipart(content_type: str, *parts: bytes) -> Entity:
    boundary = f"crossdock-{token_hex(16)}"
    mark = f"--{boundary}".encode()
    pieces = [piece for part in parts for piece in (mark, part)]
    return Entity({"Content-Type": f'{content_type}; boundary="{boundary}"'}, CRLF.join([*pieces, mark + b"--", b""]))
