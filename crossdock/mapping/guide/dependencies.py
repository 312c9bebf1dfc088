"""What goes together, and what does not: X12's syntax notes, EDIFACT's dependency notes, and the same in words."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from crossdock.mapping.guide.rules import Rule
from crossdock.mapping.guide.segment_targets import SegmentContext, reference
from crossdock.mapping.guide.targets import Check, Context, Run, Target, Value, placed
from crossdock.mapping.segment_paths import first_step
from crossdock.syntax.issues import Fault

type Faulty = Callable[
    [list[bool]], tuple[list[int], list[int]]
]  # from what is given: what is missing, what is too much

_WIDEST = 40  # a position beyond this is a slip, unless the spec describes it
_X12_NOTE = re.compile(r"([PRECL])((?:\d\d){2,})")
_EDIFACT_NOTE = re.compile(r"(D[1-7]) ?\((\d\d0(?:[, ]+\d\d0)+)\)")
_NOTE = re.compile(r"D\d ?\([^)]*\)|[^\s,]+")


def _where(given: list[bool], wanted: bool) -> list[int]:
    return [index for index, its in enumerate(given) if its == wanted]


class Kind(NamedTuple):
    key: str
    x12: str
    edifact: str
    sentence: str
    faulty: Faulty


KINDS = (
    Kind(
        "exactlyOne", "", "D1", "exactly one of {all} is required",
        lambda given: ([] if any(given) else [0], _where(given, True)[1:]),
    ),
    Kind(
        "allOrNone", "P", "D2", "{all} go together",
        lambda given: (_where(given, False) if any(given) else [], []),
    ),
    Kind(
        "oneOrMore", "R", "D3", "at least one of {all} is required",
        lambda given: ([] if any(given) else [0], []),
    ),
    Kind(
        "oneOrNone", "E", "D4", "only one of {all} may be given",
        lambda given: ([], _where(given, True)[1:]),
    ),
    Kind(
        "ifFirstThenAll", "C", "D5", "{first} needs {rest}",
        lambda given: (_where(given, False) if given[0] else [], []),
    ),
    Kind(
        "ifFirstThenOneOrMore", "L", "D6", "{first} needs at least one of {rest}",
        lambda given: ([1] if given[0] and not any(given[1:]) else [], []),
    ),
    Kind(
        "ifFirstThenNone", "", "D7", "{first} rules out {rest}",
        lambda given: ([], _where(given, True)[1:] if given[0] else []),
    ),
)  # fmt: skip


class Dependency(NamedTuple):
    kind: Kind
    paths: list[str]
    key: str  # of the setting that states it

    def __str__(self) -> str:
        return self.kind.sentence.format(all=_listed(self.paths), first=self.paths[0], rest=_listed(self.paths[1:]))


def dependencies(rule: Rule, context: Context, value: Value | None) -> Iterator[Dependency]:
    """A note counts the elements of its rule's segment, or the components of its rule's element."""
    for kind in KINDS:
        if paths := rule.written.get(kind.key):
            if len(paths) < 2:
                raise rule.mistake(kind.key, "list at least two paths")
            yield Dependency(kind, paths, kind.key)
    notes = rule.says.syntax
    for note in _NOTE.findall(notes if isinstance(notes, str) else ",".join(notes)):
        if not (isinstance(context, SegmentContext) and context.tag):
            raise rule.mistake("syntax", "this is for a segment. Here, name the paths, as in `allOrNone: [a, b]`")
        kind, positions = _note(note, rule)
        tag, element = context.tag, value and value.element
        paths = [reference(tag, element, at) if element else reference(tag, at) for at in positions]
        for at, path in zip(positions, paths, strict=True):
            is_named = any(inner.path == path for inner in rule.each) or context.scope.element(first_step(path))
            if positions.count(at) > 1 or (at > _WIDEST and not is_named):
                raise rule.mistake("syntax", f"{note} names {path} twice, or there is no such element")
        yield Dependency(kind, paths, "syntax")


def compile_dependency(dependency: Dependency, rule: Rule, context: Context, when: str) -> Check:
    with placed(rule.written.place_of(dependency.key)):
        targets = [context.target(path) for path in dependency.paths]
    members, faulty = list(map(_presence, targets)), dependency.kind.faulty

    def check(node: Any, run: Run) -> None:
        missing, excess = faulty([is_given(node, run) for is_given in members])
        for target in map(targets.__getitem__, missing):
            value, hop = target.value, next(iter(target.hops), None)
            at = hop.missing_at(node, run) if hop else value.at(node, run) if value else context.at(node, run)
            fault = Fault.DEPENDENT_SEGMENT_MISSING if at.lack else Fault.CONDITIONAL_ELEMENT_MISSING
            run.report(rule, fault, f"{target.name} is missing: {dependency}{when}", at)
        for target in map(targets.__getitem__, excess):
            value, found = target.value, target.given(node, run)[0]
            at = value.at(found, run) if value else (target.hops[-1].context if target.hops else context).at(found, run)
            fault = Fault.EXCLUSION_VIOLATED if value else Fault.DEPENDENT_SEGMENT_FORBIDDEN
            run.report(rule, fault, f"{target.name} must be left out: {dependency}{when}", at)

    return check


def _presence(target: Target) -> Callable[[Any, Run], bool]:
    if target.value and not target.hops:
        raw, is_given = target.value.raw, target.value.is_given
        return lambda node, run: bool(is_given(raw(node)))
    return lambda node, run: bool(target.given(node, run))


def _note(note: str, rule: Rule) -> tuple[Kind, list[int]]:
    if found := _X12_NOTE.fullmatch(note) or _EDIFACT_NOTE.fullmatch(note):
        positions = [int(digits) for digits in re.findall(r"(\d\d)" + "0" * (found.re is _EDIFACT_NOTE), found[2])]
        if all(positions):
            return next(kind for kind in KINDS if found[1] in (kind.x12, kind.edifact)), positions
    x12 = "P, R, E, C or L and positions of two digits, as in P0304"
    raise rule.mistake("syntax", f"{note!r} is not a note: write {x12}, or D1 to D7 as in D3(010,020)")


def _listed(paths: list[str]) -> str:
    return paths[0] if len(paths) == 1 else f"{', '.join(paths[:-1])} and {paths[-1]}"
