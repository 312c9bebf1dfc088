"""Rules compiled to functions that walk a document and report what breaks them."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from crossdock.mapping.guide import comparing, expressions
from crossdock.mapping.guide.comparing import EXACT, Figure
from crossdock.mapping.guide.dependencies import compile_dependency, dependencies
from crossdock.mapping.guide.expressions import Expression, Frames
from crossdock.mapping.guide.rules import UNLIMITED, VALUE_KEYS, Range, Rule
from crossdock.mapping.guide.segment_targets import SegmentContext
from crossdock.mapping.guide.segment_tests import levels, other_elements
from crossdock.mapping.guide.targets import Check, Context, Run, Target, Value, placed
from crossdock.mapping.guide.value_tests import conversion_to, value_tests
from crossdock.mapping.values import MisreadError
from crossdock.syntax.issues import Fault, quoted

# Values that have passed a rule are remembered, since most documents repeat the same few.
_MOST_REMEMBERED, _LONGEST_REMEMBERED = 2048, 40
_MISSING = (Fault.ELEMENT_MISSING, Fault.DEPENDENT_ELEMENT_MISSING)
_COMPARISONS = {"equals": "is not", "atLeast": "is less than", "atMost": "is more than"}


class _Column(NamedTuple):
    """A check of one element, which need not be called for a text that has passed it before."""

    element: int
    passed: set[str]
    check: Check


def compile_rules(rules: list[Rule], context: Context) -> list[Check]:
    return _plain(_compiled(rules, (context,), ""))


def _compiled(rules: list[Rule], contexts: tuple[Context, ...], when: str) -> list[Check | _Column]:
    """`when` is the condition of the rules around these."""
    found = ((rule, target_of(rule, contexts[-1])) for rule in rules)
    return [check for rule, target in found for check in _Compiler(rule, target, contexts, when).checks()]


def _plain(checks: list[Check | _Column]) -> list[Check]:
    return [one.check if isinstance(one, _Column) else one for one in checks]


def _remember(passed: set[str], raw: str) -> None:
    if len(passed) < _MOST_REMEMBERED and len(raw) <= _LONGEST_REMEMBERED:
        passed.add(raw)


def target_of(rule: Rule, context: Context) -> Target:
    with placed(rule.place):
        return context.target(rule.path, rule.says.name)


class _Compiler:
    """One rule. Each step of its path is one depth of the walk."""

    def __init__(self, rule: Rule, target: Target, around: tuple[Context, ...], when: str) -> None:
        self._rule, self._target, self._start = rule, target, len(around) - 1
        self._contexts = (*around, *(hop.context for hop in target.hops))
        self._frames = Frames(self._contexts, bool(target.hops), target.value.element if target.value else 0)
        self._when = when + (f" {'and' if when else 'when'} {rule.condition}" if rule.condition else "")
        clauses = [rule.says.when] if isinstance(rule.says.when, str) else rule.says.when
        with placed(rule.written.place_of("when")):
            parts = [expressions.condition(clause, self._frames) for clause in clauses if clause]
        self._condition = expressions.all_of(parts) if parts else None
        self._decided_at = max(self._start, self._condition.depth if self._condition else 0)

    def checks(self) -> list[Check | _Column]:
        rule, deepest = self._rule, len(self._contexts) - 1
        counts = rule.says.occurs or (rule.required and not self._target.value)
        if counts and not rule.forbidden and self._decided_at == deepest:
            advice = (
                "put a qualifier in brackets, as in REF(01=DP)" if self._target.hops else "an element takes `usage`"
            )
            raise rule.mistake("occurs", f"this counts what the path leads to, before it reads any: {advice}")
        checks = list(self._at_subject())
        for depth in range(deepest, self._start - 1, -1):
            if depth < deepest:
                # What is required needs its whole path, as far as the rule's condition can be told on the way.
                needed = Range(int(rule.required and depth >= self._decided_at))
                counted = depth == deepest - 1 and depth >= self._decided_at and not rule.forbidden
                checks = [*self._along(depth, rule.occurs if counted else needed, checks)]
            if self._condition and depth == self._decided_at:
                checks = [self._only_if(self._condition.evaluate, depth, checks)]
        if rule.says.since or rule.says.before:
            self._check_releases()
            checks = [self._only_if(lambda run: rule.is_for(run.release), self._start, checks)]
        return checks

    def _check_releases(self) -> None:
        context = self._contexts[0]
        for key in filter(self._rule.written.get, ("since", "before")):
            if not isinstance(context, SegmentContext):
                raise self._rule.mistake(key, "this is only for X12 and EDIFACT: use `when`")
            if self._rule.written[key].isdigit() == (is_edifact := context.scope.composites_everywhere):
                wanted = "an EDIFACT directory, such as D01B" if is_edifact else 'an X12 release, such as "005010"'
                raise self._rule.mistake(key, f"name {wanted}")

    def _only_if(self, holds: Callable[[Run], bool], depth: int, parts: list[Check | _Column]) -> Check:
        checks = _plain(parts)

        def check(node: Any, run: Run) -> None:
            try:
                applies = holds(run)
            except MisreadError as error:
                message = f"the rule for {self._target.name} cannot be applied: {error.reason}"
                run.report(self._rule, error.fault, message, self._contexts[depth].at(node, run))
                return
            if applies:
                for inner in checks:
                    inner(node, run)

        return check

    def _along(self, depth: int, allowed: Range, parts: list[Check | _Column]) -> Iterator[Check]:
        hop = self._target.hops[depth - self._start]
        select, (least, most), inner_depth = hop.select, allowed, depth + 1
        tag = hop.context.tag if isinstance(hop.context, SegmentContext) else ""
        columns = [(one.element, one.passed, one.check) for one in parts if isinstance(one, _Column)]
        checks = [one for one in parts if not isinstance(one, _Column)]

        def check(holder: Any, run: Run) -> None:
            found = select(holder, run)
            if not least <= len(found) <= most:
                self._miscounted(depth, holder, list(found), allowed, run)
            for node in found if parts else ():
                run.nodes[inner_depth] = node
                if columns:
                    row = node[tag][0]
                    for element, passed, inner in columns:
                        if (row[element] if element < len(row) else "") not in passed:
                            inner(node, run)
                for inner in checks:
                    inner(node, run)

        if parts or least or most < UNLIMITED:
            yield check

    def _miscounted(self, depth: int, holder: Any, found: list[Any], allowed: Range, run: Run) -> None:
        hop, where = self._target.hops[depth - self._start], self._contexts[depth].describe(holder, run)
        is_loop, is_segment = hop.kind == "loop", hop.kind in ("loop", "segment")
        if not found:
            faults = (Fault.SEGMENT_MISSING, Fault.DEPENDENT_SEGMENT_MISSING) if is_segment else _MISSING
            message = f"{hop.name} is required{self._when}, and {where} has none"
            message = hop.absence + f", which is required{self._when}" if hop.absence else message
            if self._rule.required:
                run.report(self._rule, faults[bool(self._when)], message, hop.missing_at(holder, run))
            return
        times = f"{allowed} time{'s' * (allowed.most != 1)}"
        message = f"{hop.name} must occur {times}{self._when}, and {where} has {len(found)}"
        if len(found) < allowed.least:
            fault = Fault.TOO_FEW_LOOPS if is_loop else Fault.TOO_FEW_SEGMENTS if is_segment else Fault.ELEMENT_MISSING
            run.report(self._rule, fault, message, hop.missing_at(holder, run))
        elif hop.kind == "same" and (value := self._target.value):
            run.report(self._rule, Fault.TOO_MANY_ELEMENTS, message, value.at(found[allowed.most], run))
        else:
            fault = Fault.LOOP_REPEATED if is_loop else Fault.SEGMENT_REPEATED
            run.report(self._rule, fault, message, hop.context.at(found[allowed.most], run))

    def _at_subject(self) -> Iterator[Check | _Column]:
        rule, value, context = self._rule, self._target.value, self._contexts[-1]
        if rule.forbidden:
            yield self._forbidding()
            return
        if value:
            yield from self._of_value(value)
        elif key := next((key for key in VALUE_KEYS if key in rule.written), None):
            problem = (
                f"`{key}` is for an element, and {rule.path} is not one: put the rule under `each`, by its element"
            )
            raise rule.mistake(key, problem)
        if rule.says.levels:
            yield levels(rule, context)
        if rule.says.other_elements == "forbidden":
            yield other_elements(rule, context)
        inner: list[Check | _Column] = []
        inner += [compile_dependency(one, rule, context, self._when) for one in dependencies(rule, context, value)]
        inner += _compiled(rule.each, self._contexts, self._when)
        if inner and value and value.element:  # the parts of a composite matter only if it is there
            depth = len(self._contexts) - 1
            inner = [self._only_if(lambda run: bool(value.is_given(value.raw(run.nodes[depth]))), depth, inner)]
        yield from inner

    def _forbidding(self) -> Check:
        rule, value, context, dependent = self._rule, self._target.value, self._contexts[-1], bool(self._when)
        message = f"{self._target.name} must not be used{self._when}"

        def check(node: Any, run: Run) -> None:
            if value is None:
                fault = Fault.DEPENDENT_SEGMENT_FORBIDDEN if dependent else Fault.SEGMENT_FORBIDDEN
                run.report(rule, fault, message, context.at(node, run))
            elif value.is_given(raw := value.raw(node)) or not isinstance(context, SegmentContext):
                fault = Fault.DEPENDENT_ELEMENT_FORBIDDEN if dependent else Fault.ELEMENT_FORBIDDEN
                run.report(rule, fault, message, value.at(node, run), "".join(value.texts(raw)[:1]))

        return check

    def _of_value(self, value: Value) -> Iterator[Check | _Column]:
        rule, when = self._rule, self._when
        tests, raw_of, passed = list(value_tests(rule, value)), value.raw, set[str]()
        texts_of = value.texts
        required = rule.required and bool(value.element or not rule.each)  # an XML element may hold only attributes

        def check(node: Any, run: Run) -> None:
            if (raw := raw_of(node)) in passed:
                return
            texts = texts_of(raw)
            if required and not (texts or value.is_given(raw)):
                run.report(
                    rule, _MISSING[bool(when)], f"{value.name} is required{when}, and is empty", value.at(node, run)
                )
                return
            for text in texts:
                try:
                    for test in tests:
                        test(text)
                except MisreadError as error:
                    self._report_value(error.fault, value, text, error.reason, node, run)
                    return
            _remember(passed, raw)

        if tests or required:
            yield _Column(value.element, passed, check) if value.element else check
        if rule.says.unique:
            yield self._uniqueness(value)
        yield from (self._comparing(key, value) for key in _COMPARISONS if rule.written.get(key))

    def _report_value(self, fault: Fault, value: Value, text: str, reason: str, node: Any, run: Run) -> None:
        message = f"{value.name} is {quoted(text)}, which {reason}"
        message += f"; the rule applies{self._when}" if self._when else ""
        run.report(self._rule, fault, message, value.at(node, run), text)

    def _uniqueness(self, value: Value) -> Check:
        """Within the loop that the rule is written in."""
        rule, start, context = self._rule, self._start, self._contexts[-1]
        if not self._target.hops:
            raise rule.mistake("unique", "here there is only one: write the rule outside `each`, with its whole path")
        width = 18 if rule.says.check_digit == "sscc" else UNLIMITED  # the same with and without its 00

        def check(node: Any, run: Run) -> None:
            scope, seen = run.memo.get(rule) or (None, dict[str, Any]())
            if scope is not run.nodes[start]:
                seen = {}
                run.memo[rule] = run.nodes[start], seen
            for text in value.texts(value.raw(node)):
                first = seen.setdefault(text[-width:], node)
                if first is not node and (not value.element or value.at(first, run) != value.at(node, run)):
                    reason = f"must be unique, and is in {context.describe(first, run)} too"
                    self._report_value(Fault.VALUE_REPEATED, value, text, reason, node, run)

        return check

    def _comparing(self, key: str, value: Value) -> Check | _Column:
        rule, written = self._rule, self._rule.written[key]
        if convert := conversion_to(rule.says.type, value):
            texts = value.texts
            value = value._replace(type=rule.says.type, convert=lambda raw: convert(texts(raw)[0]))
        with placed(rule.written.place_of(key)):
            other: Expression[Figure] = expressions.figure(written, self._frames)
            comparing.require_comparable(value, written)
        try:
            tolerance = comparing.number(rule.says.tolerance or "0")
        except MisreadError:
            raise rule.mistake("tolerance", "write a number, such as 0.01") from None
        read, passed, is_text = comparing.reader(value), set[str](), comparing.is_text(value)

        def check(node: Any, run: Run) -> None:
            raw = value.raw(node)
            try:
                if (ours := read(raw)) is None or (theirs := other.evaluate(run)) is None:
                    return
                if _agrees(key, ours, theirs, tolerance, is_text=is_text):
                    if other.is_constant:
                        _remember(passed, raw)
                    return
                reason = f"{_COMPARISONS[key]} {written}" + (
                    f" ({_shown(theirs)})" if _shown(theirs) != written else ""
                )
                text = value.texts(raw)[0]
                reason = reason if _shown(ours) == text else f"means {_shown(ours)} and {reason}"
                self._report_value(Fault.VALUE_MISMATCH, value, text, reason, node, run)
            except MisreadError as error:
                message = f"{value.name} cannot be compared with {written}: {error.reason}"
                run.report(rule, error.fault, message, value.at(node, run))

        return _Column(value.element, passed, check) if value.element and other.is_constant else check


def _agrees(key: str, ours: Decimal | str, theirs: Decimal | str, tolerance: Decimal, *, is_text: bool) -> bool:
    if key == "equals" and not tolerance:
        return comparing.are_equal(ours, theirs, is_text=is_text)
    left, right = comparing.comparable(ours, theirs)
    if tolerance and isinstance(left, Decimal) and EXACT.subtract(left, right).copy_abs() <= tolerance:
        return True
    return bool(left == right if key == "equals" else left >= right if key == "atLeast" else left <= right)


def _shown(found: Decimal | str) -> str:
    return f"{found:f}" if isinstance(found, Decimal) else found[:60]
