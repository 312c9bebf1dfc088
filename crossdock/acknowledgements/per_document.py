"""What an acknowledgement says of each document in an interchange of ours that held several."""

from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from crossdock.acknowledgements.reading import Report, Row, reports_in
from crossdock.syntax.envelope import ELEMENT, SEGMENT, Document, element
from crossdock.syntax.outgoing import DOCUMENT_CONTROL

_ENVELOPE_TAGS = ("AK1", "UCI")
_CONTROL_AT = {"AK2": 2, "UCM": 1}
_OF_THE_ENVELOPE = (*_ENVELOPE_TAGS, "AK9", "UCF", "SE", "UNT")


def reports_on_each(document: Document, whole: Report, count: int) -> dict[int, Report]:
    """By control number, from 1 to `count`. A document of which it says nothing certain is left out."""
    if document.type == "TA1":
        return dict.fromkeys(range(1, count + 1), whole)
    found: dict[int, Report] = {}
    for rows in _envelopes(document):
        if any(_is_same_envelope(report, whole) for report in _read(document, rows)):
            envelope, named = _split(rows)
            rest_is_accepted = _accepts_the_rest(envelope, named, count)
            for control in range(1, count + 1):
                own = named.get(str(control), [])
                head, *tail = _as_for_one(envelope, is_named=bool(own), rest_is_accepted=rest_is_accepted)
                for report in _read(document, [head, *own, *tail]):
                    found[control] = report
    return found


def _envelopes(document: Document) -> Iterator[list[Row]]:
    begun = 0

    def number(row: Row) -> int:
        nonlocal begun
        begun += row[0] in _ENVELOPE_TAGS
        return begun

    return (list(rows) for index, rows in groupby(document.segments(), number) if index)


def _split(rows: list[Row]) -> tuple[list[Row], dict[str, list[Row]]]:
    """The envelope's own segments, and each document's, reworded as if that document had travelled alone."""
    envelope: list[Row] = []
    named: dict[str, list[Row]] = {}
    current = envelope
    for row in rows:
        if at := _CONTROL_AT.get(row[0]):
            current = named.setdefault(element(row, at).lstrip("0"), [])
            current.append([*row[:at], DOCUMENT_CONTROL, *row[at + 1 :]])
        else:
            current = envelope if row[0] in _OF_THE_ENVELOPE else current
            current.append(row)
    return envelope, named


def _accepts_the_rest(envelope: list[Row], named: dict[str, list[Row]], count: int) -> bool:
    """Many a 997 lists only the sets that it rejects. Its count of accepted ones then shows that the rest are."""
    statuses = [element(row, 1) for rows in named.values() for row in rows if row[0] in ("AK5", "IK5")]
    rest = count - sum(status not in ("A", "E") for status in statuses)
    for row in envelope:
        if row[0] == "AK9" and (named or element(row, 1) == "P"):
            return element(row, 4).lstrip("0") == str(rest) and (rest < count or element(row, 1) != "P")
    return True


def _as_for_one(envelope: list[Row], *, is_named: bool, rest_is_accepted: bool) -> Iterator[Row]:
    for row in envelope:
        if row[0] == "AK9" and element(row, 1) in ("A", "E", "P"):
            yield ["AK9", "A" if is_named or rest_is_accepted else ""]
        else:
            yield row


def _read(document: Document, rows: list[Row]) -> list[Report]:
    return reports_in(replace(document, text=SEGMENT.join(map(ELEMENT.join, rows))))


def _is_same_envelope(one: Report, other: Report) -> bool:
    return (one.interchange_control, one.group_control) == (other.interchange_control, other.group_control)
