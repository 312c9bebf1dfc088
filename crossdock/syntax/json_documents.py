"""JSON to bills, and JSON envelopes to what they carry."""

import re
from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import groupby
from typing import Any, NamedTuple

from crossdock.containers.detection import HEAD_BYTES
from crossdock.syntax import charsets
from crossdock.syntax.document_size import check_bytes
from crossdock.syntax.envelope import Document, Group, Interchange, ReadOptions, Received, UnreadableError
from crossdock.syntax.format_detection import looks_like_a_document
from crossdock.syntax.issues import quoted
from crossdock.syntax.json_values import indented
from crossdock.syntax.known_names import TEST_MARKS, marks_a_test
from crossdock.syntax.long_json import LongList, too_long, values_of
lazy from crossdock.syntax.tables.documents import TableReader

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
_INDENTED = 2  # times the limit in bytes

ReadPayload = Callable[[bytes], Iterator[Received | UnreadableError]]


class _Part(NamedTuple):
    """A bill (its text), a file (bytes), or why there is neither. No object is kept: a file may have a million."""

    content: str | bytes | UnreadableError
    test: bool = False
    is_object: bool = False
    numbered: bool = False
    to_pay: bool = False  # it gives no other `kind`


_NO_DOCUMENT = _Part(UnreadableError("the JSON holds a payload or item that is not EDI, XML or JSON, nor their base64"))


def read_json(data: bytes, options: ReadOptions, read_payload: ReadPayload) -> Iterator[Received | UnreadableError]:
    check_bytes("the JSON", len(data), options)
    text, charset = charsets.decode(data, options.encoding or "utf-8")
    parts = list(_Unwrapper(options).parts(values_of(text, options, _CARRYING), test=False))
    del text
    if not parts:
        raise UnreadableError("the JSON holds no document")
    for (is_object, test), run in groupby(parts, lambda part: (part.is_object, part.test)):
        if is_object:
            yield from _bills(run, Interchange(standard="json", test=test, charset=charset))
            continue
        for part in run:
            if isinstance(part.content, bytes):
                yield from (_marked(found, test) for found in read_payload(part.content))
            elif isinstance(part.content, UnreadableError):
                yield part.content


def _bills(parts: Iterable[_Part], interchange: Interchange) -> Iterator[Received | UnreadableError]:
    group, documents = Group(interchange=interchange), []
    for part in parts:
        if isinstance(part.content, str):
            documents.append(Document(group, BILL, "", "", part.content))
        elif isinstance(part.content, UnreadableError):
            yield part.content
    if documents:
        yield Received(interchange, documents)


def _marked(found: Received | UnreadableError, test: bool) -> Received | UnreadableError:
    if test and isinstance(found, Received):
        found.interchange.test = True
    return found


class _Unwrapper:
    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._written = 0

    def parts(self, value: Any, test: bool, is_payload: bool = False) -> Iterator[_Part]:
        if isinstance(value, list | LongList):
            for item in value:
                yield from self.parts(item, test, is_payload)
        elif isinstance(value, dict):
            test = test or _is_test(value)
            yield from self._unwrapped(value, test) or [self._bill(value, test)]
        elif isinstance(value, str) and (
            looks_like_a_document(file := _file_in(value)) or (is_payload and self._is_table(file))
        ):
            yield _Part(file, test)
        else:
            yield _NO_DOCUMENT

    def _unwrapped(self, holder: dict[str, Any], test: bool) -> list[_Part]:
        """What an envelope carries. Nothing, if the object is a document itself."""
        if _is_bill(holder) and not holder.get(PAYLOAD):
            return []
        carried = []
        for key, value in holder.items():
            if key in _CARRYING and value:
                parts = list(self.parts(value, test, key == PAYLOAD))
                if key == PAYLOAD or any(isinstance(part.content, bytes) or part.numbered for part in parts):
                    carried += parts
        events = (str(holder[key]) for key in _EVENTS if carried and key in holder)
        event = next(filter(_NOT_TO_PAY.search, events), None)
        return [_despite(event, part) for part in carried] if event else carried

    def _is_table(self, data: bytes) -> bool:
        return bool(self._options.layouts) and (
            b"xl/workbook.xml" in data or TableReader(self._options).recognises(data[:HEAD_BYTES])
        )

    def _bill(self, bill: dict[str, Any], test: bool) -> _Part:
        content: str | UnreadableError
        try:
            content = indented(bill)
        except TypeError:  # it holds a long list
            content = too_long(self._options)
        except UnreadableError as error:
            content = error.with_traceback(None)
        else:
            check_bytes("a JSON document, once indented,", len(content), self._options)
            self._written += len(content)
            check_bytes("the JSON, once indented,", self._written, self._options, _INDENTED)
        return _Part(content, test, True, _is_bill(bill), bill.get("kind") in (None, "", "invoice"))


def _is_test(holder: dict[str, Any]) -> bool:
    if holder.get("test") not in (None, False, "false", ""):
        return True
    flags = ((name, holder[name]) for name in holder.keys() & TEST_MARKS)
    return any(marks_a_test(name, str(value)) for name, value in flags if isinstance(value, str | bool | Decimal))


def _despite(event: str, part: _Part) -> _Part:
    """An event such as `invoice.cancelled` often carries the bill as it first stood."""
    if part.to_pay:
        message = f"the envelope says {quoted(event)}, but the bill in it reads as an invoice to pay: give its `kind`"
        return _Part(UnreadableError(message))
    return part


def _is_bill(holder: dict[str, Any]) -> bool:
    return any(key in holder for key in _NUMBERS)


def _file_in(text: str) -> bytes:
    """No document is valid base64 as well, since each has punctuation that base64 lacks."""
    data = text.encode(errors="replace")
    digits = data.translate(_BASE64URL, b"\r\n ").rstrip(b"=")
    with suppress(ValueError):
        data = b64decode(digits + b"=" * (-len(digits) % 4), validate=True)
    return data
