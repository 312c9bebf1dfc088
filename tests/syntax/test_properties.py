import json
from base64 import b64encode
from io import BytesIO
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossdock.assessment.stages import assess
from crossdock.intake.offline import Examiner
from crossdock.mapping.catalog import Catalog
from crossdock.simulation.documents import freight_invoice
from crossdock.syntax.as_json import interchange_json
from crossdock.syntax.display import lines_of, marks
from crossdock.syntax.envelope import COMPONENT, ELEMENT, REPETITION, Delimiters, Received
from crossdock.syntax.original import as_text, rewrap
from crossdock.syntax.reader import read
from tests.syntax.bills import bill, cii, cxml, ubl
from tests.syntax.strategies import interchanges, written
from tests.syntax.wire import edifact, findings, outcomes, wrap, x12

EXAMINER = Examiner(Catalog())
SEEDS = [
    x12(*freight_invoice("INV-1")[:4], "BIN*3*a~b", release="005010") * 2,
    x12(terminator="\r\n") + edifact("FTX+A?'B??", una="UNA:+.? '"),
    edifact("FTX+A?+B*C", syntax="UNOD:4") * 2,
    *(write().encode() for write in (ubl, cii, cxml)),
    json.dumps([bill(), {"payload": x12().decode()}, {"data": b64encode(edifact()).decode()}]).encode(),
]
TOKENS = [b"ISA*", b"~IEA*", b"~SE*", b"~GS*", b"~TA1*", b"~BIN*2*", b"UNA", b"'UNB+", b"'UNZ+", b"'UNG+", b"\xff\xfe"]
TOKENS += [
    b"<a>",
    b"&x;",
    b"<![CDATA[",
    b"\\ud800",
    b"1e999",
    b"null",
    *(bytes([sign]) for sign in b"~*'+?:\r\n\0[{\""),
]


class Trickle(BytesIO):
    """A stream that gives only so much at a time."""

    def __init__(self, data, most):
        super().__init__(data)
        self.most = most

    def read(self, size):
        return super().read(min(size, self.most))


@st.composite
def damaged(draw):
    data = draw(st.sampled_from(SEEDS))
    for _ in range(draw(st.integers(0, 4))):
        at = draw(st.randoms(use_true_random=True)).randrange(len(data) + 1)
        new = draw(st.sampled_from(TOKENS) | st.binary(max_size=3))
        data = data[:at] + new + data[at + draw(st.sampled_from([0, 0, 1, 4, 40, 106])) :]
    return data


@given(st.lists(interchanges(), min_size=1, max_size=3))
def test_what_is_written_is_read_back_under_any_delimiters(files):
    data = b"".join(data for data, _ in files)

    assert outcomes(data) == [texts for _, texts in files]
    assert findings(data) == []


@pytest.mark.parametrize("standard", ["x12", "edifact"])
def test_a_delimiter_may_be_any_of_our_own_separators(standard):
    data = "~*" if standard == "edifact" else "A"
    body = [f"N1{ELEMENT}{data}{COMPONENT}{data}{REPETITION}{data}"]

    for signs in permutations((b"\x1c", b"\x1d", b"\x1e", b"\x1f", b"~", b"*"), 5 if standard == "edifact" else 4):
        file, texts = written(standard, Delimiters(*signs), [body])
        assert outcomes(file) == [texts], signs


@given(interchanges(), st.integers(2, 40), st.integers(2100, 2500))
def test_a_chunk_may_end_anywhere(file, most, length):
    data, texts = file
    # Headers are looked at a few thousand bytes ahead, so only a longer interchange meets the end of a chunk.
    [received] = read(data)
    times = length // len(texts[0]) + 1
    long = rewrap(received.documents[:1] * times + received.documents)

    assert outcomes(Trickle(long * 2, most)) == [texts[:1] * times + texts] * 2


def test_a_chunk_may_end_within_a_run_of_release_characters_or_binary_data():
    data = edifact(*["FTX+A???'?\r\n?"] * 200) + x12(*["BIN*6*~IEA*1"] * 200, terminator="~\r\n")

    for most in range(2, 30):
        assert outcomes(Trickle(data, most)) == outcomes(data)


def test_a_chunk_may_end_where_one_interchange_breaks_into_another():
    long = x12(*["N1*SH*MILL"] * 300).partition(b"~SE")[0]

    for most in range(2, 30):
        for data in (long + x12(), long + wrap(x12(), 7)):
            assert outcomes(Trickle(data, most))[1:] == outcomes(x12())


@settings(max_examples=600)
@given(damaged() | st.binary(max_size=200))
def test_no_bytes_crash_a_reader_or_what_works_on_its_documents(data):
    found = list(read(data))

    assert found
    for received in (each for each in found if isinstance(each, Received)):
        assert json.loads(b"".join(interchange_json(received, b"")))["standard"] == received.interchange.standard
        for document in received.documents:
            issues = assess(EXAMINER.plan(document), document).issues
            assert lines_of(document)
            assert len(marks(document, issues)) == len(issues)
            assert as_text(rewrap([document]), received.interchange)
