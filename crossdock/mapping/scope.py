"""What a syntax offers the field compiler: a way to follow its kind of path."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol

from crossdock.mapping.values import Convert

Select = Callable[[Any], Sequence[Any] | None]
# The keys of which a node must have one, for a path to find anything in it. None: that cannot be told.
Needs = frozenset[str] | None


class PathError(Exception):
    """A path that cannot be followed. The compiler adds where it was written."""


class Candidates(NamedTuple):
    """The rows that a path reaches before its last conditions choose among them."""

    name: str  # equal for paths that reach the same
    select: Select
    key: str | None = None  # where `select` only looks this up in the node


class Cell(NamedTuple):
    """Where a value lies: at `column` in the rows that `select` finds.

    Cells with the same `rows` share one look-up. `pick` takes the value out of the text found there, and
    `convert` reads it by its type in the standard.
    """

    rows: str
    select: Select
    column: int
    pick: Callable[[str], str]
    convert: Convert | None = None
    # A segment's cell also says what `select` and `pick` consist of, so that generated code can share their parts.
    among: Candidates | None = None
    narrow: Callable[[Any], Sequence[Any]] | None = None
    component: int | None = None  # 0: the whole element


class Scope(Protocol):
    """A place in a document, at the time of compiling."""

    def __hash__(self) -> int:
        return id(self)

    def keys(self, node: Any) -> Iterable[str]: ...

    def needs(self, path: str) -> Needs: ...

    def cell(self, path: str) -> Cell: ...

    def enter(self, path: str) -> tuple[Select, Scope]: ...
