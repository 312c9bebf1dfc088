"""Functions written out as Python and compiled, as `dataclasses` does for `__init__`.

What runs for every segment is quicker as straight code than as a loop over a table of steps. No text from a spec
or a document is pasted into that code: it gets there only through `Code.name_for`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from crossdock.syntax.envelope import BLANKS, COMPONENT, REPETITION


class Code:
    """The source of one function."""

    def __init__(self, parameters: str) -> None:
        self._lines = [f"def generated({parameters}):"]
        self._depth = 1
        self._names: dict[str, Any] = {}

    def name_for(self, value: object) -> str:
        """How the code refers to a value."""
        if type(value) in (str, int):
            return repr(value)
        name = f"_{len(self._names)}"
        self._names[name] = value
        return name

    def add(self, *lines: str) -> None:
        self._lines += [" " * self._depth + line for line in lines]

    def begin_with(self, line: str) -> None:
        self._lines.insert(1, " " + line)

    @contextmanager
    def block(self, opening: str) -> Iterator[None]:
        self.add(opening + ":")
        self._depth += 1
        yield
        self._depth -= 1

    @contextmanager
    def provided(self, *conditions: str) -> Iterator[None]:
        """A block that runs if all hold. An empty condition always holds."""
        with self.block("if " + (" and ".join(f"({one})" for one in conditions if one) or "True")):
            yield

    def compiled(self, title: str) -> Callable[..., Any]:
        """A traceback shows the title in place of a file's name."""
        exec(compile("\n".join(self._lines), f"<{title}>", "exec"), self._names)
        function: Callable[..., Any] = self._names["generated"]
        return function


class RowCode:
    """Expressions for the values of the segment in the variable `row`. A composite is taken apart only once."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._split: set[int] = set()
        code.add("width = len(row)")

    def text(self, index: int, component: int) -> str:
        """An element, or with `component` one of its parts, without padding. Ask outside any inner block."""
        if not component:
            return f"(row[{index}].strip({BLANKS!r}) if width > {index} else '')"
        parts = f"parts{index}"
        if index not in self._split:
            self._split.add(index)
            split = f"row[{index}].partition({REPETITION!r})[0].split({COMPONENT!r})"
            self._code.add(f"{parts} = {split} if width > {index} else ()")
        return f"({parts}[{component - 1}].strip({BLANKS!r}) if len({parts}) >= {component} else '')"
