"""The lenient checks: whether a document holds what its standard obliges, and nothing that would be misread."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from crossdock.files.yaml_file import Table
from crossdock.mapping.definition import SpecFile
from crossdock.mapping.dictionary import Dictionary, Element
from crossdock.mapping.fields import MappingError, placed
from crossdock.mapping.generated import Code, RowCode
from crossdock.mapping.layout import Deviation, Row
from crossdock.mapping.scope import Cell
from crossdock.mapping.segment_form import Outline, SegmentForm
from crossdock.mapping.segment_paths import Step, parse
from crossdock.mapping.tree_form import TreeForm, last_name
from crossdock.mapping.values import MisreadError
from crossdock.syntax.envelope import COMPONENT
from crossdock.syntax.envelope import element as element_at
from crossdock.syntax.interchanges import DIALECTS
from crossdock.syntax.issues import Fault, Issue, Severity, quoted

NEEDS = " needs "
_DEVIATIONS = {
    Fault.SEGMENT_MISSING: "the mandatory segment {} is missing",
    Fault.SEGMENT_REPEATED: "{} may occur only once, and only the first is read",
    Fault.SEGMENT_UNKNOWN: "{} is not a segment of this document, as far as the spec knows",
    Fault.SEGMENT_OUT_OF_ORDER: "{} is out of its usual order",
}

SegmentCheck = Callable[[Row, int, list[Issue]], None]  # adds the findings about the segment at this position


class Requirement(NamedTuple):
    """A value that must be in one of these cells, from a release on."""

    rule: str
    since: str
    step: Step
    cells: list[Cell]


class SegmentConformance:
    def __init__(self, file: SpecFile, table: Table, form: SegmentForm) -> None:
        self._form, self._elements = form, ElementRules(form.dictionary)
        self._lone = file.document in DIALECTS[file.standard].lone_documents
        with placed(table.place_of("rules", "require")):
            self._required = [self._requirement(rule, "") for rule in file.rules.require]
        for since, rules in file.rules.require_since.items():
            with placed(table.place_of("rules", "require_since", since)):
                self._required += [self._requirement(rule, since) for rule in rules]
        with placed(table.place_of("counts")):
            self._counts = [(path, self._form.scope.cell(path), tag) for path, tag in file.counts.items()]

    def check(self, outline: Outline) -> Iterator[Issue]:
        issues = self._issues(outline)
        return (replace(issue, position=1) for issue in issues) if self._lone else issues

    def _issues(self, outline: Outline) -> Iterator[Issue]:
        for deviation in outline.deviations:
            lost = self._form.loses_a_line(deviation)
            yield self._form.lost_line(deviation) if lost else deviation_issue(deviation, self._form.dictionary)
        yield from self._elements.check(outline.rows)
        if outline.misplaced_levels:
            positions = {id(row): position for position, row in enumerate(outline.rows, 2)}
            for row, problem in outline.misplaced_levels:
                message = f"{row[0]}02 {problem}"
                yield Issue("error", "conformance", Fault.INVALID_CODE, message, row[0], positions[id(row)], 2)
        for requirement in self._required:
            if outline.release >= requirement.since:
                yield from _require(requirement, outline)
        for path, cell, tag in self._counts:
            yield from _check_count(path, cell, tag, outline)

    def _requirement(self, rule: str, since: str) -> Requirement:
        paths = rule.split(" or ")
        return Requirement(rule, since, parse(paths[0], to_value=True)[-1], list(map(self._form.scope.cell, paths)))


class ElementRules:
    """The dictionary, as a function for each tag that is met."""

    def __init__(self, dictionary: Dictionary) -> None:
        self._dictionary = dictionary
        self._by_tag: dict[str, SegmentCheck] = {}

    def check(self, rows: list[Row]) -> list[Issue]:
        issues: list[Issue] = []
        by_tag = self._by_tag
        for position, row in enumerate(rows, 2):
            if check := by_tag.get(row[0]) or self._compile(row[0]):
                check(row, position, issues)
        return issues

    def _compile(self, tag: str) -> SegmentCheck | None:
        segment = self._dictionary.get(tag)
        if segment is None:
            return None
        code = Code("row, position, issues")
        row = RowCode(code)
        for element in segment.elements.values():
            _write_check(code, row, element)
        return self._by_tag.setdefault(tag, code.compiled(f"elements of {tag!r}"))


def _write_check(code: Code, row: RowCode, element: Element) -> None:
    index, longest, about = element.index, element.longest, f"{code.name_for(element)}, position"
    too_long = f"issues.append({code.name_for(_too_long)}({about}, text))"
    if not (element.required or element.convert):
        # Most elements have only a greatest length, and are too short to need taking apart.
        if longest:
            with code.provided(f"width > {index}", f"len(row[{index}]) > {longest}"):
                code.add(f"text = {RowCode(code).text(index, element.component or 0)}")
                code.add(f"if len(text) > {longest}: {too_long}")
        return
    code.add(f"text = {row.text(index, element.component or 0)}")
    if element.required:
        code.add(f"if not text: issues.append({code.name_for(_missing)}({about}))")
    if element.convert:
        code.add(f"try: text and {code.name_for(element.convert)}(text)")
        with code.block(f"except {code.name_for(MisreadError)} as error"):
            code.add(f"issues.append({code.name_for(_misread)}(error, {about}, text))")
    elif longest:
        code.add(f"if len(text) > {longest}: {too_long}")


def deviation_issue(deviation: Deviation, dictionary: Dictionary) -> Issue:
    fault, tag, position, mandatory, _ = deviation
    name = dictionary.describe(tag) if tag.isalnum() and len(tag) <= 3 else quoted(tag)
    message = _DEVIATIONS[fault].format(name)
    return Issue("error" if mandatory else "warning", "conformance", fault, message, tag[:20], position)


def _missing(element: Element, position: int) -> Issue:
    message = f"{element.reference} ({element.name}) is mandatory, and is empty"
    return Issue(
        "error", "conformance", Fault.ELEMENT_MISSING, message, element.tag, position, element.index, element.component
    )


def _too_long(element: Element, position: int, text: str) -> Issue:
    reason = f"is longer than {element.longest} characters"
    return _issue("warning", Fault.ELEMENT_TOO_LONG, element, position, text, reason)


def _misread(error: MisreadError, element: Element, position: int, text: str) -> Issue:
    if element.only_informs:
        return _issue("warning", error.fault, element, position, text, f"{error.reason}, so it is not read")
    return _issue("error", error.fault, element, position, text, error.reason)


def _issue(severity: Severity, fault: Fault, element: Element, position: int, text: str, reason: str) -> Issue:
    shown = text.replace(COMPONENT, ":")
    message = f"{element.reference} ({element.name}) is {quoted(shown)}, which {reason}"
    where = (element.tag, position, element.index, element.component)
    return Issue(severity, "conformance", fault, message, *where, value=shown[:99])


def _check_count(path: str, cell: Cell, tag: str, outline: Outline) -> Iterator[Issue]:
    for row in (cell.select(outline.tree) or ())[:1]:
        stated, found = cell.pick(element_at(row, cell.column)), sum(other[0] == tag for other in outline.rows)
        if stated.isdecimal() and stated.lstrip("0") != str(found).lstrip("0"):
            message = f"{path} counts {stated[:20]} {tag} segments, but the document has {found}"
            yield Issue("warning", "conformance", Fault.TOTAL_MISMATCH, message)


def _require(requirement: Requirement, outline: Outline) -> Iterator[Issue]:
    rule, _, step, cells = requirement
    if any(cell.pick(element_at(row, cell.column)) for cell in cells for row in cell.select(outline.tree) or ()):
        return
    rows = cells[0].select(outline.tree)
    message = f"the spec requires {rule}, and the document has none"
    position = next((at for at, row in enumerate(outline.rows, 2) if rows and row is rows[0]), None)
    if position:
        where = (step.tag, position, step.element, step.component)
        yield Issue("error", "conformance", Fault.ELEMENT_MISSING, message, *where)
    else:
        yield Issue("error", "conformance", Fault.SEGMENT_MISSING, message, step.tag, len(outline.rows) + 2)


def tree_conformance(file: SpecFile, table: Table, form: TreeForm) -> Callable[[Any], Iterator[Issue]]:
    """In `rules.require`, `PATH` must find something, or with `EACH needs PATH`, from every node that `EACH` finds."""
    paths, stated = form.paths, [rule.rpartition(NEEDS) for rule in file.rules.require]
    with placed(table.place_of("rules", "require")):
        required = [(each, path, paths.compile(each or "."), paths.compile(path)) for each, _, path in stated]

    def check(root: Any) -> Iterator[Issue]:
        try:
            lacking = [
                (each, path, found[0] if found else holder)
                for each, path, holders, find in required
                for holder in holders(root)
                if not any(map(paths.text, found := find(holder)))
            ]
        except MappingError as error:
            yield Issue("error", "conformance", error.fault, str(error), None, paths.lines(root)(root))
            return
        if lacking:
            line_of = paths.lines(root)
            for each, path, node in lacking:
                message = (
                    f"the spec requires {path}, and {f'this {last_name(each)}' if each else 'the document'} has none"
                )
                yield Issue("error", "conformance", Fault.ELEMENT_MISSING, message, last_name(path), line_of(node))
        yield from form.misread(root)

    return check
