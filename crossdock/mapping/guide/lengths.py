"""The greatest length that a guide's rules allow each element in one release."""

from collections.abc import Iterator

from crossdock.mapping.guide.compiler import target_of
from crossdock.mapping.guide.rules import UNLIMITED, Rule, release_order
from crossdock.mapping.guide.segment_targets import SegmentContext
from crossdock.mapping.guide.targets import Context

type Lengths = dict[tuple[str, int, int], int]  # by tag, element and component


def greatest_lengths(books: list[tuple[list[Rule], Context]], release: str) -> Lengths:
    """Of the rules that depend on no value. Where an element's places differ, it is the least of them."""
    stated = [one for rules, context in books for one in _stated(rules, context, release_order(release))]
    return dict(sorted(stated, reverse=True))


def _stated(rules: list[Rule], context: Context, release: str) -> Iterator[tuple[tuple[str, int, int], int]]:
    for rule in rules:
        hops, value = target_of(rule, context)
        inner = hops[-1].context if hops else context
        if rule.condition or not rule.is_for(release) or not isinstance(inner, SegmentContext) or inner.conditions:
            continue
        if value and rule.length.most < UNLIMITED:
            yield (inner.tag, value.element, value.component or 1), rule.length.most
        yield from _stated(rule.each, inner, release)
