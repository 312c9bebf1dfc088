import pytest

from crossdock.acknowledgements import Judged, JudgedGroup, acknowledge
from crossdock.syntax.envelope import COMPONENT, ELEMENT, Identity
from crossdock.syntax.issues import Fault, Issue
from tests.acknowledgements.inputs import BILL, answers, documents_in, gs, isa, said, transaction_set

GOOD = transaction_set()


def test_a_sound_group_is_accepted_set_by_set():
    assert said(isa(gs(GOOD, transaction_set("0002")))) == [
        "AK1*IM*7",
        *("AK2*210*0001", "AK5*A", "AK2*210*0002", "AK5*A"),
        "AK9*A*2*2*2",
    ]


def test_the_isa_and_the_gs_are_each_turned_round_by_their_own_ids():
    (answer,) = documents_in(*answers(isa(gs(GOOD), usage="T")))
    group, interchange = answer.group, answer.group.interchange
    assert (interchange.sender, interchange.receiver) == (Identity("ZZ", "SHIPPER"), Identity("02", "ABCD"))
    assert (group.type, group.sender, group.receiver) == ("FA", "PAYABLES", "BILLING")
    assert interchange.test
    assert not interchange.acknowledgement_requested


def test_our_st02_has_four_characters_whatever_the_partners_has():
    (answer,) = answers(isa(gs(transaction_set("1"))))
    assert b"~ST*997*0001~AK1*IM*7~AK2*210*1~" in answer


@pytest.mark.parametrize(
    ("version", "release", "answered", "date_digits", "ak1"),
    [
        ("00304", "003040", "003040", 6, "AK1*IM*7"),
        ("00401", "004010VICS", "004010", 8, "AK1*IM*7"),
        ("00501", "005010", "005010", 8, "AK1*IM*7*005010"),
        ("00801", "008010", "008010", 8, "AK1*IM*7*008010"),
        ("00401", "4010", "004010", 8, "AK1*IM*7"),
        ("00401", "", "004010", 8, "AK1*IM*7"),
    ],
)
def test_the_answer_is_in_the_release_of_the_question(version, release, answered, date_digits, ak1):
    file = isa(gs(GOOD, release=release), version=version)
    group = documents_in(*answers(file))[0].group
    assert (group.interchange.version, group.version, len(group.header[4])) == (version, answered, date_digits)
    assert said(file)[0] == ak1


@pytest.mark.parametrize(
    ("trailer", "verdict"),
    [("", "AK5*R*2"), ("SE*5*0009~", "AK5*R*3"), ("SE*9*0002~", "AK5*R*4"), ("SE*9*0009~", "AK5*R*4*3")],
)
def test_a_bad_se_rejects_its_own_set_alone(trailer, verdict):
    lines = said(isa(gs(GOOD, transaction_set("0002", trailer=trailer))))
    assert lines[2:] == ["AK5*A", "AK2*210*0002", verdict, "AK9*P*2*2*1"]


@pytest.mark.parametrize(
    ("trailer", "totals"),
    [
        ("", "AK9*R*1*1*0*3"),
        ("GE*1*8~", "AK9*R*1*1*0*4"),
        ("GE*003*7~", "AK9*R*3*1*0*5"),
        ("GE*MANY*7~", "AK9*R*1*1*0*5"),
    ],
)
def test_a_bad_ge_rejects_the_group(trailer, totals):
    assert said(isa(gs(GOOD, trailer=trailer))) == ["AK1*IM*7", "AK2*210*0001", "AK5*R", totals]


@pytest.mark.parametrize("nameless", [transaction_set(""), transaction_set("0002", kind=""), "LX*1~SE*3*0002~"])
def test_a_set_that_cannot_be_named_is_rejected_with_its_group(nameless):
    *lines, totals = said(isa(gs(GOOD, nameless)))
    assert lines == ["AK1*IM*7", "AK2*210*0001", "AK5*R"]
    assert totals.startswith("AK9*R*2*")
    assert totals.endswith("*0*5")


def test_a_bad_iea_rejects_every_group():
    lines = said(isa(gs(GOOD), gs(GOOD, control="8"), trailer="IEA*5*000000042~"))
    assert [line for line in lines if line.startswith("AK9")] == ["AK9*R*1*1*0"] * 2


@pytest.mark.parametrize(
    ("old", "new", "details"),
    [
        ("B3**{number}*S1*PP**20260105*12417****ABCD~", "", ["AK3*B3*2**3"]),
        ("LX*1~", "B3**N*S1*PP**20260105*12417****ABCD~LX*1~", ["AK3*B3*3**5"]),
        ("*PP*", "**", ["AK3*B3*2**8", "AK4*4**1"]),
        ("20260105", "20260231", ["AK3*B3*2**8", "AK4*6**8*20260231"]),
        ("20260105*12417", "20261305*124.17", ["AK3*B3*2**8", "AK4*6**8*20261305", "AK4*7**6"]),
        ("LX*1~", "G62*86*20260105*8*2561~LX*1~", ["AK3*G62*3**8", "AK4*4**9*2561"]),
    ],
)
def test_a_fault_in_the_content_is_placed_and_coded(old, new, details):
    file = isa(gs(transaction_set(body=BILL.replace(old, new))))
    assert said(file)[2:] == [*details, "AK5*R*5", "AK9*R*1*1*0"]
    assert said(file, conformance=False)[2:] == ["AK5*A", "AK9*A*1*1*1"]


def test_a_warning_rejects_nothing():
    assert said(isa(gs(transaction_set(body=BILL + "ZZZ*1~"))))[2:] == ["AK5*A", "AK9*A*1*1*1"]


@pytest.mark.parametrize("value", ["2026>0105", "2026^0105", "2026é105"])
def test_a_bad_value_is_not_repeated_if_that_could_break_the_answer(value):
    file = isa(gs(transaction_set(body=BILL.replace("20260105", value)), release="005010"), version="00501")
    assert "AK4*6**8" in said(file)


@pytest.mark.parametrize(("element", "part", "end"), [("|", ":", "\n"), ("\x1d", "\x1f", "\x1c"), ("~", "*", "…")])
def test_the_answer_is_punctuated_like_the_question(element, part, end):
    (answer,) = answers(isa(gs(GOOD)).translate({ord("*"): element, ord(">"): part, ord("~"): end}))
    assert f"{part}{end}GS{element}FA{element}".encode() in answer
    assert documents_in(answer)[0].segments()[-2] == ["AK9", "A", "1", "1", "1"]


def test_each_group_has_an_answer_and_control_numbers_of_its_own():
    found = [documents_in(answer)[0].group for answer in answers(isa(gs(GOOD), gs(GOOD, control="8")))]
    assert [(group.interchange.control, group.control) for group in found] == [("000000001", "1"), ("000000002", "2")]


@pytest.mark.parametrize(
    "file",
    [
        isa(gs(transaction_set(kind="997", body="AK1*PR*1~", trailer="SE*9*1~"), kind="FA")),
        isa(gs(transaction_set(kind="", body="AK1*PR*1~"), kind="FA")),
        isa(gs(GOOD, control="")),
        isa(GOOD),
        gs(GOOD),
    ],
    ids=["a faulty 997", "a 997 that has lost its type", "no GS06", "no GS", "no ISA"],
)
def test_acknowledgements_and_what_cannot_be_addressed_get_no_answer(file):
    assert answers(file) == []


def written(release, form, issues=()):
    (document,) = documents_in(isa(gs(GOOD, release=release), version=release[:5]))
    unsealed = acknowledge([JudgedGroup(document.group, [Judged("210", "0001", "G1", not issues, list(issues))])], form)
    return unsealed, [line.replace(ELEMENT, "*").replace(COMPONENT, ">") for line in unsealed.body]


IN_A_COMPOSITE = Issue("error", "conformance", Fault.INVALID_CODE, "", "MEA", 4, 4, 2, "ZZ")


def test_a_999_has_its_own_tags():
    unsealed, lines = written("005010", "999", [IN_A_COMPOSITE])
    assert (unsealed.type, unsealed.version) == ("999", "")
    assert lines == ["AK1*IM*7*005010", "AK2*210*0001*G1", "IK3*MEA*4**8", "IK4*4>2**7*ZZ", "IK5*R*5", "AK9*R*1*1*0"]


def test_a_999_follows_the_healthcare_guide_when_the_group_does():
    unsealed, _ = written("005010X220A1", "999")
    assert unsealed.version == unsealed.addressing.release == "005010X231A1"


def test_a_release_that_has_no_999_gets_a_997():
    assert written("004010", "999")[0].type == "997"


def test_an_early_release_is_not_told_the_component():
    assert "AK4*4**7*ZZ" in written("003040", "997", [IN_A_COMPOSITE])[1]


@pytest.mark.parametrize("element", [None, 2])
@pytest.mark.parametrize("fault", Fault)
def test_no_kind_of_fault_stops_the_answer(fault, element):
    assert written("004010", "997", [Issue("error", "conformance", fault, "", "B3", 2, element)])[1][-2] == "AK5*R*5"
