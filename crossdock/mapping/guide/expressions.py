"""A rule's conditions, such as `BEG02 = DS and no N1(01=ST)`, and its figures, such as `sum(IT1/IT102 * IT104)`."""

import operator
import re
from collections.abc import Callable, Iterable
from decimal import Context as Precision
from decimal import Decimal
from functools import lru_cache, reduce
from typing import Any, NamedTuple

from crossdock.mapping.guide.targets import Context, Run, Target, Value, split_outside_brackets
from crossdock.mapping.guide.value_tests import is_numeric
from crossdock.mapping.scope import PathError
from crossdock.mapping.values import MisreadError, decimal
from crossdock.syntax.issues import Fault, quoted

EXACT = Precision(prec=1000)
_ORDERINGS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_NUMBER = re.compile(r"-?\d{1,40}(?:\.\d{1,40})?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*")
_CALL = re.compile(r"(\w{3,}) *\((.+)\)")
_ZERO = Decimal(0)
_HASH_DIGITS = 10  # that CTT02 holds

type Figure = Decimal | str | None  # None: the document does not have it


class Expression[T](NamedTuple):
    evaluate: Callable[[Run], T]
    depth: int  # the walk must be this deep before it can be evaluated
    is_constant: bool = False


class Frames(NamedTuple):
    """The loops around a rule, from the document inwards. The last may be the very thing that the rule is about."""

    contexts: tuple[Context, ...]
    ends_at_subject: bool = False
    element: int = 0  # that the rule is about

    def resolve(self, path: str) -> tuple[int, Target]:
        """The subject's own elements first, then the nearest loop around it that has the path."""
        last = len(self.contexts) - 1
        if path.startswith("/"):
            return 0, self.contexts[0].target(path if path.startswith("//") else path[1:])
        if self.contexts[last].owns(path, self.element):
            return last, self.contexts[last].target(path)
        depths = [*range(last - self.ends_at_subject, -1, -1), last]
        depth = next((depth for depth in depths if self.contexts[depth].reaches(path, self.element)), depths[0])
        return depth, self.contexts[depth].target(path)


def condition(text: str, frames: Frames) -> Expression[bool]:
    """`and` binds more tightly than `or`."""
    alternatives = [
        all_of([_clause(clause.strip(), frames) for clause in split_outside_brackets(alternative, " and ")])
        for alternative in split_outside_brackets(text, " or ")
    ]
    return _joined(any, alternatives)


def all_of(parts: list[Expression[bool]]) -> Expression[bool]:
    return _joined(all, parts)


def figure(text: str, frames: Frames) -> Expression[Figure]:
    """A term that the document lacks adds nothing. If it lacks them all, there is no figure."""
    terms = [
        (bool(index), _product(term, frames))
        for added in split_outside_brackets(text, " + ")
        for index, term in enumerate(split_outside_brackets(added, " - "))
    ]
    if len(terms) == 1:
        return terms[0][1]

    def total(run: Run) -> Figure:
        result: Decimal | None = None
        for minus, term in terms:
            if (value := term.evaluate(run)) is not None:
                result = (EXACT.subtract if minus else EXACT.add)(result or _ZERO, number(value))
        return result

    return Expression(total, max(term.depth for _, term in terms))


def reader(value: Value) -> Callable[[str], Figure]:
    """By its type, so that an N2 has its decimal places and a date compares as one."""
    convert, numeric = value.convert, is_numeric(value.type)

    @lru_cache(maxsize=512)
    def read(raw: str) -> Figure:
        texts = value.texts(raw)
        if not (texts and convert):
            return texts[0] if texts else None
        try:
            converted: Figure = Decimal(convert(raw)) if numeric else convert(raw)
        except MisreadError as error:
            raise MisreadError(error.fault, f"{value.name} is {quoted(texts[0])}, which {error.reason}") from None
        return converted

    return read


def number(found: Decimal | str) -> Decimal:
    if isinstance(found, Decimal):
        return found
    try:
        return Decimal(decimal(found))
    except MisreadError:
        raise MisreadError(Fault.INVALID_NUMBER, f"{quoted(found)} is not a number") from None


def comparable(left: Decimal | str, right: Decimal | str) -> tuple[Any, Any]:
    """Two dates, or else two numbers."""
    if isinstance(left, str) and isinstance(right, str) and _DATE.match(left) and _DATE.match(right):
        shorter = min(len(left), len(right))
        return left[:shorter], right[:shorter]
    return number(left), number(right)


def _joined(join: Callable[[Iterable[bool]], bool], parts: list[Expression[bool]]) -> Expression[bool]:
    if len(parts) == 1:
        return parts[0]
    tests = [part.evaluate for part in parts]
    return Expression(lambda run: join(test(run) for test in tests), max(part.depth for part in parts))


def _clause(text: str, frames: Frames) -> Expression[bool]:
    for sign in (">=", "<=", "!=", "=", ">", "<"):
        left, *rest = (side.strip() for side in split_outside_brackets(text, sign))
        if not rest:
            continue
        if len(rest) > 1 or not (left and rest[0]):
            raise PathError(f"{text!r} is not a condition, such as `BEG02 = DS|SA`, `PO102 > 0`, `N4` or `no N4`")
        if sign in _ORDERINGS or _is_call(left):
            compare = _ORDERINGS.get(sign) or (operator.eq if sign == "=" else operator.ne)
            return _comparison(compare, figure(left, frames), figure(rest[0], frames))
        return _has_code(left, rest[0], sign == "!=", frames)
    absent = text.startswith("no ")
    depth, target = frames.resolve(text.removeprefix("no ").strip())
    return _at(depth, lambda node, run: bool(target.given(node, run)) != absent, frames)


def _comparison(compare: Callable[[Any, Any], bool], *sides: Expression[Figure]) -> Expression[bool]:
    def holds(run: Run) -> bool:
        left, right = (side.evaluate(run) for side in sides)
        return left is not None and right is not None and compare(*comparable(left, right))

    return Expression(holds, max(side.depth for side in sides))


def _has_code(path: str, listed: str, negated: bool, frames: Frames) -> Expression[bool]:
    depth, target = frames.resolve(path)
    value, written = _value_of(target, path), [code.strip() for code in split_outside_brackets(listed, "|")]
    if any(code[:1] not in "'\"" and re.search("[ ,]", code) for code in written):
        raise PathError(f"write `|` between codes, as in `{path} = DS|SA`, and quotes around one that has a space")
    codes = {code.strip("'\"") for code in written}
    numbers = {Decimal(code) for code in codes if _NUMBER.fullmatch(code)} if is_numeric(value.type) else None

    read, raw_of = reader(value), value.raw

    @lru_cache(maxsize=256)
    def is_listed(raw: str) -> bool:
        return read(raw) in numbers if numbers else not codes.isdisjoint(value.texts(raw))

    def holds(start: Any, run: Run) -> bool:
        for node in target.nodes(start, run):
            if is_listed(raw_of(node)):
                return not negated
        return negated

    if not target.hops:
        return Expression(lambda run: is_listed(raw_of(run.nodes[depth])) != negated, depth)
    return _at(depth, holds, frames)


def _product(text: str, frames: Frames) -> Expression[Figure]:
    factors = [_operand(factor.strip(), frames) for factor in split_outside_brackets(text, " * ")]
    if len(factors) == 1:
        return factors[0]
    return Expression(lambda run: _multiplied([one.evaluate(run) for one in factors]), max(f.depth for f in factors))


def _multiplied(factors: list[Figure]) -> Decimal | None:
    given = [number(factor) for factor in factors if factor is not None]
    return reduce(EXACT.multiply, given) if len(given) == len(factors) else None


def _is_call(text: str) -> bool:
    return text.startswith(("count(", "sum(", "hash("))


def _operand(text: str, frames: Frames) -> Expression[Figure]:
    if _NUMBER.fullmatch(text) or _DATE.fullmatch(text):
        constant = Decimal(text) if _NUMBER.fullmatch(text) else text
        return Expression(lambda run: constant, 0, is_constant=True)
    if _is_call(text) and (call := _CALL.fullmatch(text)):
        return _total(call[1], call[2].strip(), frames)
    depth, target = frames.resolve(text)
    value = _value_of(target, text)
    read, raw_of = reader(value), value.raw
    if not target.hops:
        return Expression(lambda run: read(raw_of(run.nodes[depth])), depth)

    def first(start: Any, run: Run) -> Figure:
        for node in target.nodes(start, run):
            if (found := read(raw_of(node))) is not None:
                return found
        return None

    return _at(depth, first, frames)


def _total(function: str, argument: str, frames: Frames) -> Expression[Figure]:
    path, *factors = (factor.strip() for factor in split_outside_brackets(argument, " * "))
    depth, target = frames.resolve(argument if function != "sum" else path)
    if function == "count":
        return _at(depth, lambda node, run: Decimal(len(target.given(node, run))), frames)
    value = _value_of(target, path)
    if function == "hash":
        return _at(depth, lambda node, run: _hash_total(value, target.nodes(node, run)), frames)
    # The other factors are read beside each value: in its segment, or else in the loop or node that holds that.
    around = Frames((frames.contexts[depth], *(hop.context for hop in target.hops)), bool(target.hops))
    others = [
        _operand(factor, around) if _NUMBER.fullmatch(factor) or factor[:1] != "/" else _refused(factor)
        for factor in factors
    ]

    read, raw_of, last = reader(value), value.raw, len(target.hops)

    def added(nodes: Iterable[Any], run: Run, step: int, total: Decimal) -> Decimal:
        for node in nodes:
            run.nodes[step] = node
            if step < last:
                total = added(target.hops[step].select(node, run), run, step + 1, total)
                continue
            term = read(raw_of(node))
            for other in others:
                factor = other.evaluate(run)
                term = None if term is None or factor is None else EXACT.multiply(number(term), number(factor))
            total = total if term is None else EXACT.add(total, number(term))
        return total

    def total(start: Any, run: Run) -> Figure:
        if not (found := target.hops[0].select(start, run) if last else (start,)):
            return _ZERO
        walk, run.nodes = run.nodes, {0: start}
        try:
            return added(found, run, min(last, 1), _ZERO)
        finally:
            run.nodes = walk

    return _at(depth, total, frames)


def _refused(factor: str) -> Expression[Figure]:
    raise PathError(f"{factor} is the same for every term: multiply by it after the `sum(...)`")


def _hash_total(value: Value, nodes: Iterable[Any]) -> Decimal:
    """X12's: the values added without their signs and decimal points, and cut to the last ten digits."""
    digits = (re.sub("[^0-9]", "", text) for node in nodes for text in value.texts(value.raw(node)))
    return Decimal(sum(int(one[-_HASH_DIGITS:] or 0) for one in digits) % 10**_HASH_DIGITS)


def _value_of(target: Target, path: str) -> Value:
    if target.value is None:
        raise PathError(f"{path} is a segment, which has no value: name one of its elements, or write count({path})")
    return target.value


def _at[T](depth: int, evaluate: Callable[[Any, Run], T], frames: Frames) -> Expression[T]:
    """What an outer loop gives is worked out once, and not again for each of its lines."""
    if depth == len(frames.contexts) - 1:
        return Expression(lambda run: evaluate(run.nodes[depth], run), depth)

    def remembered(run: Run) -> T:
        node, last = run.nodes[depth], run.memo.get(evaluate)
        if last is None or last[0] is not node:
            try:
                last = node, evaluate(node, run)
            except MisreadError as error:
                last = node, error
            run.memo[evaluate] = last
        result: T | MisreadError = last[1]
        if isinstance(result, MisreadError):
            raise result.with_traceback(None)
        return result

    return Expression(remembered, depth)
