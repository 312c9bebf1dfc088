import json
from base64 import b64encode

import pytest
from msgspec.json import encode

from crossdock.records.documents import group_from
from crossdock.simulation.containers import zipped
from crossdock.syntax.as_json import interchange_json
from crossdock.syntax.envelope import Received
from crossdock.syntax.original import as_text, can_go_as_received, rewrap
from crossdock.syntax.passwords import MASK
from crossdock.syntax.reader import read
from tests.containers.inputs import PASSWORD, USER, edi, with_passwords
from tests.syntax.bills import SECRET, cxml, documents_in

X12 = with_passwords(edi(1))
EDIFACT = (
    f"UNB+UNOC:3+A+B+260914:0900+1+{PASSWORD}?+x:AA+APP'UNG+INVOIC+A+B+260914:0900+1+UN+D:96A+{USER}'"
    "UNH+1+INVOIC:D:96A:UN'BGM+380+1'UNT+3+1'UNE+1+1'UNZ+1+1'"
).encode()
FILES = {
    "X12": X12,
    "EDIFACT": EDIFACT,
    "other delimiters": b"UNA>|.! ~" + EDIFACT.translate(bytes.maketrans(b":+?'", b">|!~")),
    "wrapped": b"\r\n".join(X12[at : at + 24] for at in range(0, len(X12), 24)),
    "UTF-16": X12.decode().encode("utf-16"),
    "UTF-16 with no mark": X12.decode().encode("utf-16-le"),
    "cut at its start": X12[2:],
    "cut at its end": X12[:-40],
    "lower case": X12.lower(),
    "before a sound one": X12[1:107] + edi(2),
    "in a zip": zipped({"a.edi": X12, "b.edi": X12[3:106], "c.edi": EDIFACT}),
    "in JSON": json.dumps([{"payload": b64encode(X12).decode()}, {"unknown": X12.decode()}]).encode(),
    "in XML": b"<Batch><Edi>%s</Edi><Edi>%s</Edi></Batch>" % (X12, EDIFACT),
    "cXML in other XML": f"<Batch>{cxml()[cxml().index('<cXML') :]}</Batch>".encode(),
}


def shows_a_password(text):
    plain = text.replace("\\x00", "").replace("\\r\\n", "").lower()
    return any(secret[:4].lower() in plain for secret in (USER, PASSWORD)) or SECRET in plain


@pytest.mark.parametrize("data", FILES.values(), ids=FILES)
def test_nothing_that_is_read_shows_a_password(data):
    for found in read(data):
        if isinstance(found, Received):
            assert not shows_a_password(b"".join(interchange_json(found, b"")).decode())
            assert not shows_a_password(rewrap(found.documents).decode())
        else:
            assert not shows_a_password(f"{found} {getattr(found, 'interchange', '')}")


def test_only_the_passwords_change():
    [x12], [edifact] = documents_in(X12), documents_in(EDIFACT)
    assert rewrap([x12]).startswith(f"ISA*03*{MASK}*01*{MASK}*02*ABCD ".encode())
    assert not x12.envelope_issues
    assert f"+1+{MASK}:AA+APP'UNG+INVOIC+A+B+260914:0900+1+UN+D:96A+{MASK}'".encode() in rewrap([edifact])
    assert not can_go_as_received([x12.group])
    assert not can_go_as_received([edifact.group])


def test_blanks_and_zeros_are_no_password():
    [document] = documents_in(edi(1).replace(b"*          *", b"*0000000000*", 1))
    assert document.group.interchange.header[1:5] == ["00", "0000000000", "00", " " * 10]
    assert can_go_as_received([document.group])


def test_an_interchange_with_no_document_does_not_carry_its_password_into_a_dispatch():
    data = X12[:106] + b"IEA*0*000000001~" + edi(2)
    assert not shows_a_password(as_text(data, documents_in(data)[0].group.interchange))


def test_headers_that_an_earlier_release_stored_are_masked():
    group = documents_in(X12)[0].group
    group.interchange.header[4] = PASSWORD
    assert group_from(encode(group)).interchange.header[4] == MASK
