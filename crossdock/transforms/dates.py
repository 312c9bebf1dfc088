"""JSONata's date functions, where the library departs from its definition."""

import re
from typing import Any

from jsonata2py import MISSING
from jsonata2py.runtime import core

_MARKER = re.compile(r"(\[\[|\[[^\]]*\])")
_SHORT_YEAR = re.compile(r"\[Y[0-9]{2}\]")
_SHORT_NAME = re.compile(r"\[[MF]([Nn]),.*\]")
_WITHOUT_A_ZONE = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?")


def from_millis(millis: Any, picture: Any = MISSING, zone: Any = MISSING) -> Any:
    """`[Y01]` has two digits, and `[MN,*-3]` is in capitals."""
    if millis is MISSING or not isinstance(picture, str):
        return core.fn_fromMillis(millis, picture, zone)
    return "".join(_written(millis, part, zone) for part in _MARKER.split(picture) if part)


def now(picture: Any = MISSING, zone: Any = MISSING) -> Any:
    return from_millis(core.fn_millis(), picture, zone)


def to_millis(text: Any, picture: Any = MISSING) -> Any:
    """A time with no zone is in UTC."""
    if picture is MISSING and isinstance(text, str) and (found := _WITHOUT_A_ZONE.fullmatch(text)):
        text += "Z" if found[1] else ":00Z"
    return core.fn_toMillis(text, picture)


def _written(millis: Any, part: str, zone: Any) -> str:
    text = str(core.fn_fromMillis(millis, "[Y,2]" if _SHORT_YEAR.fullmatch(part) else part, zone))
    if found := _SHORT_NAME.fullmatch(part):
        return text.upper() if found[1] == "N" else text.lower()
    return text
