"""The two settings that only a segment can have: `levels` and `otherElements`."""

from collections.abc import Iterator

from crossdock.mapping.guide.rules import Rule
from crossdock.mapping.guide.segment_targets import SegmentContext, reference
from crossdock.mapping.guide.targets import Check, Context, Run
from crossdock.mapping.hierarchy import ancestors_key
from crossdock.mapping.layout import Node
from crossdock.syntax.envelope import BLANKS, COMPONENT, REPETITION, element
from crossdock.syntax.issues import Fault, quoted

TOP = "top"
_PARENT, _KIND = 2, 3  # the elements of an HL or CPS
_WHOLE = 0  # in place of a component: any of them


def levels(rule: Rule, context: Context) -> Check:
    """Which kinds of level may hold which."""
    if not (isinstance(context, SegmentContext) and context.tag == context.scope.hierarchy):
        raise rule.mistake("levels", "this is for the segment that the spec names as its `hierarchy`, such as HL")
    holds, tag, above = rule.says.levels, context.tag, ancestors_key(context.tag)
    if TOP not in holds:
        raise rule.mistake("levels", f"say which levels have no parent, as in {{{TOP}: [S], S: [O], O: [I]}}")
    known = {kind for kinds in holds.values() for kind in kinds}

    def check(node: Node, run: Run) -> None:
        kind = element(node[tag][0], _KIND)
        parent = element(node[above][0][tag][0], _KIND) if above in node else TOP
        if kind in holds.get(parent, ()):
            return
        where = "at the top" if parent == TOP else f"under a level {quoted(parent)}"
        allowed = " or ".join(holds.get(parent, ())) or "none"
        message = f"a level {quoted(kind)} cannot be {where}, where the guide allows {allowed}"
        at = _PARENT if kind in known else _KIND
        run.report(rule, Fault.LEVEL_MISPLACED, message, context.at(node, run, at), element(node[tag][0], at))

    return check


def other_elements(rule: Rule, context: Context) -> Check:
    """Elements and components that `each` does not name must be empty."""
    if not (isinstance(context, SegmentContext) and context.tag):
        raise rule.mistake("otherElements", "this is for a segment of X12 or EDIFACT")
    named = set(_named(rule.each, context))
    tag, last = context.tag, max((index for index, _ in named), default=0)
    widths = {index: max(part for other, part in named if other == index) for index, _ in named}

    def check(node: Node, run: Run) -> None:
        for index, text in enumerate(node[tag][0][1:], 1):
            if not text or (index, _WHOLE) in named:
                continue
            for repetition in text.split(REPETITION):
                for part, piece in enumerate(repetition.split(COMPONENT), 1):
                    if (index, part) not in named and piece.strip(BLANKS):
                        component = part if index in widths else None
                        beyond = part > widths[index] if component else index > last
                        fault = Fault.TOO_MANY_ELEMENTS if beyond else Fault.ELEMENT_FORBIDDEN
                        message = f"{reference(tag, index, component)} is {quoted(piece)}, and must not be used"
                        run.report(rule, fault, message, context.at(node, run, index, component), piece)

    return check


def _named(rules: list[Rule], context: SegmentContext) -> Iterator[tuple[int, int]]:
    for rule in rules:
        if context.owns(rule.path) and (value := context.target(rule.path).value):
            yield from _named(rule.each, context)
            simple = rule.says.type or rule.says.length or rule.codes
            if value.component or not rule.each:
                yield value.element, value.component or (1 if simple else _WHOLE)
