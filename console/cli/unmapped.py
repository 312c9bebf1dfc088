"""Which of a file's documents `check` examines for unmapped values, and how it prints them."""

from collections.abc import Iterator

from crossdock.mapping.unmapped import MOST_LINES, Unmapped, is_long
from crossdock.syntax.envelope import ELEMENT, Document

FIRST = 20
MOST = 50


class Sample:
    """It costs several times more than mapping. So past the first few, only documents of a new form are examined."""

    def __init__(self, everything: bool) -> None:
        self._everything = everything
        self._forms: set[tuple[str, int]] = set()
        self._taken = self._passed = 0

    def takes(self, document: Document) -> bool:
        wanted = self._everything or (self._taken < MOST and self._is_wanted(document))
        self._taken, self._passed = self._taken + wanted, self._passed + (not wanted)
        return wanted

    def _is_wanted(self, document: Document) -> bool:
        text = document.text
        form = document.type, text.count(ELEMENT) or text.count("\n")
        if (self._taken >= FIRST and form in self._forms) or is_long(document):
            return False
        self._forms.add(form)
        return True

    def shortfall(self) -> str | None:
        if not self._passed:
            return None
        return (
            f"unmapped values were looked for in {self._taken:,} of {self._taken + self._passed:,} documents. "
            f"For all, and for any of over {MOST_LINES:,} lines, add --all-unmapped"
        )


def described(values: list[Unmapped] | None) -> Iterator[str]:
    for path, count, sample, note in ((one.path, one.count, one.sample, one.note) for one in values or ()):
        if not path:
            yield f"  unmapped: {count:,} more, {note}"
        else:
            remarks = "; ".join(filter(None, (f"the first of {count:,}" if count > 1 else "", note)))
            yield f"  unmapped: {path} = {sample}" + (f"  ({remarks})" if remarks else "")
