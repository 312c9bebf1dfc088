"""A JSON file with more in it than one document may have. Its long lists are decoded an item at a time."""

import json
import re
from array import array
from collections.abc import Iterator
from typing import Any

from crossdock.syntax.document_size import DOCUMENTS, VALUES, TooLargeError, check_count, too_many
from crossdock.syntax.envelope import ReadOptions, too_deep
from crossdock.syntax.json_values import DECODER, check_depth, faults_named, members_once, values_in

_BLOCK = 4096
_DEEPEST = 4  # lists and envelopes around the documents
_MOST_KEYS = 10_000  # of an envelope
_LONGEST_WORD = 20  # an error this near the end of a stretch may be due to the cut alone
_SPACE = re.compile(r"[\s\ufeff]*+")
_INNER_SPACE = re.compile(r"[ \t\r\n]*+")


class LongList:
    """It holds only where each item begins."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.starts = array("q")
        self.opened: dict[int, Any] = {}  # the items that are long themselves, by their starts

    def __iter__(self) -> Iterator[Any]:
        for at in self.starts:
            yield self.opened[at] if at in self.opened else DECODER.raw_decode(self._text, at)[0]


def values_of(text: str, options: ReadOptions, carrying: frozenset[str]) -> list[Any] | LongList:
    """As `values_in`. All of the text is known to be well formed before any of it is given.

    An object may be long only for what it has under the `carrying` keys.
    """
    if _Count().add(text, 0, len(text)).is_within(options):
        return values_in(text, options.nesting)
    with faults_named(options.nesting):
        return _Scanner(text, options, carrying).all()


def too_long(options: ReadOptions) -> TooLargeError:
    return too_many("a JSON document", f"objects and lists, or {options.document_parts * VALUES:,} values", options)


class _Count:
    """Signs within strings are counted too, which can only make it too high."""

    parts = values = 0

    def add(self, text: str, start: int, end: int) -> _Count:
        self.parts += text.count("{", start, end) + text.count("[", start, end)
        self.values += text.count(",", start, end)
        return self

    def is_within(self, options: ReadOptions) -> bool:
        return self.parts <= options.document_parts and self.values < options.document_parts * VALUES


class _Scanner:
    def __init__(self, text: str, options: ReadOptions, carrying: frozenset[str]) -> None:
        self._text, self._options, self._carrying = text, options, carrying
        self._items = 0
        self._held = _Count()  # the members of long objects, which stay decoded

    def all(self) -> LongList:
        found, at = LongList(self._text), 0
        while at < len(self._text):
            at = _past(_SPACE, self._text, self._item(found, at, 0))
        return found

    def _item(self, found: LongList, at: int, depth: int) -> int:
        if not depth and self._text[at] == "[":  # the usual list of bills, which need not be tried whole first
            value, end, is_long = *self._list(at, 1), True
        else:
            self._items += 1
            check_count("a JSON list", "items", self._items, self._options, DOCUMENTS)
            value, end, is_long = self._value(at, depth)
        found.starts.append(at)
        if is_long:
            found.opened[at] = value
        return end

    def _value(self, at: int, depth: int, may_be_long: bool = True) -> tuple[Any, int, bool]:
        """With where it ends, and whether it is long."""
        if not self._text.startswith(("{", "["), at):
            return *DECODER.raw_decode(self._text, at), False
        if short := self._short(at):
            value, end = short
            if self._text.count("{", at, end) + self._text.count("[", at, end) + depth > self._options.nesting:
                check_depth([value], self._options.nesting, depth)
            return value, end, False
        if depth >= self._options.nesting:
            raise too_deep("JSON", self._options.nesting)
        if depth == _DEEPEST or not may_be_long:
            raise too_long(self._options)
        opened, end = self._list(at, depth + 1) if self._text[at] == "[" else self._object(at, depth + 1)
        return opened, end, True

    def _short(self, at: int) -> tuple[Any, int] | None:
        """Decoded from ever longer stretches of the text, of which none is more than a block past the limits."""
        text, count, end = self._text, _Count(), at + _BLOCK
        counted = at
        while True:
            try:
                value, length = DECODER.raw_decode(text[at:end])
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or at + error.pos > end - _LONGEST_WORD
                if end >= len(text) or not is_cut:
                    raise json.JSONDecodeError(error.msg, text, at + error.pos) from None
            else:
                is_small = length <= self._options.document_parts
                fits = is_small or _Count().add(text, at, at + length).is_within(self._options)
                return (value, at + length) if fits else None
            if not count.add(text, counted, end).is_within(self._options):
                return None
            goal = min(len(text), at + (end - at) * 16)
            while end < goal and count.is_within(self._options):
                count.add(text, end, end := end + _BLOCK)
            counted = end

    def _list(self, at: int, depth: int) -> tuple[LongList, int]:
        found = LongList(self._text)
        more, at = self._opening(at, "]")
        while more:
            more, at = self._following(self._item(found, at, depth), "]")
        return found, at

    def _object(self, at: int, depth: int) -> tuple[dict[str, Any], int]:
        text, pairs = self._text, list[tuple[str, Any]]()
        more, at = self._opening(at, "}")
        while more:
            if not text.startswith('"', at):
                raise json.JSONDecodeError("Expecting property name enclosed in double quotes", text, at)
            key, at = DECODER.raw_decode(text, at)
            if not text.startswith(":", at := _past(_INNER_SPACE, text, at)):
                raise json.JSONDecodeError("Expecting ':' delimiter", text, at)
            at = _past(_INNER_SPACE, text, at + 1)
            value, end, is_long = self._value(at, depth, key in self._carrying)
            self._held.values += 1
            if not (is_long or isinstance(value, str)):
                self._held.add(text, at, end)
            if len(pairs) == _MOST_KEYS or not self._held.is_within(self._options):
                raise too_long(self._options)
            pairs.append((key, value))
            more, at = self._following(end, "}")
        return members_once(pairs), at

    def _opening(self, at: int, closing: str) -> tuple[bool, int]:
        at = _past(_INNER_SPACE, self._text, at + 1)
        return (False, at + 1) if self._text.startswith(closing, at) else (True, at)

    def _following(self, at: int, closing: str) -> tuple[bool, int]:
        at = _past(_INNER_SPACE, self._text, at)
        if self._text.startswith(",", at):
            return True, _past(_INNER_SPACE, self._text, at + 1)
        if not self._text.startswith(closing, at):
            raise json.JSONDecodeError("Expecting ',' delimiter", self._text, at)
        return False, at + 1


def _past(space: re.Pattern[str], text: str, at: int) -> int:
    return found.end() if (found := space.match(text, at)) else at
