"""Kinds of fault that users of other EDI readers have reported."""

import pytest

from crossdock.mapping.values import comma_or_point
from crossdock.simulation.documents import freight_invoice
from crossdock.syntax.envelope import COMPONENT, REPETITION, ReadOptions
from crossdock.syntax.issues import errors
from crossdock.syntax.original import rewrap
from tests.syntax.bills import assessed, data_of, documents_in, refusal
from tests.syntax.wire import content, edifact, findings, outcomes, wrap, x12

PLAIN = [["B3", "", "INV-1"]]
LINE_ENDS = pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r", b"\r\r\n"])


@LINE_ENDS
@pytest.mark.parametrize("data", [x12(), edifact("FTX+IT?'S??", una="UNA:+.? '")], ids=["x12", "edifact"])
def test_a_hard_wrap_may_fall_anywhere(data, line_end):
    for width in range(1, 140):
        assert outcomes(wrap(data * 2, width, line_end)) == outcomes(data * 2), width
        assert findings(wrap(data * 2, width, line_end)) == []


def test_a_line_break_in_free_text_does_not_end_the_segment():
    assert content(edifact("FTX+AAI+++FIRST \r\nUNT SECOND")) == [["FTX", "AAI", "", "", "FIRST UNT SECOND"]]
    assert content(x12("NTE**FIRST \nSECOND")) == [["NTE", "", "FIRST SECOND"]]


@LINE_ENDS
def test_a_line_end_may_be_the_terminator(line_end):
    assert content(x12().replace(b"~", line_end)) == PLAIN
    assert content(edifact(una="UNA:+.? '").replace(b"'", line_end)) == [["BGM", "380", "INV-1"]]


@pytest.mark.parametrize("charset", ["utf-8", "latin-1"])
@pytest.mark.parametrize("signs", ["|!:", "\x1d\x1c\x1f", "\t\n\\", "~*>", "¦§¬", "\x07\x15\x0e"])
def test_delimiters_are_read_from_the_isa(signs, charset):
    data = x12("N1*SH*Curaçao>2").decode().translate(str.maketrans("*~>", signs)).encode(charset)

    assert content(data) == content(rewrap(documents_in(data))) == [["N1", "SH", f"Curaçao{COMPONENT}2"]]


@pytest.mark.parametrize("padding", [b" ", b"\r\n    ", b"\t\n", b"\0\0", b"   \r\n\r\n"])
@pytest.mark.parametrize(("data", "terminator"), [(x12(), b"~"), (edifact(una="UNA:+.? '"), b"'")], ids=range(2))
def test_padding_after_a_terminator_is_no_segment(data, terminator, padding):
    padded = data.replace(terminator, terminator + padding)

    assert (outcomes(padded), findings(padded)) == (outcomes(data), [])


def test_isa11_separates_nothing_before_00402():
    assert content(x12("LIN**UP*SUGAR^CUBE").replace(b"*U*", b"*^*")) == [["LIN", "", "UP", "SUGAR^CUBE"]]
    assert content(x12("LIN**UP*SUGAR")) == [["LIN", "", "UP", "SUGAR"]]
    assert content(x12("LIN*A^B", release="005010")) == [["LIN", f"A{REPETITION}B"]]


@pytest.mark.parametrize(("sign", "letter", "name"), [(b"*^*", b"*U*", "ISA11"), (b"*>~", b"*U~", "ISA16")])
def test_a_letter_is_never_a_separator(sign, letter, name):
    data = x12("LIN*SUGAR", release="005010").replace(sign, letter)

    assert content(data) == [["LIN", "SUGAR"]]
    [warning] = findings(data)
    assert name in warning


@pytest.mark.parametrize(
    ("syntax", "override", "repeats"), [("3", None, False), ("4", None, True), ("4", False, False), ("3", True, True)]
)
def test_an_asterisk_repeats_only_in_syntax_4_unless_the_partner_says(syntax, override, repeats):
    data = edifact("FTX+2*3", syntax=f"UNOC:{syntax}", una="UNA:+.?*'")

    assert content(data, ReadOptions(repetition=override)) == [["FTX", f"2{REPETITION}3" if repeats else "2*3"]]


def test_an_unpadded_isa_is_read_and_reported():
    data = x12().replace(b" ", b"")

    assert content(data) == PLAIN
    assert str(documents_in(data)[0].group.interchange.sender) == "02/ABCD"
    assert "fixed widths" in findings(data)[0]


@pytest.mark.parametrize("line_end", [b"", b"\n", b"\r\n"])
@pytest.mark.parametrize("left", [b"*P*~", b"*P~"])
def test_a_missing_isa16_is_refused_by_name(left, line_end):
    assert "ISA16" in refusal(x12().replace(b"*P*>~", left).replace(b"~", b"~" + line_end))


@pytest.mark.parametrize("line_end", [b"", b"\n"])
def test_a_una_that_lacks_a_character_is_refused_by_name(line_end):
    assert "UNA" in refusal(edifact(una="UNA:+.?'").replace(b"'", b"'" + line_end))


def test_each_interchange_has_its_own_delimiters_and_standard():
    files = [x12(), x12(separator="|", terminator="\n"), edifact(una="UNA:+.? '").replace(b"+", b"|"), edifact(), x12()]

    assert outcomes(b"".join(files)) == [*outcomes(x12()) * 2, *outcomes(edifact()) * 2, *outcomes(x12())]


@pytest.mark.parametrize("record", [b"HDR0042 MAILBOX VISA*GOLD\r\n", b"[route 7]\n", b"$$REQUEST ID=7"])
@pytest.mark.parametrize("data", [x12(), edifact(), edifact(una="UNA:+.? '")], ids=range(3))
def test_a_vendors_record_before_the_header_is_skipped_with_a_warning(data, record):
    assert outcomes(record + data) == outcomes(data)
    [warning] = findings(record + data)
    assert "text before the interchange" in warning


def test_a_header_is_recognised_only_at_the_start_of_a_segment():
    assert content(x12("N1*ISA*ISAAC \nISA*IEA*ST*SE")) == [["N1", "ISA", "ISAAC ISA", "IEA", "ST", "SE"]]
    assert content(edifact("NAD+UNB+UNA?'UNZ+1", "ISAAC")) == [["NAD", "UNB", "UNA'UNZ", "1"], ["ISAAC"]]


def test_a_ta1_may_stand_before_the_first_group_and_is_no_group():
    data = x12().replace(b"~GS", b"~TA1*000000009*260914*0830*A*000~GS")

    assert ([document.type for document in documents_in(data)], findings(data)) == (["TA1", "210"], [])


@pytest.mark.parametrize("pairs", range(4))
def test_each_release_character_consumes_one_character(pairs):
    run, read_as = "??" * pairs, "?" * pairs

    assert content(edifact(f"FTX+A{run}", "DTM")) == [["FTX", f"A{read_as}"], ["DTM"]]
    assert content(edifact(f"FTX+A{run}?'DTM")) == [["FTX", f"A{read_as}'DTM"]]


def test_a_release_before_an_ordinary_character_keeps_the_character():
    assert content(edifact("FTX+WH?AT?é")) == [["FTX", "WHATé"]]


@pytest.mark.parametrize(
    ("label", "charset", "text", "warned"),
    [
        ("UNOC", "latin-1", "Müller", False),
        ("UNOD", "iso8859-2", "Łódź", False),
        ("UNOE", "iso8859-5", "Москва", False),
        ("UNOF", "iso8859-7", "Αθήνα", False),
        ("UNOL", "iso8859-15", "5 €", False),
        ("UNOW", "utf-8", "東京", False),
        ("UNOA", "latin-1", "Müller", True),
        ("UNOC", "utf-8", "Łódź", True),
        ("UNOW", "latin-1", "Müller", True),
        ("UNOQ", "utf-8", "Müller", True),
    ],
)
def test_text_is_decoded_by_its_label_and_a_wrong_label_is_reported(label, charset, text, warned):
    data = edifact(f"NAD+{text}", syntax=f"{label}:3", charset=charset)

    assert content(data) == content(rewrap(documents_in(data))) == [["NAD", text]]
    assert bool(findings(data)) == warned


@pytest.mark.parametrize("una", ["", "UNA:+.? '", "UNA:+,? '"])
def test_a_comma_or_a_point_marks_decimals(una):
    assert [comma_or_point(row[1]) for row in content(edifact("MOA+1,5", "MOA+1.5", una=una))] == ["1.5", "1.5"]


def test_each_amount_is_scaled_by_its_own_type():
    data = data_of(x12("BIG*20260914*INV-1", "IT1*1*2*EA*62", "TDS*12400", kind="810"))

    assert (data["total"], data["lines"][0]["unitPrice"]) == ("124.00", "62.00")


@pytest.mark.parametrize("release", ["004010", "005010"])
def test_an_unknown_segment_stops_nothing(release):
    first, *rest = freight_invoice("INV-1")

    assessment = assessed(x12(first, "L11*7*BM", "ZZZ*1", *rest, release=release))

    assert (assessment.mapped.total, errors(assessment.issues)) == ("1245.00", [])


def test_every_service_character_is_released_on_writing():
    data = edifact("FTX+WHO?? 1?+1?:2?*3?'S", syntax="UNOC:4", una="UNA:+.?*'")

    assert rewrap(documents_in(data)) == data
