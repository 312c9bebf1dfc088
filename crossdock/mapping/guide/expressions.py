"""A rule's conditions, such as `BEG02 = DS and no N1(01=ST)`, and its figures, such as `sum(IT1/IT102 * IT104)`."""

import operator
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import partial, reduce
from itertools import takewhile
from typing import Any, NamedTuple

from crossdock.mapping.guide import comparing
from crossdock.mapping.guide.comparing import EXACT, NUMBER, Figure, comparable, constant, number, reader
from crossdock.mapping.guide.targets import Context, Run, Target, Value, split_outside_brackets
from crossdock.mapping.scope import PathError
from crossdock.mapping.values import MisreadError

_ORDERINGS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_CALL = re.compile(r"(\w{3,}) *\((.+)\)")
_VALUE = re.compile(r"value\((.+)\)")  # a path, where it would be taken for a code
_ZERO = Decimal(0)
_HASH_DIGITS = 10  # that CTT02 holds

type Compare = Callable[[Decimal | str, Decimal | str], bool]


class Expression[T](NamedTuple):
    evaluate: Callable[[Run], T]
    depth: int  # the walk must be this deep before it can be evaluated
    is_constant: bool = False


class Frames(NamedTuple):
    """The loops around a rule, from the document inwards. The last may be the very thing that the rule is about."""

    contexts: tuple[Context, ...]
    ends_at_subject: bool = False
    element: int = 0  # that the rule is about
    in_condition: bool = False

    def resolve(self, path: str) -> tuple[int, Target]:
        """The subject's own elements first, then the nearest loop around it that has the path."""
        last, path = len(self.contexts) - 1, found[1].strip() if (found := _VALUE.fullmatch(path)) else path
        if path.startswith("/"):
            return 0, self.contexts[0].target(path if path.startswith("//") else path[1:])
        if self.contexts[last].owns(path, self.element):
            return last, self.contexts[last].target(path)
        depths = [*range(last - self.ends_at_subject, -1, -1), last]
        depth = next((depth for depth in depths if self.contexts[depth].reaches(path, self.element)), depths[0])
        return depth, self.contexts[depth].target(path)


def condition(text: str, frames: Frames) -> Expression[bool]:
    """`and` binds more tightly than `or`."""
    frames = frames._replace(in_condition=True)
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
        if sign in _ORDERINGS or not _is_path(left) or _is_figure(rest[0], frames):
            return _comparison(sign, left, rest[0], frames)
        return _has_code(left, rest[0], sign == "!=", frames)
    absent = text.startswith("no ")
    depth, target = frames.resolve(text.removeprefix("no ").strip())
    return _at(depth, lambda node, run: bool(target.given(node, run)) != absent, frames)


def _operands(text: str) -> list[str]:
    pieces = [text]
    for sign in (" + ", " - ", " * "):
        pieces = [part.strip() for piece in pieces for part in split_outside_brackets(piece, sign)]
    return pieces


def _is_path(text: str) -> bool:
    return len(_operands(text)) == 1 and not _is_call(text) and constant(text) is None


def _is_figure(text: str, frames: Frames) -> bool:
    """Of what follows `=`, which is otherwise a list of codes."""
    if text[0] in "'\"" or len(split_outside_brackets(text, "|")) > 1:
        return False
    is_computed = len(_operands(text)) > 1 or _is_call(text)
    return bool(is_computed or _VALUE.fullmatch(text) or frames.contexts[0].is_surely_path(text))


def _comparison(sign: str, left: str, right: str, frames: Frames) -> Expression[bool]:
    """It holds if it does for any of a path's values. Two paths into one loop are compared in each such loop."""
    paths = {text: frames.resolve(text) for text in (left, right) if _is_path(text)}
    values = [_value_of(target, text) for text, (_, target) in paths.items()]
    for value in values:
        comparing.require_comparable(value, left)
        comparing.require_comparable(value, right)
    compare = partial(_compares, sign, any(map(comparing.is_text, values)))
    if len(paths) == 2 and paths[left][0] == paths[right][0]:
        return _at(paths[left][0], _side_by_side(compare, paths[left][1], paths[right][1]), frames)

    def side(text: str) -> Expression[list[Decimal | str]]:
        if text in paths:
            return _at(paths[text][0], _values_at(paths[text][1]), frames)
        evaluate, depth, _ = figure(text, frames)
        return Expression(lambda run: [] if (found := evaluate(run)) is None else [found], depth)

    ours, theirs = side(left), side(right)

    def holds(node: Any, run: Run) -> bool:
        return _any_pair(compare, ours.evaluate(run), theirs.evaluate(run))

    return _at(max(ours.depth, theirs.depth), holds, frames)


def _compares(sign: str, is_text: bool, left: Decimal | str, right: Decimal | str) -> bool:
    if sign in _ORDERINGS:
        return bool(_ORDERINGS[sign](*comparable(left, right)))
    return comparing.are_equal(left, right, is_text=is_text) == (sign == "=")


def _any_pair(compare: Compare, lefts: list[Decimal | str], rights: list[Decimal | str]) -> bool:
    return any(compare(left, right) for left in lefts for right in rights)


def _side_by_side(compare: Compare, left: Target, right: Target) -> Callable[[Any, Run], bool]:
    steps = zip(left.hops, right.hops, strict=False)
    shared = Target([hop for hop, _ in takewhile(lambda both: both[0].context == both[1].context, steps)], None)
    ours, theirs = (_values_at(one._replace(hops=one.hops[len(shared.hops) :])) for one in (left, right))
    return lambda start, run: any(
        _any_pair(compare, ours(node, run), theirs(node, run)) for node in shared.nodes(start, run)
    )


def _values_at(target: Target) -> Callable[[Any, Run], list[Decimal | str]]:
    assert target.value
    read, raw_of = reader(target.value), target.value.raw
    return lambda start, run: [found for node in target.nodes(start, run) if (found := read(raw_of(node))) is not None]


def _has_code(path: str, listed: str, negated: bool, frames: Frames) -> Expression[bool]:
    depth, target = frames.resolve(path)
    value, written = _value_of(target, path), [code.strip() for code in split_outside_brackets(listed, "|")]
    if any(code[:1] not in "'\"" and re.search(r"[][(){} ,]", code) for code in written):
        advice = "and quotes around one that has a space, a comma or a bracket"
        raise PathError(f"write `|` between codes, as in `{path} = DS|SA`, {advice}")
    is_listed, raw_of = comparing.code_test(value, {code.strip("'\"") for code in written}), value.raw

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
    if (stated := constant(text)) is not None:
        return Expression(lambda run: stated, 0, is_constant=True)
    if _is_call(text) and (call := _CALL.fullmatch(text)):
        return _total(call[1], call[2].strip(), frames)
    depth, target = frames.resolve(text)
    value = _value_of(target, text)
    if frames.in_condition and (loop := next((hop.name for hop in target.hops if hop.repeats), None)):
        raise PathError(f"{text} has a value in each {loop}: put the rule under that loop's `each`, or use sum(...)")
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
        _operand(factor, around) if NUMBER.fullmatch(factor) or factor[:1] != "/" else _refused(factor)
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
