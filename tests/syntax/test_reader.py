"""Envelopes, saved files, limits and hostile shapes, for X12 and EDIFACT."""

import codecs
import csv
import json
from itertools import product

import pytest
from msgspec.json import encode

from crossdock.syntax.as_json import content_of
from crossdock.syntax.envelope import ReadOptions, Received, TruncatedError
from crossdock.syntax.original import rewrap
from crossdock.syntax.reader import read
from tests.syntax.bills import bill, documents_in, refusal, ubl
from tests.syntax.wire import content, edifact, findings, outcomes, wrap, x12

BOTH = pytest.mark.parametrize("data", [x12("N1*SH*Müller"), edifact("NAD+Müller", charset="utf-8")], ids=range(2))
SAVINGS = {
    "byte-order mark": lambda data: codecs.BOM_UTF8 + data,
    "utf-16": lambda data: data.decode().encode("utf-16"),
    "utf-16 big-endian": lambda data: codecs.BOM_UTF16_BE + data.decode().encode("utf-16-be"),
    "windows-1252": lambda data: data.decode().encode("cp1252"),
    "blank lines": lambda data: b"\r\n" * 3000 + data + b"\r\n" * 3000,
    "end-of-file mark": lambda data: data + b"\r\n\x1a",
    "a block of NULs": lambda data: data.ljust(4096, b"\0"),
    "80-byte records": lambda data: wrap(data.ljust(400), 80, b"\r\n"),
    "no last terminator": lambda data: data[:-1],
    "a line end for the last terminator": lambda data: data[:-1] + b"\r\n",
}


@BOTH
@pytest.mark.parametrize("saving", SAVINGS)
def test_a_file_saved_another_way_reads_the_same_alone_or_joined_to_another(data, saving):
    saved = SAVINGS[saving](data)

    assert content(saved) == content(data)
    assert outcomes(saved * 2) == outcomes(data * 2)
    assert all(issue.severity != "error" for each in documents_in(saved * 2) for issue in each.envelope_issues)


@BOTH
def test_a_file_cut_anywhere_gives_an_error_and_no_document(data):
    for length in range(len(data) - 1):
        [outcome] = outcomes(data[:length])
        assert isinstance(outcome, str), length


APPENDED = {
    "x12": x12("N1*SH*VISA*00"),
    "x12 by lines": x12(separator="|", terminator="\n"),
    "edifact": edifact("FTX+TUNA?+"),
    "edifact with a UNA": edifact(una="UNA:+,? '"),
}


@pytest.mark.parametrize(("first", "second"), list(product(APPENDED, repeat=2)))
def test_an_interchange_that_follows_at_once_on_one_cut_anywhere_is_read(first, second):
    cut, whole = APPENDED[first], APPENDED[second]

    for length in range(len("UNA:+.? 'UNB+"), len(cut) - 1):
        error, *rest = outcomes(cut[:length] + whole * 2)
        assert (type(error), rest) == (str, outcomes(whole) * 2), cut[:length]


@pytest.mark.parametrize(
    "quoted", [x12(separator="|", terminator="!"), x12(separator="|")[:105], b"UNB+UNOC:3+A'UNH+1"]
)
def test_a_header_that_is_quoted_in_a_text_stays_text(quoted):
    text = quoted.decode().replace(">", "}")

    assert content(x12(f"MSG*{text}")) == [["MSG", text]]


def test_whole_interchanges_go_on_around_a_truncated_one():
    cut = x12(control=2).partition(b"SE*")[0]

    first, error, last = read(x12() + cut + x12(control=3))

    assert "'000000002' from '02/ABCD' is truncated: it ends inside transaction set" in str(error)
    assert [each.interchange.position for each in (first, error, last)] == [1, 2, 3]
    assert len(first.documents) == len(last.documents) == 1


@pytest.mark.parametrize(
    ("data", "right", "wrong", "level", "code"),
    [
        (x12(), b"SE*3", b"SE*4", "document", "count_mismatch"),
        (x12(), b"SE*3*1", b"SE*3*2", "document", "control_mismatch"),
        (x12(), b"SE*3*10001~", b"", "document", "trailer_missing"),
        (x12(), b"GE*1", b"GE*2", "group", "count_mismatch"),
        (x12(), b"GE*1*1~", b"", "group", "trailer_missing"),
        (x12(), b"IEA*1", b"IEA*", "interchange", "count_mismatch"),
        (x12(), b"IEA*1*0", b"IEA*1*9", "interchange", "control_mismatch"),
        (edifact(), b"UNT+3", b"UNT+2", "document", "count_mismatch"),
        (edifact(), b"UNZ+1+7", b"UNZ+1+8", "interchange", "control_mismatch"),
    ],
    ids=range(9),
)
def test_a_fault_in_a_trailer_is_an_error_at_its_own_level(data, right, wrong, level, code):
    [document] = documents_in(data.replace(right, wrong))

    assert [(issue.severity, issue.level, issue.code) for issue in document.envelope_issues] == [("error", level, code)]


def test_a_group_that_has_lost_its_only_document_does_not_pass_unseen():
    headless = x12().replace(b"ST*210*10001~", b"")
    beside_a_whole_one = x12().replace(b"IEA*1", headless[106 : headless.index(b"IEA")] + b"IEA*2")

    assert "holds no transaction set: SE has no ST before it" in refusal(headless)
    assert "SE has no ST before it" in findings(beside_a_whole_one)


def test_edifact_groups_are_what_the_unz_counts():
    head, body = edifact().removesuffix(b"UNZ+1+7'").split(b"UNH")
    data = head + b"UNG+INVOIC+A+B+260914:0830+5+UN+D:96A'" + (b"UNH" + body) * 2 + b"UNE+2+5'UNZ+1+7'"

    assert ([document.group.control for document in documents_in(data)], findings(data)) == (["5", "5"], [])


@pytest.mark.parametrize("control", [b"", b"0~1", b"0>1", b"0\x1e1"])
def test_an_unusable_isa13_is_refused_by_name(control):
    assert "ISA13" in refusal(x12().replace(b"000000001", control, 1))


def test_binary_data_may_hold_delimiters():
    data = x12("BIN*13*~IEA*1*1~\n\0é")

    assert content(data) == [["BIN", "13", "base64:fklFQSoxKjF+CgDDqQ=="]]
    assert rewrap(documents_in(data)) == data


def test_a_segment_past_the_limit_is_refused_and_the_next_interchange_is_read():
    limit = ReadOptions(segment_bytes=5000)

    error, [_] = outcomes(x12("NTE*" + "A" * 5001) + x12(), limit)

    assert "limit of 5,000 bytes (limits.segment_bytes)" in error
    assert len(content(x12("NTE*" + "A" * 4990), limit)[0][1]) == 4990


@pytest.mark.parametrize(("data", "cause"), [(b"", "empty"), (b" \r\n", "empty"), (b"GIF89a", "not EDI, XML or JSON")])
def test_what_is_no_document_is_refused_with_the_cause(data, cause):
    assert cause in refusal(data)


@pytest.mark.parametrize("header", [x12()[:106], b"ISA*", b"UNB+", b"UNA:+.? '"], ids=range(4))
def test_a_file_of_headers_is_given_up(header):
    assert outcomes(header * 100_000)[1000:] == [
        "the rest of the file is not read, after 1,000 unreadable interchanges"
    ]


# In quadratic time, each of these would outlast the tests' time limit many times over.
HOSTILE = {
    "release characters": lambda: edifact("FTX+" + "?" * 900_000),
    "released terminators": lambda: edifact("FTX+" + "?'UNZ+" * 100_000),
    "blanks": lambda: x12("NTE*" + " " * 900_000 + "A"),
    "line ends": lambda: x12().replace(b"~B3", b"~" + b"\n" * 900_000 + b"B3"),
    "empty lines": lambda: x12(terminator="\n").replace(b"\nB3", b"\n" * 3_000_000 + b"B3"),
}


@pytest.mark.parametrize("shape", HOSTILE)
def test_long_runs_are_read(shape):
    assert len(content(HOSTILE[shape]())) == 1


def test_many_tiny_interchanges_are_all_read():
    assert sum(len(each.documents) for each in read(x12() * 20_000)) == 20_000


def verdict(found):
    """The file's worst fault, in the words of the samples' manifest."""
    whole = [each for each in found if isinstance(each, Received)]
    issues = [issue for each in whole for issue in each.interchange.issues]
    issues += [issue for each in whole for document in each.documents for issue in document.envelope_issues]
    codes = {issue.code for issue in issues if issue.severity == "error"}
    cut = sum(isinstance(each, TruncatedError) for each in found)
    faults = {
        "malformed-header": len(whole) + cut < len(found) or any("fixed widths" in issue.message for issue in issues),
        "no-envelope": any(issue.code == "header_missing" and issue.segment in ("ISA", "GS", "UNB") for issue in issues)
        or any(each.interchange.standard == "ubl" for each in whole),
        "truncated": cut or "trailer_missing" in codes,
        "control-mismatch": "control_mismatch" in codes,
        "count-mismatch": "count_mismatch" in codes,
    }
    return next((name for name, present in faults.items() if present), "ok")


def test_public_samples_give_the_types_and_verdict_in_their_manifest(samples):
    with (samples / "corpus/MANIFEST.tsv").open() as manifest:
        rows = list(csv.DictReader(manifest, delimiter="\t"))
    assert rows

    for row in rows:
        found = list(read((samples / "corpus" / row["file"]).read_bytes()))
        assert verdict(found) == row["envelope_status"], row["file"]
        if all(isinstance(each, Received) for each in found):
            documents = [document for each in found for document in each.documents]
            assert ",".join(document.type or "?" for document in documents) == row["transaction_types"], row["file"]
            again = documents_in(rewrap(documents)) if documents else []
            assert [document.text for document in again] == [document.text for document in documents], row["file"]


@pytest.mark.parametrize("text", ["", "Müller 東", 'a "b"', "a\\b", "a\tb", "a\x7fb"])
def test_any_text_stands_in_the_json_as_it_was_sent(text):
    [document] = documents_in(x12(f"N1**{text}*1"))

    assert json.loads(encode(content_of(document)))["segments"][1] == ["N1", "", text, "1"]


GROUP = b"GS*IM*ABCD*SHIPPER*20260916*0830*2*X*004010~"


@pytest.mark.parametrize(
    ("data", "sound", "loss"),
    [
        (x12().partition(b"GS*")[0] + b"IEA*1*000000001~", 0, "holds no transaction set: IEA01 gives the group count"),
        (x12().partition(b"ST*")[0] + b"GE*1*1~IEA*1*000000001~", 0, "has a group with no transaction set: GE01"),
        (x12().replace(b"IEA*1", GROUP + b"GE*3*2~IEA*2"), 1, "has a group with no transaction set: GE01"),
        (x12().replace(b"GE*", b"B3**INV-2~L3*100~GE*"), 1, "has segments with no ST or SE around them, from a B3"),
        (edifact().replace(b"UNH", b"BGM+380+2'UNS+S'UNH"), 1, "has segments with no UNH or UNT around them"),
        (x12() + b"\n" + json.dumps(bill()).encode(), 1, "XML or JSON after an interchange is not read"),
        (edifact() + ubl().encode(), 1, "XML or JSON after an interchange is not read"),
    ],
    ids=range(7),
)
def test_what_may_be_a_lost_document_is_an_error_beside_the_sound_ones(data, sound, loss):
    *rest, error = outcomes(data)

    assert loss in error
    assert sum(map(len, rest)) == sound


def test_a_vendor_s_marks_are_no_lost_document():
    assert outcomes(x12().replace(b"GE*", b"ZZZ*1~GE*") + b"<EOF>") == outcomes(x12())


@pytest.mark.parametrize("parties", ["SUNB+UNOX", "ABCUNB+UNOC:3"])
def test_ids_that_spell_the_start_of_a_header_are_ids(parties):
    assert outcomes(edifact().replace(b"THEM:ZZ+US:ZZ", parties.encode())) == outcomes(edifact())


def test_ids_that_spell_the_start_of_an_isa_are_ids():
    assert outcomes(x12(sender="ZZ/ISA|00|A|00|")) == outcomes(x12())


@pytest.mark.parametrize("sign", "\0\x1c\x1d\x1e\x1f")
def test_one_of_our_separators_in_an_isa_s_id_is_data_like_any_other(sign):
    [received] = read(x12().replace(b"ABCD ", b"ABCD" + sign.encode(), 1))

    assert received.interchange.sender.id == "ABCD\x1a"
