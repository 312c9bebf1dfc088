"""JSON text to values and back. Numbers stay exact, and what could be read in two ways is refused."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from typing import Any, NoReturn

import msgspec

from crossdock.syntax.envelope import UnreadableError, too_deep
from crossdock.syntax.issues import quoted

_SPACE = re.compile(r"[\s\ufeff]*")
_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
_CONTAINERS = (dict, list)
_ENCODER = msgspec.json.Encoder(decimal_format="number")


def values_in(text: str, nesting: int) -> list[Any]:
    """One value, or several in a row as in JSON Lines. If the text breaks off, none of them counts."""
    values, at = [], 0
    with faults_named(nesting):
        while at < len(text):
            value, at = DECODER.raw_decode(text, at)
            values.append(value)
            at = space.end() if (space := _SPACE.match(text, at)) else at
    check_depth(values, nesting)
    return values


@contextmanager
def faults_named(nesting: int) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise too_deep("JSON", nesting) from None
    except json.JSONDecodeError as error:
        raise UnreadableError(f"the JSON is cut short or not well formed: {error}") from None
    except ArithmeticError:
        raise UnreadableError("the JSON holds a number that is too large") from None


def check_depth(values: list[Any], nesting: int, depth: int = 0) -> None:
    if _is_deeper(values, nesting - depth):
        raise too_deep("JSON", nesting)


def value_of(text: str) -> Any:
    return DECODER.decode(text)


def indented(value: Any) -> str:
    """A member a line, so that a finding has a line to show."""
    try:
        return msgspec.json.format(_ENCODER.encode(value)).decode()
    except UnicodeEncodeError:
        raise UnreadableError("the JSON holds half of a surrogate pair, which is no character") from None


def canonical_form(text: str) -> str:
    """What a document says, without its white space, order of keys or spelling of numbers."""
    return json.dumps(value_of(text), sort_keys=True, ensure_ascii=False, default=_plain_number)


def _plain_number(number: Decimal) -> dict[str, str]:
    return {"": str(_EXACT.normalize(number))}


def members_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise UnreadableError(f"the JSON gives the key {quoted(key)} twice in one object, so either could be meant")
    return members


def _no_number(word: str) -> NoReturn:
    raise UnreadableError(f"the JSON holds {word}, which is not a number")


def _is_deeper(level: list[Any], nesting: int) -> bool:
    for _ in range(nesting):
        if not (level := [value for value in _children(level) if isinstance(value, _CONTAINERS)]):
            return False
    return any(isinstance(value, dict | list) for value in level)


def _children(level: list[Any]) -> Iterator[Any]:
    for value in level:
        if isinstance(value, dict):
            yield from value.values()
        elif isinstance(value, list):
            yield from value


DECODER = json.JSONDecoder(
    parse_float=Decimal, parse_int=Decimal, parse_constant=_no_number, object_pairs_hook=members_once
)
