"""A transform's result as JSON, CSV or XML. Whatever a value holds, it stays one value, and text stays text."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal

from msgspec import Struct, msgpack
from msgspec.json import Encoder
lazy from lxml import etree

from crossdock.syntax.issues import quoted
from crossdock.transforms.failures import TransformError

type Format = Literal["json", "csv", "xml"]

CONTENT_TYPES = {"json": "application/json", "csv": "text/csv; charset=utf-8", "xml": "application/xml"}
XML_NAME = re.compile(r"[^\W\d][\w.-]*(:[^\W\d][\w.-]*)?")

_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")
_NEGATIVE_AMOUNT = re.compile(r"-[0-9]+([.,][0-9]+)*")
_PLAIN_CELL = re.compile(r"\w[\w ./:-]*")
_SPLITS_A_CELL = re.compile(r'[",;|\t\r\n]')  # in one spreadsheet or another
_DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
_IN_TEXT = str.maketrans(_ESCAPES)
_IN_ATTRIBUTE = str.maketrans(_ESCAPES | {'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})
_JSON = Encoder(decimal_format="number")


class Frame(Struct, frozen=True, array_like=True):
    """What goes around and between the parts of a body. Only parts with the same frame can share one."""

    format: Format
    head: bytes = b""
    between: bytes = b""
    tail: bytes = b""

    @property
    def holds_one(self) -> bool:
        return self.format != "csv" and not self.between

    def around(self, parts: Sequence[bytes]) -> bytes:
        return self.head + self.between.join(parts) + self.tail


class Part(Struct, frozen=True, array_like=True):
    """One document as a destination gets it."""

    frame: Frame
    content: bytes


class Layout(Struct, frozen=True, kw_only=True):
    """How a destination wants the results of its transform."""

    file: str  # of the transform
    format: Format
    alone: bool  # in its body
    root: str
    columns: Sequence[str]
    closed: bool
    delimiter: str
    header_row: bool

    def packed(self, result: Any) -> bytes:
        """Its `Part`, as a release stores it."""
        self._require_something(result)
        if self.format == "json":
            part = as_json(result, alone=self.alone)
        elif self.format == "xml":
            part = as_xml(result, root=None if self.alone else self.root)
        else:
            part = as_csv(result, self.columns, self.delimiter, header_row=self.header_row, closed=self.closed)
        return msgpack.encode(part)

    def as_it_is(self, result: Any) -> bytes:
        self._require_something(result)
        return _JSON.encode(result)

    def _require_something(self, result: Any) -> None:
        if result in (None, [], {}):  # it would count as dispatched, and the destination would never hear of it
            raise TransformError(f"{self.file} gives nothing for this document")


def as_json(result: Any, *, alone: bool) -> Part:
    return Part(Frame("json") if alone else Frame("json", b"[", b",", b"]"), _JSON.encode(result))


def as_xml(result: Any, *, root: str | None) -> Part:
    """`root` is the element around the documents of a body that may hold several."""
    if not (isinstance(result, dict) and len(result) == 1) or isinstance(next(iter(result.values())), list):
        raise TransformError('for XML its result must be an object with one key, such as {"Invoice": {...}}')
    content = _element(*next(iter(result.items()))).encode()
    try:
        etree.fromstring(content)
    except etree.XMLSyntaxError as error:
        raise TransformError(f"its result is not XML: {error.msg}") from None
    if root is None:
        return Part(Frame("xml", _DECLARATION, tail=b"\n"), content)
    return Part(Frame("xml", _DECLARATION + f"<{root}>\n".encode(), b"\n", f"\n</{root}>\n".encode()), content)


def as_csv(result: Any, columns: Sequence[str], delimiter: str, *, header_row: bool, closed: bool) -> Part:
    """Unless the `columns` are `closed`, any other key of a row adds one."""
    rows = result if isinstance(result, list) else [result]
    names = dict.fromkeys(columns)
    for row in rows:
        if not isinstance(row, dict):
            raise TransformError("for CSV its result must be an object, which is a row, or a list of objects")
        if not row:
            raise TransformError('a row has no cells: see that its keys are in quotes, as in {"Amount": amount}')
        if not row.keys() <= names.keys():
            if closed:
                other = next(name for name in row if name not in names)
                raise TransformError(f"a row has {quoted(other)}, which is not among the destination's `columns`")
            names |= dict.fromkeys(row)
    lines = [delimiter.join([_cell(row.get(name), name) for name in names]) + "\r\n" for row in rows]
    return Part(_csv_frame(tuple(names), delimiter, header_row), "".join(lines).encode())


def not_a_formula(text: str) -> str:
    """With the apostrophe by which a spreadsheet knows text, where it would otherwise run the cell."""
    is_formula = text.lstrip().startswith(_FORMULA_STARTS) and not _NEGATIVE_AMOUNT.fullmatch(text)
    return f"'{text}" if is_formula or not text[:1].isprintable() else text


@lru_cache(maxsize=64)
def _csv_frame(names: tuple[str, ...], delimiter: str, header_row: bool) -> Frame:
    head = delimiter.join(_cell(name, name) for name in names) + "\r\n"
    return Frame("csv", head.encode() if header_row else b"")


def _cell(value: Any, name: str) -> str:
    if type(value) is str and _PLAIN_CELL.fullmatch(value):
        return value
    text = not_a_formula(_text(value, name))
    return '"' + text.replace('"', '""') + '"' if _SPLITS_A_CELL.search(text) else text


def _text(value: Any, name: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, dict | list):
        raise TransformError(f"{quoted(name)} is {'a list' if isinstance(value, list) else 'an object'}, not one value")
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else f"{Decimal(value):f}"


def _element(name: str, value: Any) -> str:
    """A list repeats the element. In an object, `@name` is an attribute and `#text` is the text."""
    if isinstance(value, list):
        return "".join(_element(name, item) for item in value)
    attributes, content = "", ""
    for key, its in value.items() if isinstance(value, dict) else [("#text", value)]:
        if key == "#text":
            content += _text(its, name).translate(_IN_TEXT)
        elif not key.startswith("@"):
            content += _element(key, its)
        elif its is not None:
            attributes += f' {_name(key[1:])}="{_text(its, key).translate(_IN_ATTRIBUTE)}"'
    return f"<{_name(name)}{attributes}>{content}</{name}>" if content else f"<{_name(name)}{attributes}/>"


def _name(name: str) -> str:
    if not XML_NAME.fullmatch(name):
        raise TransformError(f"{quoted(name)} cannot be a name in XML")
    return name
