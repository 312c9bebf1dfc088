"""Rules that were not written for one spec, fitted to its layout: the built-in ones, and those in a `shared` folder."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from msgspec.structs import replace

from crossdock.files.yaml_file import Place
from crossdock.mapping.guide.rules import Rule
from crossdock.mapping.guide.segment_targets import ANYWHERE, NotInLayoutError, SegmentContext
from crossdock.mapping.guide.targets import Context, placed


def is_built_in(place: Place) -> bool:
    return place.file.startswith("built-in ")


def fitted(rules: list[Rule], context: Context, passed_over: list[Rule]) -> Iterator[Rule]:
    """A shared rule is passed over if the layout lacks its segment, and follows one that stands only in loops."""
    for rule in rules:
        is_shared = is_built_in(rule.place) or "shared" in PurePosixPath(rule.place.file).parent.parts
        at_top = isinstance(context, SegmentContext) and not context.tag and not rule.path.startswith(ANYWHERE)
        for path in (rule.path, ANYWHERE + rule.path) if at_top else (rule.path,):
            with placed(rule.place):
                try:
                    hops = context.target(path).hops
                except NotInLayoutError:
                    if is_shared:
                        continue
                    raise
            inner = hops[-1].context if hops else context
            if is_shared and isinstance(inner, SegmentContext) and not inner.slots:
                continue
            each = fitted(rule.each, inner, passed_over)
            yield replace(rule, path=path, each=list(each))
            break
        else:
            passed_over.append(rule)


def places_of(rules: list[Rule]) -> Iterator[Place]:
    for rule in rules:
        yield rule.place
        yield from places_of(rule.each)
