"""What an acknowledgement is written from."""

from collections.abc import Iterable, Mapping
from itertools import groupby

from msgspec import Struct

from crossdock.issues import Fault, Issue, errors
from crossdock.syntax.envelope import Group


class Judged(Struct):
    type: str
    control: str
    version: str
    accepted: bool
    issues: list[Issue] = []

    def faulty_segments(self) -> list[list[Issue]]:
        """The conformance errors, with those about the elements of one segment together."""
        found = [issue for issue in errors(self.issues) if issue.level == "conformance" and issue.position]
        runs = groupby(found, lambda issue: (issue.position, issue.segment, issue.element is None))
        return [list(run) for _, run in runs]


class JudgedGroup(Struct):
    group: Group
    documents: list[Judged]


def codes(issues: Iterable[Issue], level: str, table: Mapping[Fault, str]) -> list[str]:
    """The standard's codes for the errors at one level, each once."""
    found = (table.get(issue.code) for issue in errors(issues) if issue.level == level)
    return list(dict.fromkeys(filter(None, found)))
