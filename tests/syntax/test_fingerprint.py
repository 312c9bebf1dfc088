import json
import re
from base64 import b64encode

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from crossdock.syntax.fingerprint import fingerprint
from tests.syntax.bills import SECRET, bill, cii, cxml, documents_in, ubl
from tests.syntax.strategies import STANDARDS, bodies, delimiters, written
from tests.syntax.wire import edifact, wrap, x12


def of(data):
    [document] = documents_in(data)
    return fingerprint(document)


@given(STANDARDS, st.data(), st.integers(1, 120))
def test_envelope_delimiters_and_wraps_do_not_count(standard, data, width):
    body, ours, theirs = (data.draw(each(standard)) for each in (bodies, delimiters, delimiters))
    again, _ = written(standard, theirs, [body], control=77, sender="VAN")

    assert of(written(standard, ours, [body])[0]) == of(
        again if theirs.segment.isspace() else wrap(again, width, b"\r\n")
    )


@given(STANDARDS, st.data())
def test_any_character_of_content_counts(standard, data):
    body, signs = data.draw(bodies(standard)), data.draw(delimiters(standard))
    index = data.draw(st.integers(0, len(body) - 1))
    at = data.draw(st.integers(0, len(body[index])))
    changed = list(body)
    changed[index] = body[index][:at] + "7" + body[index][at + data.draw(st.integers(0, 1)) :]
    assume(changed != body)

    assert of(written(standard, signs, [body])[0]) != of(written(standard, signs, [changed])[0])


@pytest.mark.parametrize("padded", ["N1*A^B>C**", "N1*A ^B>C", "N1*A>^B>C", "N1*A^B >C", "N1*A^B>C> *"])
def test_trailing_blanks_and_separators_do_not_count(padded):
    assert of(x12(padded, release="005010")) == of(x12("N1*A^B>C", release="005010"))


@pytest.mark.parametrize("write", [lambda name: x12(f"N1*{name}"), "<a>{}</a>".format, '{{"a": "{}"}}'.format])
def test_how_an_accent_or_a_space_is_spelt_does_not_count(write):
    assert of(write("Mu\u0308ller\xa0AG")) == of(write("Müller AG")) != of(write("Muller AG"))


def test_a_values_place_and_the_documents_type_count():
    files = [x12("N1*A*B"), x12("N1**A*B"), x12("N1*A>B"), x12("N1*AB"), x12("N1*A", "B"), x12("N1*A*B", kind="810")]

    assert len(set(map(of, files))) == len(files)


@pytest.mark.parametrize(
    "reformat",
    [
        lambda text: re.sub(r">\s+<", "><", text),
        lambda text: text.replace(">INV-7<", ">\r\n  INV-7\r\n<"),
        lambda text: text.replace("cbc:", "b:").replace(":cbc", ":b"),
        lambda text: text.replace("INV-7", "<![CDATA[INV]]><!-- again -->&#45;7"),
        lambda text: text.replace(
            "<Invoice ", '<Invoice xmlns:x="http://www.w3.org/2001/XMLSchema-instance" x:schemaLocation="a b" '
        ),
        lambda text: json.dumps({"id": "event-2", "payload": b64encode(text.encode("utf-16")).decode()}),
    ],
)
def test_how_xml_is_written_does_not_count(reformat):
    assert of(reformat(ubl())) == of(ubl())


def test_the_cxml_header_and_the_order_of_attributes_do_not_count():
    again = cxml(says='operation="new" purpose="standard"').replace("first@", "second@").replace(SECRET, "new")

    assert of(again.replace("ABCD", "VAN").replace("09-15", "09-16")) == of(
        cxml(says='purpose="standard" operation="new"')
    )


@pytest.mark.parametrize("write", [ubl, cii, cxml])
def test_xml_text_attributes_and_structure_count(write):
    texts = [write(), write(number="INV-8"), write(due="18.00"), write().replace("EUR", "USD")]

    assert len(set(map(of, texts))) == len(texts)
    assert of("<a><b/><c/></a>") != of("<a><b><c/></b></a>") != of("<a><b>1<c/></b></a>") != of("<a><b><c/>1</b></a>")


def test_how_json_is_written_does_not_count_and_its_values_do():
    again = json.dumps({"id": 2, "data": bill()}, sort_keys=True, indent=4, ensure_ascii=False).replace("50", "5.00e1")

    assert of(again) == of(json.dumps(bill())) != of(json.dumps(bill("INV-8")))
    assert of('{"a": 1.00000000000000000000000000000000001}') != of('{"a": 1}')


def test_fingerprints_never_change_since_stored_claims_rest_on_them():
    found = [of(data)[:16] for data in (x12(), edifact(), '<a xmlns="urn:a" b="é">c<d/></a>', '{"a": [1.50, "é"]}')]

    assert found == ["fd2f4528577b3341", "e37544e94777f6d4", "488c1dfd0bc330e9", "782cd529c0a28621"]
