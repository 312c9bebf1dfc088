"""What is said of a file that has been taken: in the run's log, in an alert, and in the note beside it."""

from collections import Counter
from collections.abc import Sequence

from crossdock.sending.outboxes.taking import Fate
from crossdock.syntax.issues import quoted

LONGEST_REASON = 300


def summary(fates: Sequence[Fate]) -> str:
    counts = Counter[str](fate.kind for fate in fates)
    words = {"queued": "queued", "repeat": "had gone before", "refused": "refused"}
    return ", ".join(f"{counts[kind]:,} {word}" for kind, word in words.items() if kind in counts) or "no documents"


def first_reason(fates: Sequence[Fate]) -> str | None:
    """None if nothing is refused."""
    first = next((fate for fate in fates if fate.kind == "refused"), None)
    return first and f"{_named(first)}: {first.reasons[0]}"[:LONGEST_REASON].replace("\0", "")


def note(fates: Sequence[Fate]) -> str | None:
    """None for a file whose documents are all queued now."""
    if fates and all(fate.kind == "queued" for fate in fates):
        return None
    lines = [f"Of this file: {summary(fates)}.", ""]
    if refusals := [f"{_named(fate)}: {reason}" for fate in fates for reason in fate.reasons]:
        lines += [
            *refusals,
            "",
            "Put that right, and move the file back into the outbox. What has gone is skipped.",
            "",
        ]
    for fate in fates:
        if fate.outbound:
            lines.append(
                f"{_named(fate)}: {'queued' if fate.kind == 'queued' else 'had gone before'} as {fate.outbound}"
            )
        elif fate.kind == "passed over":
            lines.append(f"{_named(fate)}: passed over as {fate.entry.passed_over}")
    return "\n".join(lines).rstrip() + "\n"


def _named(fate: Fate) -> str:
    entry = fate.entry
    return (entry.place or "the file") + (f" ({quoted(entry.number)})" if entry.number else "")
