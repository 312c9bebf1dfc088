"""An outbox's file to its items: JSON values, groups of rows, or finished documents."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from decimal import Decimal
from io import BytesIO
from typing import Any

from msgspec import DecodeError
from msgspec.json import Decoder

from crossdock.config.outboxes import Outbox
from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.sending.outboxes.items import Item
from crossdock.site import Settings
from crossdock.syntax.envelope import Document, UnreadableError
from crossdock.syntax.fingerprint import fingerprint
from crossdock.syntax.format_detection import chunks_of, looks_like_a_document, syntax_of
from crossdock.syntax.reader import CHUNK_BYTES, read
from crossdock.syntax.window import Window
lazy from crossdock.sending.outboxes.tables import items_in_tables

MOST_DOCUMENTS = 10_000


def items_in(content: bytes, outbox: Outbox, settings: Settings) -> list[Item]:
    """Raises if any of the file cannot be read, since it may then not be whole."""
    syntax = syntax_of(Window(chunks_of(BytesIO(content), CHUNK_BYTES)))
    if syntax == "xml":
        raise CrossdockError("it is XML: an outbox takes JSON, CSV, XLSX, X12 and EDIFACT")
    if syntax == "json":
        values = _json(content, _number if outbox.transform else str)
        items = [Item(f"document {index}", value, value) for index, value in enumerate(values, 1)]
    elif looks_like_a_document(content):
        documents = enumerate(_finished(content, outbox, settings.config), 1)
        items = [Item(f"document {index}", one, _identity(one)) for index, one in documents]
    else:
        items = items_in_tables(content, outbox, settings)
    if (count := sum(not item.passed_over for item in items)) > MOST_DOCUMENTS:
        raise CrossdockError(f"it holds {count:,} documents: split it into files of at most {MOST_DOCUMENTS:,}")
    return items


def _json(content: bytes, number: Callable[[str], object]) -> list[Any]:
    text = b"".join(chunks_of(BytesIO(content), CHUNK_BYTES)).removeprefix(BOM_UTF8)
    try:
        value = Decoder(float_hook=number).decode(text)
    except (DecodeError, UnicodeError, RecursionError) as error:
        raise CrossdockError(f"it cannot be read as JSON in UTF-8: {error}") from None
    return value if isinstance(value, list) else [value]


def _number(text: str) -> float | str:
    """One that a float would change stays text, which a transform's arithmetic takes too."""
    return number if Decimal(repr(number := float(text))) == Decimal(text) else text


def _identity(document: Document) -> list[str]:
    return [fingerprint(document), str(document.group.interchange.receiver)]


def _finished(content: bytes, outbox: Outbox, config: Config) -> Iterator[Document]:
    for found in read(content, config.read_options(outbox.partner)):
        if isinstance(found, UnreadableError):
            raise found
        yield from found.documents
