"""JSON to bills, and JSON envelopes to what they carry."""

import re
from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import groupby
from typing import Any, NamedTuple

from crossdock.syntax import charsets
from crossdock.syntax.envelope import Document, Group, Interchange, ReadOptions, Received, UnreadableError
from crossdock.syntax.format_detection import looks_like_a_document
from crossdock.syntax.issues import quoted
from crossdock.syntax.json_values import indented, values_in
from crossdock.syntax.known_names import TEST_MARKS, marks_a_test

BILL = "Invoice"
PAYLOAD = "payload"
# These are everyday names in a carrier's own bills too, so they count only when a document is found in them.
_CARRYING = frozenset(
    {PAYLOAD, "payload_base64", "payloadBase64", "content", "content_base64", "contentBase64", "data", "body", "edi"}
    | {"document", "documents", "invoice", "invoices"}
)
_NUMBERS = ("invoiceNumber", "invoice_number")
_EVENTS = ("type", "event", "eventType", "event_type", "kind", "action")
_NOT_TO_PAY = re.compile("cancel|void|credit|correct|delet|revers|refund|updat|amend|paid|draft", re.IGNORECASE)
_BASE64URL = bytes.maketrans(b"-_", b"+/")

ReadPayload = Callable[[bytes], Iterator[Received | UnreadableError]]


class _Part(NamedTuple):
    """A bill (an object), a file (bytes), or why there is neither."""

    content: dict[str, Any] | bytes | UnreadableError
    test: bool = False


def read_json(data: bytes, options: ReadOptions, read_payload: ReadPayload) -> Iterator[Received | UnreadableError]:
    text, charset = charsets.decode(data, options.encoding or "utf-8")
    parts = list(_parts(values_in(text, options.nesting), test=False))
    if not parts:
        raise UnreadableError("the JSON holds no document")
    for (is_bill, test), run in groupby(parts, lambda part: (isinstance(part.content, dict), part.test)):
        if is_bill:
            yield from _bills([part.content for part in run], Interchange(standard="json", test=test, charset=charset))
            continue
        for content, _ in run:
            if isinstance(content, bytes):
                yield from (_marked(found, test) for found in read_payload(content))
            elif isinstance(content, UnreadableError):
                yield content


def _bills(bills: list[Any], interchange: Interchange) -> Iterator[Received | UnreadableError]:
    group, documents = Group(interchange=interchange), []
    for bill in bills:
        try:
            documents.append(Document(group, BILL, "", "", indented(bill)))
        except UnreadableError as error:
            yield error
    if documents:
        yield Received(interchange, documents)


def _marked(found: Received | UnreadableError, test: bool) -> Received | UnreadableError:
    if test and isinstance(found, Received):
        found.interchange.test = True
    return found


def _parts(value: Any, test: bool) -> Iterator[_Part]:
    if isinstance(value, list):
        for item in value:
            yield from _parts(item, test)
    elif isinstance(value, dict):
        test = test or _is_test(value)
        yield from _unwrapped(value, test) or [_Part(value, test)]
    elif isinstance(value, str) and (file := _file_in(value)):
        yield _Part(file, test)
    else:
        yield _Part(UnreadableError("the JSON holds a payload or item that is not EDI, XML or JSON, nor their base64"))


def _is_test(holder: dict[str, Any]) -> bool:
    if holder.get("test") not in (None, False, "false", ""):
        return True
    flags = ((name, holder[name]) for name in holder.keys() & TEST_MARKS)
    return any(marks_a_test(name, str(value)) for name, value in flags if isinstance(value, str | bool | Decimal))


def _unwrapped(holder: dict[str, Any], test: bool) -> list[_Part]:
    """What an envelope carries. Nothing, if the object is a document itself."""
    if _is_bill(holder) and not holder.get(PAYLOAD):
        return []
    carried = []
    for key, value in holder.items():
        if key in _CARRYING and value:
            parts = list(_parts(value, test))
            if key == PAYLOAD or any(isinstance(part.content, bytes) or _is_bill(part.content) for part in parts):
                carried += parts
    event = next(filter(_NOT_TO_PAY.search, (str(holder.get(key, "")) for key in _EVENTS)), None)
    return [_despite(event, part) for part in carried] if event else carried


def _despite(event: str, part: _Part) -> _Part:
    """An event such as `invoice.cancelled` often carries the bill as it first stood."""
    if isinstance(part.content, dict) and part.content.get("kind") in (None, "", "invoice"):
        message = f"the envelope says {quoted(event)}, but the bill in it reads as an invoice to pay: give its `kind`"
        return _Part(UnreadableError(message))
    return part


def _is_bill(content: object) -> bool:
    return isinstance(content, dict) and any(key in content for key in _NUMBERS)


def _file_in(text: str) -> bytes | None:
    """No document is valid base64 as well, since each has punctuation that base64 lacks."""
    data = text.encode(errors="replace")
    digits = data.translate(_BASE64URL, b"\r\n ").rstrip(b"=")
    with suppress(ValueError):
        data = b64decode(digits + b"=" * (-len(digits) % 4), validate=True)
    return data if looks_like_a_document(data) else None
