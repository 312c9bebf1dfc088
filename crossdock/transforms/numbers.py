"""Decimal arithmetic for JSONata, whose numbers are floats.

A float holds any decimal of up to 15 digits, and prints as that decimal. So each operation reads its operands as they
print, works in decimal, and gives the float that prints as the result. Where that is a rounded fraction, such as a
third, its further digits are kept for the next operation.
"""

import operator
import re
from collections.abc import Callable
from contextvars import ContextVar
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal
from functools import reduce
from typing import Any

from jsonata2py import MISSING
from jsonata2py.runtime import core

from crossdock.errors import CrossdockError
from crossdock.syntax.issues import quoted

Number = int | float

_WIDE = Context(prec=60)
_SETTLED = Context(prec=40, Emin=-10)  # with 49 decimals at most, so that three thirds less one is zero
_HELD_BY_A_FLOAT = Context(prec=15, rounding=ROUND_HALF_UP)
_LARGEST_WHOLE = 2**53
_LARGEST_WITH_CENTS = 10**13
_NUMERAL = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")

_fractions = ContextVar[dict[float, Decimal]]("fractions")


def forget_fractions() -> None:
    """Before each run."""
    _fractions.set({})


def is_numeral(text: str) -> bool:
    return _NUMERAL.fullmatch(text) is not None


def decimal_of(value: Any) -> Decimal:
    """Of a number, or of text that is one, as every amount in Crossdock's JSON is."""
    kind = type(value)
    if kind is int or (kind is str and _NUMERAL.fullmatch(value)):
        return Decimal(value)
    if kind is float and (printed := _HELD_BY_A_FLOAT.create_decimal(repr(value))).is_finite():
        return Decimal(int(value)) if value.is_integer() and abs(value) <= _LARGEST_WHOLE else printed
    shown = {str: quoted(str(value)), list: "a list", dict: "an object", type(None): "null"}.get(kind, value)
    raise CrossdockError(f"{shown} is not a number")


def _in_full(value: Any) -> Decimal:
    return (type(value) is float and _fractions.get().get(value)) or decimal_of(value)


def number_of(in_full: Decimal) -> Number:
    value = _SETTLED.plus(in_full)
    if value == (whole := int(value)) and abs(whole) <= _LARGEST_WHOLE:
        return whole
    rounded = _HELD_BY_A_FLOAT.plus(value)
    if rounded != value and abs(whole) >= _LARGEST_WITH_CENTS:
        raise CrossdockError(f"{value:f} has more than the 15 digits that a number can hold: keep it as text")
    if rounded != value:
        _fractions.get()[float(rounded)] = in_full
    else:
        _fractions.get().pop(float(rounded), None)
    return float(rounded)


def _operator(operation: Callable[[Decimal, Decimal], Decimal], *, divides: bool = False) -> Callable[[Any, Any], Any]:
    def apply(left: Any, right: Any) -> Any:
        if left is MISSING or right is MISSING:
            return MISSING
        first, second = _in_full(left), _in_full(right)
        if divides and not second:
            raise CrossdockError(f"{first:f} is divided by zero")
        return number_of(operation(first, second))

    return apply


OPERATORS = {
    "+": _operator(_WIDE.add),
    "-": _operator(_WIDE.subtract),
    "*": _operator(_WIDE.multiply),
    "/": _operator(_WIDE.divide, divides=True),
    "%": _operator(_WIDE.remainder, divides=True),
}


def _comparison(of_numbers: Callable[[Decimal, Decimal], bool], usual: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def compare(left: Any, right: Any) -> Any:
        if not (_is_a_number(left) and _is_a_number(right)):
            return usual(left, right)
        are_codes = type(left) is type(right) is str and "." not in left + right  # 050 is not the code 50
        if are_codes and of_numbers in (operator.eq, operator.ne):
            return usual(left, right)
        return of_numbers(decimal_of(left), decimal_of(right))

    return compare


def _is_a_number(value: Any) -> bool:
    kind = type(value)
    return kind is int or kind is float or (kind is str and is_numeral(value))


COMPARISONS = {
    "=": _comparison(operator.eq, core.eq),
    "!=": _comparison(operator.ne, core.ne),
    "<": _comparison(operator.lt, core.lt),
    "<=": _comparison(operator.le, core.le),
    ">": _comparison(operator.gt, core.gt),
    ">=": _comparison(operator.ge, core.ge),
}


def number(value: Any = MISSING) -> Any:
    if value is MISSING:
        return MISSING
    return int(value) if isinstance(value, bool) else number_of(_in_full(value))


def negative(value: Any) -> Any:
    return MISSING if value is MISSING else number_of(_in_full(value).copy_negate())


def total(values: Any = MISSING) -> Any:
    return MISSING if values is MISSING else number_of(_sum(_decimals(values)))


def average(values: Any = MISSING) -> Any:
    some = _decimals(values)
    return number_of(_WIDE.divide(_sum(some), len(some))) if some else MISSING


def rounded(value: Any = MISSING, places: Any = MISSING) -> Any:
    """A half goes to the even digit, as JSONata defines it."""
    return MISSING if value is MISSING else number_of(_to_places(value, places, 0, ROUND_HALF_EVEN))


def money(value: Any = MISSING, places: Any = MISSING) -> Any:
    """Text with a fixed number of decimals. A half goes away from zero, as on an invoice."""
    if value is MISSING or value is None:
        raise CrossdockError(
            "$money was given no amount: see how its field is spelt. Where there may be none, "
            "write $moneyOrBlank(field), or $sum([field, 0]) for zero"
        )
    return f"{_WIDE.plus(_to_places(value, places, 2, ROUND_HALF_UP)):f}"


def money_or_blank(value: Any = MISSING, places: Any = MISSING) -> Any:
    return value if value is MISSING or value is None else money(value, places)


def allocate(amount: Any, weights: Any, places: Any = MISSING) -> list[str]:
    """Shares of an amount that add up to it. Each running total is rounded, so no share is out by a whole cent."""
    whole, parts = decimal_of(amount), _decimals(weights)
    if not (all_parts := _sum(parts)):
        raise CrossdockError("$allocate needs weights that do not add up to zero")
    shares, so_far, given = [], Decimal(0), Decimal(0)
    for part in parts:
        so_far = _WIDE.add(so_far, part)
        due = Decimal(money(f"{_WIDE.divide(_WIDE.multiply(whole, so_far), all_parts):f}", places))
        shares.append(f"{_WIDE.subtract(due, given):f}")
        given = due
    return shares


def _to_places(value: Any, places: Any, usual: int, rounding: str) -> Decimal:
    exponent = -usual if places is MISSING else -int(decimal_of(places))
    return decimal_of(value).quantize(Decimal((0, (1,), exponent)), rounding, _WIDE)


def _decimals(values: Any) -> list[Decimal]:
    if values is MISSING:
        return []
    return [_in_full(value) for value in (values if isinstance(values, list) else [values])]


def _sum(values: list[Decimal]) -> Decimal:
    return reduce(_WIDE.add, values, Decimal(0))
