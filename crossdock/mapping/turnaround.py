"""The data of an answer, such as an 855, from that of the document it answers."""

from collections import ChainMap
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import msgspec

from crossdock.files.yaml_file import Place, PlacedError, Table
from crossdock.mapping.definition import Field, twins
from crossdock.mapping.fields import Data
from crossdock.mapping.turnaround_cases import chosen, conditions_of, has_cases

if TYPE_CHECKING:
    from crossdock.mapping.spec import Mapped, Spec


class _Standing(msgspec.Struct, rename="camel"):
    no_reply_reason: Any = None


def no_reply_reason(mapped: Mapped) -> str | None:
    """Why to accept it would be untrue: it is a cancellation, a copy, a draft or the like."""
    if mapped.kind == "cancellation":
        return mapped.kind
    reason = msgspec.json.decode(mapped.data, type=_Standing).no_reply_reason if mapped.data else None
    return str(reason)[:60] if reason else None


def turn_around(inbound: Data, spec: Spec, now: datetime | None = None) -> Data:
    """What the answer's spec has a field for is carried over, and its `turnaroundDefaults` override that."""
    now = now or datetime.now(UTC)
    clock = {"today": f"{now:%Y-%m-%d}", "time": f"{now:%H:%M}", "now": f"{now:%Y-%m-%dT%H:%M}"}
    return _answer(spec.fields, inbound, spec.file.turnaround_defaults, ChainMap(clock))


def check_defaults(defaults: Any, fields: tuple[Field, ...], place: Place) -> None:
    if not isinstance(defaults, Table):
        raise PlacedError(place, "expected the names of fields, each with its value")
    known = {field.name: field for field in fields}
    for name, default in defaults.items():
        field, here = known.get(name), defaults.places[name]
        if field is None:
            raise PlacedError(here, f"there is no such field: this spec has {', '.join(known)}")
        if not has_cases(default):
            _check_default(default, field, here)
            continue
        for case, its in default.items():
            if conditions_of(case) is None:
                raise PlacedError(default.places[case], "expected `otherwise`, or a case such as `when change=DI|CF`")
            _check_default(its, field, default.places[case])


def _check_default(default: Any, field: Field, place: Place) -> None:
    if default == "" or _is_reference(default):
        return
    for item in default if field.is_list and isinstance(default, list) else [default]:
        if field.fields is not None:
            check_defaults(item, field.fields, place)
        elif not isinstance(item, str) or (field.is_list and item is default):
            raise PlacedError(place, "expected a list of values" if field.is_list else "expected one value")


def _answer(fields: tuple[Field, ...], inbound: Data, defaults: Data, around: ChainMap[str, Any]) -> Data:
    around = around.new_child(inbound)
    # A purpose that we answer with must not be contradicted by the `kind` that was read from theirs.
    outdated = {twin for field in fields if field.name in defaults for twin in twins(field, fields)}
    answer = {}
    for field in fields:
        value, default = inbound.get(field.name), defaults.get(field.name)
        if has_cases(default):
            default = chosen(defaults[field.name], around)
        if default is None and value in (None, []):
            continue
        if isinstance(default, str):
            value, default = _resolved(default, around), None
        elif default is None and (field.name in outdated or not (field.sources or field.fields)):
            continue
        if (value := _value(field, value, default, around)) is not None:
            answer[field.name] = value
    return answer


def _value(field: Field, value: Any, default: Any, around: ChainMap[str, Any]) -> Any:
    """A list of defaults replaces the inbound list. One set of defaults applies to each of its items."""
    if not field.is_list:
        return _one(field, value, default, around)
    if isinstance(default, list):
        items = [_one(field, None if field.fields else _resolved(item, around), item, around) for item in default]
    else:
        items = [_one(field, item, default, around) for item in (value if isinstance(value, list) else ())]
    return [item for item in items if item not in (None, {})]


def _one(field: Field, value: Any, default: Any, around: ChainMap[str, Any]) -> Any:
    if field.fields is not None:
        inbound = value if isinstance(value, dict) else {}
        return _answer(field.fields, inbound, default or {}, around) if inbound or default else None
    if value is None or isinstance(value, dict | list):
        return None
    return int(value) if field.type == "integer" and str(value).isdecimal() else str(value)


def is_ours(default: Any) -> bool:
    """Whether a default states a value, and does not repeat an inbound one."""
    return isinstance(default, str) and (default in ("$today", "$time", "$now") or not _is_reference(default))


def _is_reference(default: Any) -> bool:
    return isinstance(default, str) and default.startswith("$") and default[1:].isidentifier()


def _resolved(default: str, around: ChainMap[str, Any]) -> Any:
    """`$quantity` is the nearest inbound value of that name. `$today`, `$time` and `$now` are ours."""
    if not _is_reference(default):
        return default or None
    return around.maps[-1].get(default[1:]) or around.get(default[1:])
