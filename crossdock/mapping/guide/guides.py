"""A compiled guide: the lenient checks of a spec's layout and segments, and its rules, which hold as written."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from msgspec.structs import replace

from crossdock.files.yaml_file import PlacedError, Table
from crossdock.mapping.definition import SpecFile
from crossdock.mapping.forms import Form
from crossdock.mapping.guide.conformance import SegmentConformance, tree_conformance
from crossdock.mapping.segment_form import SegmentForm
from crossdock.mapping.tree_form import TreeForm
from crossdock.syntax.issues import MOST_ISSUES, Fault, Issue
lazy from crossdock.mapping.guide.lengths import Lengths, greatest_lengths
lazy from crossdock.mapping.guide.rulebook import Rulebook, SegmentRulebook, TreeRulebook
lazy from crossdock.mapping.guide.targets import Lack

GUIDE_SECTIONS = ("guide", "sendingGuide", "guideLayout", "codeLists")
_OF_THE_LAYOUT = (Fault.SEGMENT_UNKNOWN, Fault.SEGMENT_OUT_OF_ORDER, Fault.SEGMENT_REPEATED)


class Findings(NamedTuple):
    issues: list[Issue]
    lacks: dict[Issue, Lack | None]


class Guide:
    def __init__(self, file: SpecFile, table: Table, form: Form) -> None:
        self._file, self._table, self._form = file, table, form
        self._lengths: dict[str, Lengths] = {}
        self._conformance: Callable[[Any], Iterator[Issue]]
        if isinstance(form, SegmentForm):
            self._conformance = SegmentConformance(file, table, form).check
        else:
            assert isinstance(form, TreeForm)
            self._conformance = tree_conformance(file, table, form)
            for section in {"guideLayout", "sendingGuide"} & table.keys():
                raise PlacedError(table.place_of(section), "this is only for X12 and EDIFACT: use `guide`")
        self._has_rules = bool((file.guide or file.guide_layout) and self.rules)

    @cached_property
    def rules(self) -> Rulebook:
        return self._rulebook("guide")

    @cached_property
    def sending_rules(self) -> Rulebook:
        """Compiled when it is first needed, since every built-in spec has them and reading does not use them."""
        return self._rulebook("sendingGuide")

    @property
    def rulebooks(self) -> list[Rulebook]:
        return ([self.rules] if self._has_rules else []) + ([self.sending_rules] if self._file.sending_guide else [])

    def greatest_lengths(self, release: str) -> Lengths:
        """Where the rules allow less in this release than `segments` does in any."""
        if release not in self._lengths:
            self._lengths[release] = greatest_lengths([(book.rules, book.context) for book in self.rulebooks], release)
        return self._lengths[release]

    def check(self, opened: Any) -> list[Issue]:
        """A document that has come in."""
        issues = list(self._conformance(opened))
        lacks = self.rules.check(opened) if self._has_rules else {}
        return cut_off(self._together(issues, lacks)) if issues or lacks else issues

    def check_outbound(self, opened: Any) -> Findings:
        """Every finding, with none cut off."""
        lacks = (self.rules.check(opened) if self._has_rules else {}) | self.sending_rules.check(opened)
        return Findings(self._together(list(self._conformance(opened)), lacks), lacks)

    def _rulebook(self, section: str) -> Rulebook:
        if isinstance(self._form, SegmentForm):
            return SegmentRulebook(self._file, self._table, section, self._form)
        assert isinstance(self._form, TreeForm)
        return TreeRulebook(self._file, self._table, section, self._form)

    def _together(self, lenient: list[Issue], lacks: dict[Issue, Lack | None]) -> list[Issue]:
        if self._file.guide_layout:
            lenient = [issue for issue in lenient if issue.severity == "error" or issue.code not in _OF_THE_LAYOUT]
        issues = _once_each(list(lacks), list(map(self._relaxed, lenient)))
        return sorted(issues, key=lambda one: (one.position or 0, one.element or 0))

    def _relaxed(self, issue: Issue) -> Issue:
        element = f"{issue.segment}{issue.element or 0:02}"
        names = (issue.segment, element, f"{element}.{issue.component}")
        return replace(issue, severity="warning") if any(name in self._file.rules.relax for name in names) else issue


def cut_off(issues: list[Issue]) -> list[Issue]:
    """The errors, then the warnings. Where there are too many of either, a last one says how many."""
    kept = []
    for severity in ("error", "warning") if issues else ():
        alike = [issue for issue in issues if issue.severity == severity]
        kept += alike[:MOST_ISSUES]
        if len(alike) > MOST_ISSUES:
            message = f"there are {len(alike):,} {severity}s in all, and only the first {MOST_ISSUES} are listed"
            kept.append(Issue(severity, "conformance", Fault.FINDINGS_CUT_OFF, message, value=str(len(alike))))
    return kept


def _once_each(by_rules: list[Issue], lenient: list[Issue]) -> list[Issue]:
    """A fault that both kinds of check find, or two rules alike, is one finding. An error wins over a warning."""

    def fault(issue: Issue) -> tuple[object, ...]:
        code = Fault.SEGMENT_REPEATED if issue.code is Fault.LOOP_REPEATED else issue.code
        return code, issue.segment, issue.position, issue.element, issue.component or 1

    if not by_rules:
        return lenient
    strict: dict[object, Issue] = {}
    for issue in sorted(by_rules, key=lambda issue: issue.severity):
        strict.setdefault(fault(issue) if issue.element else (fault(issue), issue.message), issue)
    severities = {fault(issue): issue.severity for issue in reversed(strict.values())}
    others = [issue for issue in lenient if severities.get(fault(issue)) not in ("error", issue.severity)]
    return [*others, *strict.values()]
