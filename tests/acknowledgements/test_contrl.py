import pytest

from crossdock.syntax.envelope import Identity
from tests.acknowledgements.inputs import INVOICE, answers, documents_in, message, said, unb, ung

GOOD = message()
UCI = "UCI+42+ABCD:ZZ+SHIPPER:14"
UCF = "UCF+{}+BILLING+PAYABLES"
UCM = "UCM+{}+INVOIC:D:96A:UN"


def test_the_unb_is_turned_round_and_the_uci_is_not():
    file = unb(GOOD, rest="++++++1")
    interchange = documents_in(*answers(file))[0].group.interchange
    assert (interchange.sender, interchange.receiver) == (Identity("14", "SHIPPER"), Identity("ZZ", "ABCD"))
    assert interchange.test
    assert said(file) == [f"{UCI}+7", UCM.format(1) + "+7"]


@pytest.mark.parametrize(
    ("syntax", "una", "version", "date_digits"), [("3", b"UNA:+.? '", "D:3:UN", 6), ("4", b"UNA:+.?*'", "4:1:UN", 8)]
)
def test_the_answer_is_in_the_syntax_version_of_the_question(syntax, una, version, date_digits):
    (answer,) = answers(unb(GOOD, syntax=syntax))
    (document,) = documents_in(answer)
    assert answer.startswith(una + f"UNB+UNOC:{syntax}+".encode())
    assert (document.version, len(document.group.interchange.header[4])) == (version, date_digits + 5)


@pytest.mark.parametrize(("trailer", "error"), [("", "13+UNT"), ("UNT+9+2'", "29+UNT+2"), ("UNT+8+3'", "28+UNT+3")])
def test_a_bad_unt_rejects_its_own_message_alone(trailer, error):
    lines = said(unb(GOOD, message("2", trailer=trailer)))
    assert lines == [f"{UCI}+7", UCM.format(1) + "+7", UCM.format(2) + "+4+" + error]


@pytest.mark.parametrize(("trailer", "error"), [("", "13+UNE"), ("UNE+2+G2'", "29+UNE+2"), ("UNE+1+G9'", "28+UNE+3")])
def test_a_bad_une_rejects_its_own_group_alone(trailer, error):
    lines = said(unb(ung(GOOD), ung(message("2"), control="G2", trailer=trailer)))
    assert lines == [f"{UCI}+7", UCF.format("G1") + "+7", UCM.format(1) + "+7", UCF.format("G2") + "+4+" + error]


@pytest.mark.parametrize(
    ("file", "error"),
    [
        (unb(GOOD, trailer="UNZ+2+42'"), "29+UNZ+2"),
        (unb(GOOD, trailer="UNZ+1+43'"), "28+UNZ+3"),
        (unb(ung(GOOD), message("2"), trailer="UNZ+1+42'"), "30"),
        (unb(GOOD, message("")), "13+UNH"),
        (unb(ung(GOOD, control="")), "13+UNG"),
    ],
)
def test_a_fault_that_no_lower_level_can_carry_rejects_the_interchange(file, error):
    assert said(file) == [f"{UCI}+4+{error}"]


@pytest.mark.parametrize(
    ("old", "new", "details"),
    [
        ("BGM+380+{number}+9'", "", ["UCS+1+13"]),
        ("UNS+S'", "UNS+S'UNS+S'", ["UCS+6+13", "UCS+7+35"]),
        ("20260105", "20260231", ["UCS+3", "UCD+12+2"]),
        ("QTY+47:2", "QTY+:two", ["UCS+5", "UCD+13+2:1", "UCD+37+2:2"]),
    ],
)
def test_a_fault_in_the_content_is_placed_counting_the_tag_as_one(old, new, details):
    file = unb(message(body=INVOICE.replace(old, new)))
    assert said(file) == [f"{UCI}+7", UCM.format(1) + "+4", *details]
    assert said(file, conformance=False) == [f"{UCI}+7", UCM.format(1) + "+7"]


def test_service_characters_in_what_is_repeated_are_released():
    (answer,) = answers(unb(message("A??B?+C?*", body="BGM+1'", kind="X:D"), sender="O?'HARE?:1", syntax="4"))
    assert b"'UCI+42+O?'HARE?:1+SHIPPER:14+7'UCM+A??B?+C?*+X:D+7'" in answer


@pytest.mark.parametrize(
    ("una", "signs"), [("UNA=*,! ~", "=*~"), ("UNA|^.  \n", "|^\n"), ("", "\x1f\x1d\x1c")], ids=repr
)
def test_the_answer_is_punctuated_like_the_question(una, signs):
    file = una + unb(GOOD).translate(str.maketrans(":+'", signs))
    assert f"{UCI}+7'".translate(str.maketrans(":+'", signs)).encode() in answers(file)[0]
    assert said(file) == [f"{UCI}+7", UCM.format(1) + "+7"]


def test_a_contrl_is_never_answered():
    report = message("9", body="UCI+1+A+B+7'", kind="CONTRL:D:3:UN", trailer="UNT+99+9'")
    assert said(unb(report)) == []
    assert said(unb(report, GOOD)) == [f"{UCI}+7", UCM.format(1) + "+7"]


@pytest.mark.parametrize(
    "file",
    [unb(GOOD, sender=" "), unb(ung(GOOD), ung(message("2"), control="")), unb(message("第一")), GOOD],
    ids=["no sender", "a nameless group beside a good one", "a reference outside UNOC", "no UNB"],
)
def test_there_is_no_answer_where_no_true_one_can_be_written(file):
    assert answers(file) == []


def test_a_group_whose_only_message_has_lost_its_unh_is_not_passed_over():
    lines = said(unb(ung(GOOD), ung("BGM+380+2+9'UNT+3+2'", control="G2")))
    assert any(line.startswith((f"{UCI}+4", UCF.format("G2") + "+4")) for line in lines)
