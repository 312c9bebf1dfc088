"""Traces as the command and the demo print them."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import asdict

from crossdock.tracing.traces import MOST_DOCUMENTS, Trace, Traced, TracedNumber

_ORDINARY = (None, "original", "invoice")


def as_records(traces: list[Trace]) -> Iterator[dict[str, Any]]:
    """One for each document. `trace` counts from 1, and tells the traces of one number apart."""
    for place, trace in enumerate(traces, 1):
        for document in trace.documents:
            yield asdict(document) | {"trace": place}


def as_lines(traces: list[Trace]) -> Iterator[str]:
    if len(traces) > 1:
        yield f"There are {len(traces)} separate traces for this number."
    for trace in traces:
        if len(traces) > 1:
            yield ""
        title = f"{_named(trace.of)}, with {trace.of.partner or 'an unknown sender'}{' (test traffic)' * trace.test}"
        yield title[0].upper() + title[1:]
        if trace.earlier_left_out:
            yield f"Only the latest {MOST_DOCUMENTS} documents are shown."
        for document in trace.documents:
            yield f"{document.at:%Y-%m-%d %H:%M:%S}Z  {_headline(document)}  [{document.id}]"
            yield from (f"  {entry.at:%Y-%m-%d %H:%M:%S}Z    {entry.text}" for entry in document.timeline)
        if trace.not_followed:
            yield f"Not followed, since others have them too: {', '.join(map(_named, trace.not_followed))}."


def _named(number: TracedNumber) -> str:
    return f"{number.kind} {number.number}"


def _headline(one: Traced) -> str:
    way = f"{'sent to' if one.direction == 'sent' else 'received from'} {one.partner or 'an unknown sender'}"
    said = ", ".join(([] if one.kind in _ORDINARY else [str(one.kind)]) + one.says)
    note = one.note or one.status
    state = note if note.startswith(one.status) else f"{one.status}: {note}"
    states = [] if one.status in ("accepted", "sent") else [state]
    if one.dispatch in ("pending", "failed"):
        states.append(f"dispatch {one.dispatch}")
    if one.direction == "sent" and one.acknowledgement not in (None, "accepted"):
        states.append(f"verdict {one.acknowledgement}")
    named = " ".join(filter(None, [one.type, one.number, way]))
    return named + (f": {said}" if said else "") + (f" ({'; '.join(states)})" if states else "")
