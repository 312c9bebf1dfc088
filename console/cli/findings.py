"""A document's findings in plain words, each with its segment shown and the place marked."""

from collections.abc import Iterator

from console.cli.output import plain, say
from crossdock.syntax.display import lines_of, marks
from crossdock.syntax.envelope import Document
from crossdock.syntax.issues import Issue

AROUND = 70  # characters shown on either side of a mark


def explain(document: Document, issues: list[Issue]) -> None:
    say(*explanation(document, issues))


def explanation(document: Document, issues: list[Issue]) -> Iterator[str]:
    if not issues:
        return
    lines = lines_of(document)
    for issue, span in marks(document, issues):
        yield f"  {issue.severity}: {issue.message}" + (f" [{issue.rule}]" if issue.rule else "")
        if not issue.position or issue.position > len(lines):
            continue
        line = lines[issue.position - 1]
        if span is None:
            yield from (f"    {issue.position:>5} | {line.strip()[: 2 * AROUND]}", f"{'':>10}| ^ noticed here")
            continue
        first = max(0, span.start - AROUND)
        indent = len(plain(line[first : span.start])) + max(0, span.start - len(line))
        yield f"    {issue.position:>5} | {line[first : span.start + AROUND]}"
        yield f"{'':>10}| {' ' * indent}{'^' * min(len(span), AROUND)}"
