"""What an acknowledgement is written from."""

from collections.abc import Iterable, Mapping
from itertools import groupby, islice

from msgspec import Struct

from crossdock.syntax.envelope import Group
from crossdock.syntax.issues import Fault, Issue, errors

MOST_ELEMENTS = 99  # that either standard reports of one segment


class Judged(Struct, gc=False):
    type: str
    control: str
    version: str
    accepted: bool
    issues: list[Issue] = []

    @property
    def named(self) -> bool:
        return bool(self.type and self.control)

    def faulty_segments(self) -> list[list[Issue]]:
        """The conformance errors, with those about the elements of one segment together."""
        found = [issue for issue in errors(self.issues) if issue.level == "conformance" and issue.position]
        runs = groupby(found, lambda issue: (issue.position, issue.segment, None if issue.element else issue.code))
        return [list(islice(run, MOST_ELEMENTS)) for _, run in runs]


class JudgedGroup(Struct):
    group: Group
    documents: list[Judged]

    @property
    def accepted(self) -> int:
        return sum(document.accepted for document in self.documents)


def codes(issues: Iterable[Issue], level: str, table: Mapping[Fault, str]) -> list[str]:
    """The standard's codes for the errors at one level, each once."""
    found = (table.get(issue.code) for issue in errors(issues) if issue.level == level)
    return list(dict.fromkeys(filter(None, found)))
