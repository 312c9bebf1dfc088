"""Whether segments hold what the standard obliges, and nothing that would be misread."""

from collections.abc import Callable, Iterator

from crossdock.mapping.dictionary import Dictionary, Element
from crossdock.mapping.layout import Deviation, Row
from crossdock.mapping.values import MisreadError
from crossdock.syntax.envelope import BLANKS, COMPONENT, picking
from crossdock.syntax.issues import Fault, Issue, Severity, quoted

_NO_LIMIT = 1 << 30
_DEVIATIONS = {
    Fault.SEGMENT_MISSING: "the mandatory segment {} is missing",
    Fault.SEGMENT_REPEATED: "{} may occur only once, and only the first is read",
    Fault.SEGMENT_UNKNOWN: "{} is not a segment of this document, as far as the spec knows",
    Fault.SEGMENT_OUT_OF_ORDER: "{} is out of its usual order",
}

# An element's index, how its component is picked if it is one, its greatest length, and the rest of it.
Rule = tuple[int, Callable[[str], str] | None, int, Element]


class ElementRules:
    """The dictionary, arranged for going through a document quickly."""

    def __init__(self, dictionary: Dictionary) -> None:
        self._dictionary = dictionary
        self._by_tag: dict[str, list[Rule]] = {}

    def check(self, rows: list[Row]) -> Iterator[Issue]:
        for position, row in enumerate(rows, 2):
            width = len(row)
            for index, pick, longest, element in self._by_tag.get(row[0]) or self._rules(row[0]):
                text = "" if index >= width else pick(row[index]) if pick else row[index].strip(BLANKS)
                if not text:
                    if element.required:
                        yield _missing(element, position)
                    continue
                if element.convert:
                    try:
                        element.convert(text)
                    except MisreadError as error:
                        yield _issue("error", error.fault, element, position, text, error.reason)
                elif len(text) > longest:
                    reason = f"is longer than {longest} characters"
                    yield _issue("warning", Fault.ELEMENT_TOO_LONG, element, position, text, reason)

    def _rules(self, tag: str) -> list[Rule]:
        segment = self._dictionary.get(tag)
        if segment is None:
            return []
        rules = [
            (each.index, picking(each.component) if each.component else None, each.longest or _NO_LIMIT, each)
            for each in segment.elements.values()
            if each.required or each.convert or each.longest
        ]
        return self._by_tag.setdefault(tag, rules)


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


def _issue(severity: Severity, fault: Fault, element: Element, position: int, text: str, reason: str) -> Issue:
    shown = text.replace(COMPONENT, ":")
    message = f"{element.reference} ({element.name}) is {quoted(shown)}, which {reason}"
    where = (element.tag, position, element.index, element.component)
    return Issue(severity, "conformance", fault, message, *where, value=shown[:99])
