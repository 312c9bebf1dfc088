"""Other programs read what we write, and have written much the same for the public samples."""

import csv
import re
from io import StringIO

import pytest
from pydifact.segmentcollection import Interchange
from pyx12.params import params
from pyx12.x12file import X12Reader
from pyx12.x12n_document import x12n_document

from crossdock.acknowledgements import Judged, JudgedGroup, acknowledge
from crossdock.syntax.envelope import COMPONENT, Received
from crossdock.syntax.issues import Fault, Issue
from crossdock.syntax.outgoing import seal
from crossdock.syntax.reader import read
from tests.acknowledgements.inputs import (
    BILL,
    INVOICE,
    NOON,
    answers,
    documents_in,
    gs,
    isa,
    message,
    transaction_set,
    unb,
    ung,
)

BILLS = (
    transaction_set(),
    transaction_set("0002", BILL.replace("20260105", "20260231")),
    transaction_set("0003", trailer="SE*9*0003~"),
)
INVOICES = (message("A?+B??"), message("2", INVOICE.replace("47:2", "47:two")), message("3", trailer="UNT+1+3'"))


@pytest.mark.parametrize(
    "file",
    [
        isa(gs(*BILLS), asks="1"),
        isa(gs(*BILLS, release="005010", trailer="GE*9*7~"), version="00501"),
        isa(gs(*BILLS)).replace("*", "|").replace("~", "\n"),
    ],
)
def test_pyx12_reads_the_same_elements_from_a_997_or_ta1(file):
    written = answers(file)
    assert written
    for answer in written:
        reader = X12Reader(StringIO(answer.decode()))
        theirs = [segment.format("~", "*", ">")[:-1].split("*") for segment in reader]
        reader.cleanup()
        assert reader.pop_errors() == []
        assert [row for row in theirs if row[0] not in ("ISA", "GS", "GE", "IEA")] == documents_in(answer)[0].segments()


@pytest.mark.parametrize(("release", "form"), [("004010X098A1", "997"), ("005010X222A1", "999")])
def test_pyx12_finds_nothing_wrong_by_its_own_maps(release, form):
    """Its maps know only healthcare groups, and no carrier's id."""
    file = isa(gs(transaction_set(kind="837"), kind="HC", release=release), version=release[:5])
    (document,) = documents_in(file.replace("*02*", "*ZZ*"))
    issues = [
        Issue("error", "conformance", Fault.SEGMENT_MISSING, "", "BHT", 2),
        Issue("error", "conformance", Fault.INVALID_DATE, "", "DTP", 5, 3, value="20260231"),
    ]
    judged = [Judged("837", "0001", release, accepted=True), Judged("837", "0002", release, False, issues)]
    answer = seal(acknowledge([JudgedGroup(document.group, judged)], form), 1, 1, NOON)
    assert x12n_document(params(), StringIO(answer.decode()), None, None, None)


@pytest.mark.filterwarnings("ignore::pydifact.exceptions.MissingImplementationWarning")
@pytest.mark.parametrize("syntax", "34")
@pytest.mark.parametrize("parts", [INVOICES, [ung(*INVOICES), ung(message(), control="G2", trailer="")]])
def test_pydifact_reads_the_same_elements_from_a_contrl(parts, syntax):
    (answer,) = answers(unb(*parts, syntax=syntax, sender="O?'HARE:ZZ"))
    (theirs,) = Interchange.from_str(answer.decode()).get_messages()
    rows = [
        [segment.tag, *(value if isinstance(value, str) else COMPONENT.join(value) for value in segment.elements)]
        for segment in theirs.segments
    ]
    assert rows == documents_in(answer)[0].segments()[1:-1]


def named_in(data):
    """What the acknowledgements name, and how many sets they count."""
    widths = {"AK1": slice(1, 3), "AK2": slice(1, 3), "AK9": slice(2, 4)}
    rows = [row for document in documents_in(data) for row in document.segments()]
    return [(row[0], *row[widths[row[0]]]) for row in rows if row[0] in widths]


def test_we_name_and_count_what_pyx12_does_in_the_public_pairs(samples):
    corpus = samples / "corpus"
    with (corpus / "MANIFEST.tsv").open() as manifest:
        notes = {row["file"]: row["notes"] for row in csv.DictReader(manifest, delimiter="\t")}
    compared = []
    for file, note in notes.items():
        pair = re.search(r"PAIR: expected acknowledgement is ([^;\s]+)", note)
        data = (corpus / file).read_bytes()
        if pair and all(isinstance(received, Received) for received in read(data)):
            ours = named_in(b"".join(answers(data, conformance=False)))
            assert ours == named_in((corpus / pair[1]).read_bytes()), file
            compared.append(file)
    assert len(compared) == 4  # the fifth is truncated, and gets only a TA1
