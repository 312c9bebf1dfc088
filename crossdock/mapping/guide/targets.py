"""What a syntax offers the rule compiler: its paths as steps, and the place of each thing that they find."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple, Protocol

from crossdock.files.yaml_file import Place, PlacedError
from crossdock.mapping.guide.rules import Rule
from crossdock.mapping.layout import Row
from crossdock.mapping.scope import PathError
from crossdock.mapping.values import Convert
from crossdock.syntax.issues import Fault, Issue


class Lack(NamedTuple):
    """A missing segment: the first segment of the loop that lacks it, and one that would have done."""

    holder: Row | None
    wanted: Row


class Location(NamedTuple):
    segment: str | None
    position: int | None
    element: int | None = None
    component: int | None = None
    lack: Lack | None = None


class Run:
    """One document while it is checked."""

    __slots__ = ("document", "findings", "memo", "nodes", "release")

    def __init__(self, document: Any, root: Any, release: str = "") -> None:
        self.document, self.release = document, release
        self.nodes: dict[int, Any] = {0: root}  # where the walk is, by depth
        self.memo: dict[object, Any] = {}
        self.findings: dict[Issue, Lack | None] = {}

    def report(self, rule: Rule, fault: Fault, message: str, at: Location, value: str = "") -> None:
        message += f" ({rule.says.note})" if rule.says.note else ""
        where = (at.segment, at.position, at.element, at.component)
        source = f"{rule.place.file}, line {rule.place.line}"
        issue = Issue(rule.says.severity, "conformance", fault, message, *where, value[:99] or None, rule=source)
        self.findings[issue] = at.lack


type Check = Callable[[Any, Run], None]


class Hop(NamedTuple):
    """One step of a path. `same` chooses within the segment that it starts from, and `node` is XML's or JSON's."""

    kind: Literal["loop", "segment", "same", "node"]
    name: str
    select: Callable[[Any, Run], Sequence[Any]]
    context: Context
    missing_at: Callable[[Any, Run], Location]
    repeats: bool = False  # it is known to be a loop that may, and no qualifier chooses among them
    absence: str = ""  # what to say if a pair is missing


class Value(NamedTuple):
    """The end of a path. `raw` is all of an element, and `texts` the values in it: none, one, or its repetitions."""

    name: str
    raw: Callable[[Any], str]
    is_given: Callable[[str], object]
    texts: Callable[[str], list[str]]
    at: Callable[[Any, Run], Location]
    type: str = ""
    convert: Convert | None = None  # of the raw text
    element: int = 0
    component: int | None = None
    conversions: Mapping[str, Convert] = {}  # outside X12 and EDIFACT: by type, in the partner's formats


class Target(NamedTuple):
    hops: list[Hop]
    value: Value | None

    @property
    def name(self) -> str:
        if self.value:
            return self.value.name
        return self.hops[-1].name if self.hops else "this"

    def nodes(self, start: Any, run: Run) -> Sequence[Any]:
        found: Sequence[Any] = (start,)
        for hop in self.hops:
            found = hop.select(found[0], run) if len(found) == 1 else [n for at in found for n in hop.select(at, run)]
        return found

    def given(self, start: Any, run: Run) -> Sequence[Any]:
        """The nodes at which the path has a value, if it leads to one."""
        value, found = self.value, self.nodes(start, run)
        return [node for node in found if value.is_given(value.raw(node))] if value else found


class Context(Protocol):
    """A place in a document, at the time of compiling."""

    def target(self, path: str, name: str = "") -> Target: ...

    def owns(self, path: str, subject: int = 0) -> bool:
        """Whether the path stays within this very segment or node. `subject` is the element that a rule is about."""

    def reaches(self, path: str, subject: int = 0) -> bool: ...

    def is_surely_path(self, text: str) -> bool:
        """Of a text that could otherwise be a code."""

    def at(self, node: Any, run: Run) -> Location: ...

    def describe(self, node: Any, run: Run) -> str: ...


@contextmanager
def placed(place: Place) -> Iterator[None]:
    try:
        yield
    except PathError as error:
        raise PlacedError(place, str(error)) from None


def split_outside_brackets(text: str, separator: str) -> list[str]:
    """Brackets and quotes keep what is in them together."""
    pieces, depth, quote, start = [], 0, "", 0
    for at, sign in enumerate(text):
        if quote or sign in "'\"":
            quote = "" if sign == quote else quote or sign
        elif not depth and at >= start and text.startswith(separator, at):
            pieces.append(text[start:at])
            start = at + len(separator)
        else:
            depth += (sign in "([") - (sign in ")]")
    return [*pieces, text[start:]]
