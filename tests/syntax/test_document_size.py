import json
import resource
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossdock.syntax import long_json
from crossdock.syntax.envelope import ReadOptions, Received
from crossdock.syntax.fingerprint import fingerprint
from crossdock.syntax.reader import read
from crossdock.syntax.xml_documents import tidy
from tests.syntax.bills import assessed, bill, documents_in, refusal, ubl

FEW = ReadOptions(document_parts=100)
CAP = 1_500_000_000


def contents(text, options):
    found = read(text.encode(), options)
    return [
        [(one.text, each.interchange.test) for one in each.documents] if isinstance(each, Received) else str(each)
        for each in found
    ]


@pytest.mark.parametrize(("end", "charset"), [("\n", "utf-8"), ("\r\n", "utf-16")])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<r>\n" + "<a></a>" * 100 + "</r>", "100 elements (limits.document_parts)"),
        ("<r>\n" + '<a b="" c="" d=""/>' * 60 + "</r>", "200 elements and attributes"),
        ("<r>" + "a\n" * 801 + "</r>", "800 lines"),
        (f'<r xmlns="{"u" * 301}"/>', "300 characters"),
        (f"<!DOCTYPE r [<!ELEMENT r ({'a,' * 60_000}a)>]><r/>", "DTD"),
        (json.dumps(bill(lines=[{}] * 100), indent=1), "100 objects and lists"),
        (json.dumps(bill(notes=[1] * 400)), "400 values"),
        (json.dumps({"data": [[[[[[{}] * 101]]]]]}), "100 objects and lists"),
        (json.dumps([{}] * 201), "200 items"),
    ],
    ids=range(9),
)
def test_too_many_parts_are_refused_with_the_limit_and_its_setting(text, cause, end, charset):
    assert cause in refusal(text.replace("\n", end).encode(charset), FEW)


@pytest.mark.parametrize(
    "text",
    [
        f"<r>{'a' * 50_000}</r>",
        f"<r>{'>' * 40_000}</r>",
        json.dumps(bill(note="a" * 50_000)),
        '{"a":' + "[" * 50 + "1," * 600 + "1" + "]" * 50 + "}",
    ],
    ids=range(4),
)
def test_too_many_bytes_are_refused_as_sent_and_as_indented(text):
    assert "50,000 bytes (limits.document_bytes)" in refusal(text, ReadOptions(document_bytes=50_000))


def test_a_document_just_within_the_limits_is_read():
    assert documents_in("<r>" + "<a></a>" * 99 + "</r>", FEW)
    assert documents_in(json.dumps({"lines": [{}] * 98}), FEW)
    assert documents_in("<!DOCTYPE r [<!ELEMENT r ANY>]><r>" + "a" * 200_000 + "</r>")


BILLS = [bill(f"N{n}", note="[{,", test=n == 7) for n in range(60)]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(BILLS),
        json.dumps([*BILLS[:9], 5, {"payload": ubl()}, BILLS[9:]], indent=1).replace("\n", "\r\n"),
        "\n".join(map(json.dumps, BILLS)),
        json.dumps({"id": 1, "data": {"invoices": BILLS}, "test": True}),
        json.dumps({"invoices": BILLS, "event": "voided"}),
        json.dumps({"payload": json.dumps(BILLS)}),
        json.dumps(BILLS)[:-1],
        json.dumps(BILLS)[:-30],
        json.dumps(BILLS).replace('"N30"', "N30"),
        json.dumps(BILLS).replace('"N30"', '"N30", "total": 1'),
        json.dumps(BILLS).replace('"N30"', "[" * 63 + "]" * 63),
        json.dumps(BILLS).replace('"N30"', "[" * 62 + "]" * 62),
        json.dumps({"data": BILLS})[:-1] + ', "data": 1}',
    ],
    ids=range(13),
)
def test_a_list_of_bills_may_be_longer_than_one_document_and_reads_the_same(text):
    assert contents(text, FEW) == contents(text, ReadOptions())


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=8,
)


@given(VALUES, st.integers(1, 40))
def test_a_bill_in_a_long_list_is_the_same_wherever_a_stretch_ends(value, block):
    text = json.dumps([{"a": value}] * 150)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(long_json, "_BLOCK", block)
        assert contents(text, FEW) == contents(text, ReadOptions())


def test_a_long_text_is_tidied_as_a_short_one_is():
    text = " ab\n\tcde " * 30_000 + "f" * 150_000 + " " * 250_000 + "g "

    assert tidy(text) == " ".join(text.split())


def test_the_fingerprint_of_a_long_xml_document_is_as_it_was():
    [document] = documents_in("<r>" + "<a b='e\u0301'>1\xa0 2</a>" * 2500 + "</r>")

    assert fingerprint(document) == "5366f90b896671566c4787abc05638d3c316b7b6bb74dc7b58b1c5b9d243250b"


def test_a_finding_in_json_names_its_line():
    found = assessed(json.dumps(bill(lines=[{"a": [1, {}, [2]]}, {"b": [], "amount": "x"}])))

    [issue] = found.findings
    assert found.document.text.split("\n")[issue.position - 1].strip() == '"amount": "x"'


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a process's memory")
@pytest.mark.parametrize(
    ("write", "said"),
    [
        (lambda: ubl().replace("</Invoice>", f"<Scan>{('A' * 76 + '\n') * 1_300_000}</Scan></Invoice>"), "180.00"),
        (lambda: "<r>" + "<a/>" * 25_000_000 + "</r>", "limits.document_parts"),
        (lambda: '{"lines":[' + "{}," * 33_000_000 + "{}]}", "limits.document_parts"),
    ],
    ids=["attachment", "elements", "objects"],
)
def test_100_mb_is_read_or_refused_under_a_cap_on_memory_and_time(tmp_path, write, said):
    (tmp_path / "large").write_text(write(), "utf-8")

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    command = [sys.executable, "-m", "console", "check", "large"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, preexec_fn=cap, check=False)

    (tmp_path / "large").unlink()
    assert said in done.stdout
