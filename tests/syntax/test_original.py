import json
from base64 import b64encode
from itertools import combinations

import pytest
from msgspec.structs import replace

from crossdock.simulation.documents import interchange
from crossdock.syntax.envelope import REPETITION
from crossdock.syntax.fingerprint import fingerprint
from crossdock.syntax.original import as_text, rewrap
from crossdock.syntax.writer import UnwritableError, write_interchange
from tests.syntax.bills import SECRET, bill, cxml, documents_in, ubl
from tests.syntax.wire import content, edifact, findings, x12

PAYLOADS = [interchange([["B3**NO-2"], ["B3**NO-3"]]), edifact("BGM+NO-4+Müller"), ubl(number="NO-5").encode()]
PAYLOADS.append(cxml(number="NO-6").encode())
MIXED = json.dumps([bill("NO-0"), bill("NO-1"), *({"payload": b64encode(data).decode()} for data in PAYLOADS)])


def original_of(documents):
    return as_text(rewrap(documents), documents[0].group.interchange)


@pytest.mark.parametrize("size", [1, 2, 6])
def test_any_choice_of_documents_is_given_back_without_the_others(size):
    documents = documents_in(MIXED)

    for chosen in combinations(range(7), size):
        text = original_of([documents[index] for index in chosen])

        assert tuple(index for index in range(7) if f"NO-{index}" in text) == chosen
        assert list(map(fingerprint, documents_in(text))) == [fingerprint(documents[index]) for index in chosen]


@pytest.mark.parametrize("data", [cxml().encode(), cxml().encode("utf-16"), MIXED.encode()], ids=range(3))
def test_a_cxml_secret_is_not_in_the_original(data):
    documents = documents_in(data)

    text = as_text(data, documents[0].group.interchange)

    assert "InvoiceDetailRequest" in text
    assert SECRET not in text
    assert list(map(fingerprint, documents_in(text))) == list(map(fingerprint, documents))


@pytest.mark.parametrize("charset", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", [ubl(), json.dumps(bill(), ensure_ascii=False), x12("N1*Müller").decode()], ids=range(3)
)
def test_any_other_whole_file_is_given_as_received(text, charset):
    data = text.encode(charset)

    assert as_text(data, documents_in(data)[0].group.interchange) == text


@pytest.mark.parametrize("data", [b"ST*210*1~B3*1~SE*3*1~", b"UNA:+.? 'UNH+1+INVOIC'UNT+2+1'"])
def test_a_document_that_came_with_no_envelope_goes_back_with_none(data):
    assert rewrap(documents_in(data)) == data


@pytest.mark.parametrize("data", [x12("BIN*1*base64:flNUKg=="), x12("BIN*1*base64:A"), edifact("BIN+1+base64?:Jw==")])
def test_text_that_looks_like_binary_data_stays_text(data):
    again = rewrap(documents_in(data))

    assert (content(again), findings(again)) == (content(data), [])


def test_what_the_delimiters_cannot_carry_is_not_written():
    [document] = documents_in(x12())
    envelope = document.group.interchange
    starred = replace(envelope, header=[value.replace("ABCD", "A*CD") for value in envelope.header])

    for around, text in ((envelope, "N1*"), (envelope, f"A{REPETITION}B"), (starred, document.text)):
        with pytest.raises(UnwritableError):
            write_interchange(around, [(document.group, [text])])


def test_text_that_needs_utf8_is_given_back_under_a_delimiter_that_utf8_uses():
    [document] = documents_in(
        interchange([["B3**?"]], sender="02/AB!D").replace(b"*", b"\xef").replace(b"?", b"\x81").replace(b"!", b"\xc7")
    )

    assert [found.text for found in documents_in(rewrap([document]))] == [document.text]
