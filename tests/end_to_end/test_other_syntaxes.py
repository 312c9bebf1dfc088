"""XML and JSON bills from the webhook to the audit system, and on the command line."""

import json

import pytest

from tests.command import crossdock
from tests.harness import partner
from tests.syntax.bills import SECRET, bill, cii, cxml, ubl
from tests.syntax.wire import x12


@pytest.fixture
async def site(start_site):
    return await start_site(
        partners={"abcd": partner(routes=[{"document": "*", "action": "audit", "acknowledge": True}])},
        destinations=lambda url: {"audit": {"type": "webhook", "url": url, "content": "both"}},
    )


async def test_each_syntax_is_dispatched_in_one_shape_and_no_secret_with_it(site):
    texts = [ubl(number="A"), cii(number="B"), cxml(number="C"), json.dumps(bill("D"))]
    texts = [text.replace("PO-9", f"PO-{order}") for order, text in enumerate(texts)]

    found = [document for text in texts for document in await site.deliver(text.encode())]

    assert {(each.partner, each.dispatch, each.acknowledgement) for each in found} == {("abcd", "dispatched", "none")}
    taken = [
        (each["standard"], each["data"]["invoiceNumber"], each["data"]["total"]) for each in site.audit.documents()
    ]
    assert taken == [("ubl", "A", "180.00"), ("cii", "B", "180.00"), ("cxml", "C", "180.00"), ("json", "D", "180.00")]
    assert all(SECRET.encode() not in call.body for call in site.audit.calls)


async def test_a_bill_is_not_paid_again_in_a_new_envelope_or_another_syntax(site):
    texts = [ubl(), json.dumps({"payload": ubl().replace("\n", "")}), cii()]

    found = [document for text in texts for document in await site.deliver(text.encode())]

    assert [document.status for document in found] == ["accepted", "duplicate", "review"]
    assert len(site.audit.calls) == 1


async def test_a_held_bill_is_not_in_the_original(site):
    items = [bill("GOOD"), bill("HELD", total="1,800"), {"payload": cxml(number="TRIAL", mode="test")}]

    found = await site.deliver(json.dumps(items).encode())

    assert [document.status for document in found] == ["accepted", "review", "review"]
    [call] = site.audit.calls
    assert json.loads(json.loads(call.body)["original"]) == bill("GOOD")


def test_parse_prints_each_syntax_under_its_own_key(tmp_path):
    items = [{"total": 1.5}, {"payload": '<a xmlns="urn:a" b="1"><c>2</c></a>'}, {"payload": x12("N1*A>B").decode()}]

    done = crossdock("parse", "-", stdin=json.dumps(items).encode(), cwd=tmp_path)

    first, second, third = (each["groups"][0]["documents"][0] for each in json.loads(done.stdout)["interchanges"])
    assert first["json"] == {"total": 1.5}
    child = {"name": "c", "namespace": "urn:a", "text": "2"}
    assert second["xml"] == {"name": "a", "namespace": "urn:a", "attributes": {"b": "1"}, "children": [child]}
    assert third["segments"][1] == ["N1", ["A", "B"]]


def test_check_shows_the_line_and_marks_the_value(tmp_path):
    done = crossdock("check", "-", stdin=ubl(due="1.180,00").encode(), cwd=tmp_path)

    _, message, line, mark, *_ = done.stdout.decode().splitlines()
    assert (done.returncode, "is '1.180,00', which is not a number" in message) == (1, True)
    assert line[mark.index("^") : len(mark)] == "1.180,00"
