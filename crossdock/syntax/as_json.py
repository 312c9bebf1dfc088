"""An interchange as plain JSON, with nothing interpreted and nothing left out."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from msgspec import Raw
from msgspec.json import encode
from msgspec.json import format as reformat

from crossdock.syntax.envelope import COMPONENT, ELEMENT, REPETITION, SEGMENT, XML_STANDARDS, Document, Group, Received
lazy from crossdock.syntax.tables.text import cells_in
lazy from crossdock.syntax.xml_documents import nested, tree_of

_SEGMENT, _ELEMENT = SEGMENT.encode(), ELEMENT.encode()
_AS_IT_IS = bytes(range(ord(" "), 256)).translate(None, b'"\\') + _SEGMENT + _ELEMENT + COMPONENT.encode()
_OTHERS_AS_NUL = bytes(byte if byte in _AS_IT_IS else 0 for byte in range(256))


def content_of(document: Document) -> dict[str, Any]:
    """A document of any syntax, under the key that says which."""
    standard = document.standard
    if standard == "json":
        return {"json": Raw(reformat(document.text, indent=-1))}
    if standard == "csv":
        columns, *rows = cells_in(document.text)
        return {"columns": columns, "rows": rows}
    if standard in XML_STANDARDS:
        return {"xml": nested(tree_of(document.text))}
    return {"segments": _segments(document.text)}


def _segments(text: str) -> Raw | list[list[Any]]:
    """Where each element stands in JSON as it is, the separators need only be spelt as JSON's."""
    data = text.encode().translate(_OTHERS_AS_NUL)
    if 0 in data:
        return [
            _elements(one.split(ELEMENT)) if COMPONENT in one or REPETITION in one else one.split(ELEMENT)
            for one in text.split(SEGMENT)
        ]
    spelt = b'[["%s"]]' % data.replace(_ELEMENT, b'","').replace(_SEGMENT, b'"],["')
    return Raw(_with_composites(spelt.decode()) if COMPONENT in text else spelt)


def _with_composites(spelt: str) -> str:
    """A list opens at the last quote before a component separator, and closes at the first quote after one."""
    first, *between, last = spelt.split(COMPONENT)
    inner = ['["'.join(one.replace('"', '"]', 1).rsplit('"', 1)) if '"' in one else one for one in between]
    return '","'.join(['["'.join(first.rsplit('"', 1)), *inner, last.replace('"', '"]', 1)])


def _elements(elements: list[str]) -> list[Any]:
    """An element is text, a list of components, or `{"repeats": [...]}`."""
    return [
        {"repeats": _elements(text.split(REPETITION))}
        if REPETITION in text
        else (text.split(COMPONENT) if COMPONENT in text else text)
        for text in elements
    ]


def envelope_of(group: Group) -> dict[str, Any]:
    """The ids and control numbers around a document."""
    interchange = group.interchange
    return {
        "sender": interchange.sender,
        "receiver": interchange.receiver,
        "interchange_control": interchange.control or None,
        "group_sender": group.sender or None,
        "group_receiver": group.receiver or None,
        "group_control": group.control or None,
        "version": group.version or interchange.version or None,
    }


def interchange_json(received: Received, line_break: bytes) -> Iterator[bytes]:
    """The JSON in pieces, one a document, so that it is never all in memory."""
    interchange = received.interchange
    names: tuple[str, ...] = ("standard", "sender", "receiver", "control", "version", "test", "issues")
    yield _opened({name: getattr(interchange, name) for name in names}, interchange.header, "groups")
    runs = groupby(received.documents, lambda document: document.group.position)
    for count, (_, run) in enumerate(runs):
        documents = list(run)
        group = documents[0].group
        names = ("type", "sender", "receiver", "control", "version", "issues")
        yield b"," * bool(count) + _opened({name: getattr(group, name) for name in names}, group.header, "documents")
        lead = line_break
        for document in documents:
            body = {"type": document.type, "control": document.control, "issues": document.issues}
            body.update(content_of(document))
            yield lead + encode(body)
            lead = b"," + line_break
        yield b"]}"
    yield b"]}"


def _opened(fields: dict[str, Any], header: list[str], children: str) -> bytes:
    """An object, left open at the start of its last member, a list."""
    is_isa = header[:1] == ["ISA"]  # whose elements are the delimiters themselves
    return encode({**fields, "header": header if is_isa else _elements(header), children: []})[:-2]
