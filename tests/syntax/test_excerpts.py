import json
import re
from base64 import b64encode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossdock.simulation.containers import zipped
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.syntax.envelope import ReadOptions, Received
from crossdock.syntax.excerpts import excerpt
from crossdock.syntax.passwords import MASK
from crossdock.syntax.reader import read
from tests.containers.inputs import PASSWORD, USER
from tests.syntax import test_passwords
from tests.syntax.bills import SECRET, bill, cxml, documents_in, ubl
from tests.syntax.strategies import interchanges
from tests.syntax.test_passwords import EDIFACT, X12, shows_a_password
from tests.syntax.test_properties import damaged
from tests.syntax.wire import edifact, wrap, x12

MISCOUNTED = x12(control=11).replace(b"GE*1*11", b"GE*5*11")
ALONE = {
    "a wrong count": MISCOUNTED,
    "wrong control numbers": MISCOUNTED.replace(b"GE*5*11", b"GE*1*12").replace(b"IEA*1*0", b"IEA*2*9"),
    "no GE": MISCOUNTED.replace(b"GE*5*11~", b""),
    "no GS": re.sub(rb"GS\*[^~]*~", b"", MISCOUNTED),
    "no SE": re.sub(rb"~SE\*[^~]*", b"", MISCOUNTED),
    "no ISA": MISCOUNTED[106 : MISCOUNTED.index(b"IEA")],
    "no last terminator": MISCOUNTED[:-1],
    "an ISA that is not padded": MISCOUNTED.replace(b"ABCD           ", b"ABCD"),
    "a segment a line": MISCOUNTED.replace(b"~", b"~\r\n"),
    "line ends as terminators": MISCOUNTED.replace(b"~", b"\r\n"),
    "wrapped": wrap(MISCOUNTED, 7, b"\r\n"),
    "binary data like a trailer": x12("BIN*9*~SE*1~GE*", "N1*SH"),
    "a released terminator": edifact("FTX+A?'UNT+1", una="UNA:+.? '").replace(b"UNZ+1", b"UNZ+4"),
    "Latin-1": edifact("NAD+Curaçao"),
    "passwords": X12,
    "EDIFACT's passwords": EDIFACT,
    "XML": ubl().encode(),
    "XML in UTF-16": ubl().replace("UTF-8", "UTF-16").encode("utf-16"),
    "cXML": cxml().encode(),
    "JSON": json.dumps(bill()).encode(),
}


def excerpts(data, *, masked=False):
    whole = (one for one in read(data, ReadOptions(keep_sources=True)) if isinstance(one, Received))
    return [excerpt(one, index, masked=masked) for one in whole for index in range(len(one.documents))]


@pytest.mark.parametrize("data", ALONE.values(), ids=ALONE)
def test_a_document_that_came_alone_is_given_byte_for_byte(data):
    assert excerpts(data) == [data]
    assert excerpts(zipped({"a": data, "b": data})) == [data, data]


def test_a_document_is_found_in_json_among_other_interchanges_and_in_utf_16():
    assert excerpts(json.dumps({"payload": b64encode(MISCOUNTED).decode()}).encode()) == [MISCOUNTED]
    assert excerpts(b"LOGON x\n" + x12() + MISCOUNTED + b"<EOF>") == [x12(), MISCOUNTED]
    assert excerpts(MISCOUNTED.decode().encode("utf-16")) == [MISCOUNTED]
    assert [json.loads(one) for one in excerpts(json.dumps([bill("A"), bill("B")]).encode())] == [bill("A"), bill("B")]


def test_only_its_neighbours_are_left_out():
    isa, gs, *body, ge, iea = interchange([["B3**A"], ["B3**B"]], terminator="~\n").splitlines(keepends=True)
    ta1, other_gs, other_ge = b"TA1*000000009*260916*0830*A*000~\n", gs.replace(b"*1*X", b"*2*X"), b"GE*7*2~\n"
    first, second = b"".join(body[:3]), b"".join(body[3:])

    assert excerpts(isa + ta1 + gs + first + second + ge + other_gs + first + other_ge + iea) == [
        isa + ta1 + iea,
        isa + gs + first + ge + iea,
        isa + gs + second + ge + iea,
        isa + other_gs + first + other_ge + iea,
    ]


@pytest.mark.parametrize("data", [*test_passwords.FILES.values(), wrap(EDIFACT, 5), cxml().encode()])
def test_what_is_masked_shows_no_password(data):
    for one in excerpts(data, masked=True):
        assert not shows_a_password(re.sub(r"[\r\n]", "", one.decode()))


def test_masking_changes_only_the_passwords():
    def masked(data):
        return re.sub(rf"{USER} *|{PASSWORD}(\?\+x)? *|{SECRET}".encode(), MASK.encode(), data)

    for data in (X12.replace(b"GE*1", b"GE*5"), EDIFACT, MISCOUNTED, ubl().encode()):
        assert excerpts(data, masked=True) == [masked(data)]


@settings(max_examples=60)
@given(st.lists(interchanges(), min_size=1, max_size=2))
def test_an_excerpt_reads_as_its_document_under_any_delimiters(files):
    found = excerpts(b"".join(data for data, _ in files))

    assert [[one.text for one in documents_in(data)] for data in found] == [[text] for _, its in files for text in its]


@settings(max_examples=150)
@given(damaged())
def test_every_document_of_a_damaged_file_has_an_excerpt(data):
    assert all(excerpts(data, masked=True))


@pytest.mark.parametrize(
    "data",
    [
        interchange([freight_invoice("FIRST"), freight_invoice("SECOND")]).replace(b"ST*", b"\x1cST*", 1),
        b"UNB+UNOC:3+A+B+270110:1141+1'U?NH+1+INVOIC'BGM+380+FIRST'UNT+3+1'UNH+2+INVOIC'BGM+380+SECOND'UNT+3+2'UNZ+2+1'",
    ],
    ids=["a control character before a tag", "a release character in a tag"],
)
def test_a_garbled_tag_does_not_give_another_document(data):
    [received] = read(data, ReadOptions(keep_sources=True))

    shown = [excerpt(received, index, masked=True) for index in (0, 1)]

    assert [(b"FIRST" in one, b"SECOND" in one) for one in shown] == [(True, False), (False, True)]
