"""The rules of one section of a spec, compiled for its syntax."""

from typing import Any

from crossdock.files.yaml_file import Table
from crossdock.mapping import hierarchy
from crossdock.mapping.definition import SpecFile
from crossdock.mapping.fields import MappingError
from crossdock.mapping.formats import conversion
from crossdock.mapping.guide.compiler import compile_rules
from crossdock.mapping.guide.conformance import deviation_issue
from crossdock.mapping.guide.rules import Rule, read_rules, release_order
from crossdock.mapping.guide.segment_targets import SegmentContext, Segments
from crossdock.mapping.guide.shared_rules import fitted
from crossdock.mapping.guide.targets import Context, Lack, Run
from crossdock.mapping.guide.tree_targets import Tree, TreeContext
from crossdock.mapping.layout import Deviation, Layout
from crossdock.mapping.segment_form import Outline, SegmentForm
from crossdock.mapping.tree_form import TreeForm
from crossdock.mapping.values import FIELD_TYPES
from crossdock.syntax.issues import Fault, Issue


class Rulebook:
    def __init__(self, table: Table, section: str, context: Context) -> None:
        nothing = Table(table.place)
        self.context = context
        self.passed_over: list[Rule] = []
        stated = read_rules(table.get(section) or nothing, table.get("codeLists") or nothing)
        self.rules = list(fitted(stated, context, self.passed_over))
        self._checks = compile_rules(self.rules, context)

    def check(self, opened: Any) -> dict[Issue, Lack | None]:
        run = self._begin(opened)
        root = run.nodes[0]
        for check in self._checks:
            check(root, run)
        return run.findings

    def _begin(self, opened: Any) -> Run:
        raise NotImplementedError


class SegmentRulebook(Rulebook):
    """With a `guideLayout`, the rules' paths go through its tree, and a segment must stand where it says."""

    def __init__(self, file: SpecFile, table: Table, section: str, form: SegmentForm) -> None:
        self._form, self._hierarchy = form, file.hierarchy
        self._exact = bool(file.guide_layout) and section == "guide"
        self.layout = (
            Layout(file.guide_layout, table.place_of("guideLayout"), exact=True) if self._exact else form.layout
        )
        place = table.place_of("guideLayout")
        self._source = f"{place.file}, line {place.line}"
        super().__init__(table, section, SegmentContext(self.layout, form.scope, (self.layout.root,)))

    def _begin(self, opened: Outline) -> Run:
        tree, deviations = self.layout.outline(opened.rows) if self._exact else (opened.tree, [])
        if self._exact and self._hierarchy:
            list(hierarchy.nest(tree, self._hierarchy, hierarchy.DEEPEST))
        run = Run(Segments(opened.rows, tree, self.layout, self._hierarchy), tree, release_order(opened.release))
        for deviation in deviations:
            run.findings[self._as_error(deviation, opened, run.document)] = None
        return run

    def _as_error(self, deviation: Deviation, opened: Outline, segments: Segments) -> Issue:
        fault, message = deviation.fault, deviation_issue(deviation, self._form.dictionary).message
        if fault is Fault.SEGMENT_REPEATED:
            message = f"{self._form.dictionary.describe(deviation.tag)} may occur only once here"
            slot = segments.slots[id(opened.rows[deviation.position - 2])]
            fault = Fault.LOOP_REPEATED if slot.tag == deviation.tag and slot.children is not None else fault
        return Issue("error", "conformance", fault, message, deviation.tag[:20], deviation.position, rule=self._source)


class TreeRulebook(Rulebook):
    def __init__(self, file: SpecFile, table: Table, section: str, form: TreeForm) -> None:
        self._paths = form.paths
        conversions = {kind: convert for kind in FIELD_TYPES if (convert := conversion(kind, table))}
        super().__init__(table, section, TreeContext(form.paths, file.standard, conversions))

    def check(self, opened: Any) -> dict[Issue, Lack | None]:
        try:
            return super().check(opened)
        except MappingError as error:  # an XPath that cannot be followed in this document
            return {Issue("error", "conformance", error.fault, str(error)): None}

    def _begin(self, opened: Any) -> Run:
        return Run(Tree(self._paths, opened), opened)
