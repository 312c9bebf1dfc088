"""The verdict on a drill. It reads JSON and X12 by itself, and imports nothing of the product.

Copies and re-bills of an invoice share its number. A carrier has several files in flight, so any sound one of them may
be the one that arrives, and exactly one must.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from drill.evidence import Evidence, File

LOST, DOUBLED, UNTRUE, MISNUMBERED, MISLED = "lost", "doubled", "untrue", "misnumbered", "misled"
TENDERED, REORDERED = "tendered", "reordered"
PROMISES = {
    LOST: "Every receipted document arrived",
    DOUBLED: "None arrived under two idempotency keys",
    UNTRUE: "Every acknowledgement agrees with what was done",
    MISNUMBERED: "Control numbers have no gap or repeat",
    MISLED: "Every act has one result, and it is true",
    TENDERED: "Every tender in the outbox went once",
    REORDERED: "Every version of an order arrived, and was answered, once and in order",
}

Segments = list[list[str]]
# By destination and invoice number: the key and the amount of each arrival.
Arrivals = dict[tuple[str, str], list[tuple[str, int]]]
# By destination, or for the customer: each order and its version, as they first came.
Versions = dict[str, list[tuple[str, int]]]
CUSTOMER = "the customer"


class Finding(NamedTuple):
    promise: str
    detail: str


def check(evidence: Evidence) -> list[Finding]:
    """A repeat of the very same request or 997 is allowed, since sends are at least once."""
    arrivals: Arrivals = defaultdict(list)
    arrived: set[str] = set()  # by the site's ids
    versions: Versions = {place: [] for place in (*evidence.destinations, CUSTOMER)}
    for call in dict.fromkeys(evidence.calls):
        for document in json.loads(call.body)["documents"]:
            data = document["data"]
            if "invoiceNumber" not in data:
                versions[call.destination].append((data["purchaseOrder"], int(data["lines"][0]["quantity"])))
                continue
            arrived.add(document["id"])
            arrivals[call.destination, data["invoiceNumber"]].append((call.key, int(Decimal(data["total"]) * 100)))
    answers = [(carrier, _segments(text)) for carrier, text in dict.fromkeys(evidence.answers)]
    tenders = list(map(_segments, dict.fromkeys(evidence.tenders)))
    replies = list(map(_segments, dict.fromkeys(evidence.replies)))
    versions[CUSTOMER] = [(_first(reply, "BAK")[3], int(_first(reply, "PO1")[2])) for reply in replies]
    numbered = [*answers, *(("the tenders' carrier", one) for one in tenders), *((CUSTOMER, one) for one in replies)]
    found = {
        LOST: _lost(evidence, arrivals),
        DOUBLED: _doubled(arrivals),
        UNTRUE: _untrue(evidence, arrivals, answers),
        MISNUMBERED: _misnumbered(numbered),
        MISLED: _misled(evidence, arrived),
        TENDERED: _mistendered(evidence, tenders),
        REORDERED: _reordered(evidence, versions),
    }
    return [Finding(promise, detail) for promise, details in found.items() for detail in details]


def _lost(evidence: Evidence, arrivals: Arrivals) -> Iterator[str]:
    for number in sorted({bill.number for file in evidence.receipted for bill in file.bills if bill.sound}):
        for destination in evidence.destinations:
            if (destination, number) not in arrivals:
                yield f"{number} was receipted, and never reached {destination}"


def _doubled(arrivals: Arrivals) -> Iterator[str]:
    for (destination, number), seen in arrivals.items():
        if len(seen) > 1:
            yield f"{number} reached {destination} {len(seen)} times, under {', '.join(key for key, _ in seen)}"


def _untrue(evidence: Evidence, arrivals: Arrivals, answers: list[tuple[str, Segments]]) -> Iterator[str]:
    sound = {(bill.number, bill.cents) for file in evidence.sent for bill in file.bills if bill.sound}
    for (destination, number), seen in arrivals.items():
        if any((number, cents) not in sound for _, cents in seen):
            yield f"{number} reached {destination} with an amount that no sound bill had"
    for file, reason in evidence.refused:
        yield f"{_name(file)} was refused for good: {reason}"
    files = {(file.carrier, file.control): file for file in evidence.sent}
    answered: Counter[File] = Counter()
    for carrier, segments in answers:
        control = int(_first(segments, "AK1")[2])
        if (carrier, control) in files:
            answered[files[carrier, control]] += 1
            yield from _disagreements(files[carrier, control], segments, evidence.destinations, arrivals)
        else:
            yield f"{carrier} has a 997 for group {control}, which it never sent"
    for file in dict.fromkeys(evidence.receipted):
        if answered[file] != 1:
            yield f"{_name(file)} has {answered[file]} different 997s"


def _disagreements(file: File, answer: Segments, destinations: tuple[str, ...], arrivals: Arrivals) -> Iterator[str]:
    named = [segment[2] for segment in answer if segment[0] == "AK2"]
    accepted = [segment[1] in "AE" for segment in answer if segment[0] == "AK5"]
    if named != [segment[2] for segment in _segments(file.data) if segment[0] == "ST"]:
        yield f"the 997 for {_name(file)} does not name its transaction sets"
        return
    for bill, is_accepted in zip(file.bills, accepted, strict=True):
        if is_accepted != bill.sound:
            yield f"the 997 for {_name(file)} {'accepts the bad' if is_accepted else 'rejects the sound'} {bill.number}"
        elif is_accepted and any((destination, bill.number) not in arrivals for destination in destinations):
            yield f"the 997 for {_name(file)} accepts {bill.number}, which went nowhere"
    _, code, *counts = _first(answer, "AK9")[:5]
    codes = "AE" if all(accepted) else "P" if any(accepted) else "R"
    if code not in codes or list(map(int, counts)) != [len(accepted), len(accepted), sum(accepted)]:
        yield f"the AK9 for {_name(file)} disagrees with its transaction sets"


def _misnumbered(answers: list[tuple[str, Segments]]) -> Iterator[str]:
    for carrier in sorted({carrier for carrier, _ in answers}):
        for tag, position in (("ISA", 13), ("GS", 6)):
            used = Counter(int(_first(segments, tag)[position]) for whose, segments in answers if whose == carrier)
            for number in range(1, max(used) + 1):
                if used[number] != 1:
                    yield f"{carrier} has {used[number]} different interchanges with {tag}{position:02} {number}"


def _misled(evidence: Evidence, arrived: set[str]) -> Iterator[str]:
    results = set(filter(None, evidence.results))
    for act, count in Counter(result[0].act for result in results).items():
        if count > 1:
            yield f"act {act} has {count} different results"
    done = {told for result in results for told in result if told.done}
    decided = [told for told in done if told.verb != "replay"]
    for document, count in Counter(told.document for told in decided).items():
        if count > 1:
            yield f"{count} acts each say that they approved or rejected {document}"
    released = {told.document for told in done if "released to" in told.outcome}
    for told in decided:
        if (told.verb == "approve") != (told.document in arrived):
            yield f"{told.document} is said to be {told.outcome}, and the destinations show otherwise"
    for document in sorted(evidence.reviewed & arrived - released):
        yield f"{document} was held and has arrived, and no act says that it released it"


def _mistendered(evidence: Evidence, interchanges: list[Segments]) -> Iterator[str]:
    arrived = Counter(segment[4] for segments in interchanges for segment in segments if segment[0] == "B2")
    for load in dict.fromkeys([*evidence.tendered, *arrived]):
        if arrived[load] != (load in evidence.tendered):
            yield f"{load} was tendered {arrived[load]} times"
    for name in evidence.left_in_outbox:
        yield f"{name} has not reached sent/"


def _reordered(evidence: Evidence, versions: Versions) -> Iterator[str]:
    expected = _by_order(evidence.ordered)
    for place, seen in versions.items():
        came = _by_order(seen)
        for order in dict.fromkeys([*expected, *came]):
            if came[order] != expected[order]:
                yield f"{order} was receipted as versions {expected[order]}, and reached {place} as {came[order]}"


def _by_order(versions: list[tuple[str, int]]) -> defaultdict[str, list[int]]:
    found = defaultdict(list)
    for order, version in versions:
        found[order].append(version)
    return found


def _segments(data: bytes) -> Segments:
    """The ISA segment has a fixed length, and shows the delimiters."""
    text = data.decode()
    return [segment.strip().split(text[3]) for segment in text.split(text[105])]


def _first(segments: Segments, tag: str) -> list[str]:
    return next(segment for segment in segments if segment[0] == tag)


def _name(file: File) -> str:
    return f"{file.carrier}'s file {file.control}"
