"""Whatever is wrong with a file, its sender is told of each document just what we decided."""

from hypothesis import given, settings
from hypothesis import strategies as st

from crossdock.assessment.stages import check_document, is_sound
from crossdock.intake.offline import Examiner
from crossdock.syntax.envelope import Received
from crossdock.syntax.reader import read
from tests.acknowledgements.inputs import SPECS, answers, body_of, gs, isa, message, transaction_set, unb, ung

SIZES = st.lists(st.integers(1, 3), min_size=1, max_size=3)
DAMAGE = st.sampled_from(["drop", "double", "", "X9", "1.5>^é"])


@st.composite
def damaged(draw, file, separator, terminator):
    """Any segment but the first may be lost or doubled, or have an element changed. No two names become one."""
    header, *segments = file.split(terminator)[:-1]
    for turn in range(draw(st.integers(0, 3))):
        at, damage = draw(st.integers(0, len(segments) - 1)), draw(DAMAGE)
        elements = segments[at].split(separator)
        if damage == "drop":
            del segments[at]
        elif damage == "double" and elements[0] not in ("GS", "ST", "UNG", "UNH"):
            segments.insert(at, segments[at])
        else:
            elements[draw(st.integers(1, len(elements) - 1))] = damage and f"{damage}{turn}"
            segments[at] = separator.join(elements)
    return terminator.join([header, *segments, ""])


@st.composite
def x12_files(draw):
    version = draw(st.sampled_from(["00304", "00401", "00501"]))
    groups = [
        gs(*(transaction_set(f"{group}00{n}") for n in range(size)), control=str(group), release=version + "0")
        for group, size in enumerate(draw(SIZES), 1)
    ]
    return draw(damaged(isa(*groups, version=version), "*", "~"))


@st.composite
def edifact_files(draw):
    groups = [[message(f"{group}0{n}") for n in range(size)] for group, size in enumerate(draw(SIZES), 1)]
    parts = [ung(*group, control=f"G{n}") for n, group in enumerate(groups)] if draw(st.booleans()) else groups[0]
    return draw(damaged(unb(*parts, syntax=draw(st.sampled_from("34"))), "+", "'"))


def verdicts(file):
    examiner = Examiner(SPECS)
    whole = [received for received in read(file.encode()) if isinstance(received, Received)]
    documents = [document for received in whole for document in received.documents]
    return [(document, is_sound(document, check_document(examiner.plan(document), document))) for document in documents]


def name(text):
    return text.replace("\x1f", ":")


@settings(max_examples=300)
@given(x12_files())
def test_a_997_accepts_exactly_the_sound_sets(file):
    if not (decided := verdicts(file)):
        return
    told = {}
    for answer in answers(file):
        rows = [line.split("*") for line in body_of(answer)]
        names = [row[2] for row in rows if row[0] == "AK2"]
        statuses = [row[1] for row in rows if row[0] == "AK5"]
        told[rows[0][2]] = (dict(zip(names, statuses, strict=True)), rows[-1])
    for document, sound in decided:
        group = document.group
        if not (group.type and group.control):
            assert name(group.control) not in told
            continue
        statuses, (_, status, _, received, accepted, *_) = told[name(group.control)]
        beside = [sound for other, sound in decided if other.group is group]
        assert (statuses.get(name(document.control), status) == "A") == sound
        assert status == ("A" if all(beside) else "P" if any(beside) else "R")
        assert (int(received), int(accepted)) == (len(beside), sum(beside))


@settings(max_examples=300)
@given(edifact_files())
def test_a_contrl_accepts_exactly_the_sound_messages(file):
    if not (decided := verdicts(file)):
        return
    written = answers(file)
    if not written:
        assert any(sound for _, sound in decided)
        assert any(not (document.control and document.type and document.group.control) for document, _ in decided)
        return
    rows = [line.split("+") for line in body_of(*written)]
    rejected = {(row[0], row[1]) for row in rows if row[0] in ("UCI", "UCF") and row[4] == "4"}
    rejected |= {(row[0], row[1]) for row in rows if row[0] == "UCM" and row[3] == "4"}
    assert all(row[1] for row in rows)
    for document, sound in decided:
        levels = {("UCI", "42"), ("UCF", name(document.group.control)), ("UCM", name(document.control))}
        assert (not levels & rejected) == sound
