"""Text that is too long for its element, broken into lines of the length that the release allows."""

import re
from typing import NamedTuple

from crossdock.mapping.definition import Field
from crossdock.mapping.fields import Data
from crossdock.mapping.guide.lengths import Lengths
from crossdock.mapping.segment_paths import Step, parse
from crossdock.mapping.segment_scope import SegmentScope


class Wrapper(NamedTuple):
    scope: SegmentScope
    lengths: Lengths
    continued_in: dict[str, str]  # the spec's `write.wrap`

    def lines(self, text: str, ends: list[Step]) -> list[str]:
        """To fit any of these elements. Broken only at single spaces, which joining puts back."""
        limits = [self.lengths.get((end.tag, end.element, end.component or 1)) for end in ends]
        limits += [element.longest for element in map(self.scope.element, ends) if element]
        longest = min(filter(None, limits), default=len(text))
        if len(text) <= longest:
            return [text]
        return re.findall(rf"\S.{{0,{longest - 1}}}(?<=\S)(?= \S|$)|\S.*?(?<=\S)(?= \S|$)", text)

    def continue_values(self, fields: tuple[Field, ...], data: Data) -> None:
        """In place: the rest of a long name goes before its party's further names."""
        for field in fields:
            value, rest = data.get(field.name), self.continued_in.get(field.name)
            if value and field.fields:
                for item in value if field.each else [value]:
                    self.continue_values(field.fields, item)
            elif value and rest and field.is_value and any(one.name == rest and one.take == "all" for one in fields):
                ends = [parse(source.path, to_value=True)[-1] for source in field.sources]
                data[field.name], *others = self.lines(str(value), ends)
                if others:
                    data[rest] = others + (data.get(rest) or [])
