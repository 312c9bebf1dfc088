import json
from base64 import b64encode, encodebytes, urlsafe_b64encode

import pytest

from crossdock.syntax.envelope import ReadOptions
from crossdock.syntax.reader import read
from tests.syntax.bills import bill, cxml, data_of, documents_in, refusal, ubl
from tests.syntax.wire import edifact, outcomes, x12

FILES = {
    "x12": x12("N1*SH*Müller"),
    "edifact": edifact("NAD+Müller", charset="utf-8"),
    "ubl": ubl().replace("UTF-8", "ISO-8859-1").encode(),
    "cxml": cxml().encode(),
    "json": json.dumps(bill()).encode(),
}
PACKINGS = [bytes, b64encode, encodebytes, lambda data: urlsafe_b64encode(data).rstrip(b"=")]


@pytest.mark.parametrize("syntax", FILES)
@pytest.mark.parametrize("pack", PACKINGS)
@pytest.mark.parametrize("around", [lambda text: {"id": 1, "payload": text}, lambda text: {"data": {"content": text}}])
def test_an_envelope_carries_any_syntax_as_text_or_base64(syntax, pack, around):
    envelope = json.dumps(around(pack(FILES[syntax]).decode()))

    assert outcomes(envelope.encode()) == outcomes(FILES[syntax])
    assert documents_in(envelope)[0].standard == syntax


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([bill("A"), bill("B")]),
        json.dumps({"invoices": [bill("A"), bill("B")]}),
        json.dumps([{"type": "invoice.created", "data": bill(number)} for number in "AB"]),
        json.dumps({"payload": bill("A"), "document": bill("B")}),
        "\ufeff" + json.dumps(bill("A")) + "\r\n" + json.dumps(bill("B")) + "\r\n",
    ],
    ids=range(5),
)
def test_several_bills_are_several_documents(text):
    assert [json.loads(document.text) for document in documents_in(text)] == [bill("A"), bill("B")]


@pytest.mark.parametrize("own", [{"pro": "77", "data": {"weight": 3}, "content": "paper"}, bill(document=ubl())])
def test_a_bill_is_not_taken_for_an_envelope(own):
    [document] = documents_in(json.dumps(own))

    assert json.loads(document.text) == own


def test_a_bad_item_is_an_error_and_the_rest_go_on():
    items = [bill("A"), {"payload": "hello"}, {"payload": x12().decode()[:-30]}, {"payload": x12().decode()}]

    first, neither, cut, last = read(json.dumps(items).encode())

    assert "not EDI, XML or JSON" in str(neither)
    assert "truncated" in str(cut)
    assert [(each.interchange.position, len(each.documents)) for each in (first, last)] == [(1, 1), (4, 1)]


def test_an_envelope_or_a_bill_can_mark_test_traffic():
    items = [bill(), bill(test=True), {"test": True, "payload": x12().decode()}, {"test": False, "data": bill()}]

    assert [each.group.interchange.test for each in documents_in(json.dumps(items))] == [False, True, True, False]


def test_a_cancelling_event_cannot_carry_an_invoice_to_pay():
    assert "'invoice.voided'" in refusal(json.dumps({"type": "invoice.voided", "data": bill()}))
    assert documents_in(json.dumps({"type": "invoice.voided", "data": bill(kind="cancellation")}))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps([bill(), bill()])[:-9], "cut short"),
        (json.dumps({"payload": x12().decode()})[:-1], "cut short"),
        ('{"total": 1, "total": 2}', "'total' twice"),
        ('{"total": NaN}', "NaN"),
        ('{"total": 1e99999999999999999999}', "too large"),
        ('{"name": "\\ud800"}', "surrogate"),
        ("[]", "no document"),
    ],
    ids=range(7),
)
def test_bad_json_is_refused_with_the_cause(text, cause):
    assert cause in refusal(text)


@pytest.mark.parametrize("depth", [9, 100_000])
def test_nesting_past_the_limit_is_refused(depth):
    limit = ReadOptions(nesting=8)

    assert "limit of 8 levels (limits.nesting)" in refusal('{"a":' * depth + "1" + "}" * depth, limit)
    assert documents_in('{"a":' * 8 + "1" + "}" * 8, limit)


def test_envelopes_within_envelopes_end():
    text = json.dumps(bill())
    for _ in range(5):
        text = json.dumps({"payload": text})

    assert "more than 4 deep" in refusal(text)


def test_a_value_that_is_padded_with_nuls_is_the_same_value():
    assert data_of(json.dumps(bill("INV-7\0\0"))) == data_of(json.dumps(bill("INV-7")))
