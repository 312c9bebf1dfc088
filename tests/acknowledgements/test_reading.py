import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossdock.acknowledgements.reading import LONGEST_REASON, Report, reports_in
from crossdock.syntax.envelope import ELEMENT, SEGMENT, Document, Group, Interchange
from tests.acknowledgements.inputs import answers, documents_in, gs, isa, message, transaction_set, unb


def functional(body, kind="997"):
    return reports_in(*documents_in(isa(gs(transaction_set(body=body, kind=kind), kind="FA"))))


def contrl(body):
    return reports_in(*documents_in(unb(message(body=body, kind="CONTRL:D:3:UN"))))


def test_a_997_names_the_group_that_it_accepts():
    assert functional("AK1*PR*000017~AK9*A*1*1*1~") == [Report(group_control=17, group_type="PR", outcome="accepted")]


@pytest.mark.parametrize(
    ("body", "outcome", "reason"),
    [
        ("AK2*855*0001~AK5*E~AK9*E*1*1*1~", "accepted", "accepted with errors"),
        ("AK9*R*1*1*0*4~", "rejected", "the GS and GE control numbers differ"),
        ("AK9*R*1*1*0~", "rejected", "no reason is given"),
        ("AK9*X*1*1*0*99~", "rejected", "rejected after decryption; error code 99"),
        ("AK2*855*0001~AK5*R*4~AK9*A*1*1*1~", "rejected", "the count of segments is wrong"),
        (
            "AK2*855*0001~AK3*BAK*2**8~AK4*4**8*20261399~AK5*R*5~AK9*R*1*1*0~",
            "rejected",
            "BAK at segment 2: has errors in its elements; BAK04 is '20261399': invalid date; segments are in error",
        ),
    ],
)
def test_a_997s_codes_come_in_plain_words(body, outcome, reason):
    (report,) = functional("AK1*PR*17~" + body)
    assert (report.outcome, report.reason) == (outcome, reason)


def test_a_999_is_read_like_a_997():
    (report,) = functional("AK1*PR*17~AK2*855*0001~IK3*N1*4**I6~IK5*R*I5~AK9*R*1*1*0~", "999")
    assert report.reason == "N1 at segment 4: needed by another, and missing; segments break the partner's guide"


def test_a_997_for_several_groups_reports_on_each():
    reports = functional("AK1*PR*1~AK9*A*1*1*1~AK1*GF*2~AK9*R*1*1*0~")
    assert [(report.group_control, report.outcome) for report in reports] == [(1, "accepted"), (2, "rejected")]


@pytest.mark.parametrize(
    ("verdict", "outcome", "reason"),
    [("A*000", "received", ""), ("E*014", "received", "invalid date"), ("R*009", "rejected", "unknown receiver id")],
)
def test_a_ta1_can_reject_but_never_accept(verdict, outcome, reason):
    reports = reports_in(*documents_in(isa(f"TA1*000000009*260105*1200*{verdict}~")))
    assert reports == [Report(interchange_control=9, outcome=outcome, reason=reason)]


@pytest.mark.parametrize(
    ("rest", "outcome", "reason"),
    [
        ("7'", "accepted", ""),
        ("8'", "received", ""),
        ("4+29+UNZ'", "rejected", "UNZ: the count is wrong"),
        ("4+23'", "rejected", "the interchange: unknown sender"),
        ("7'UCM+0001+ORDRSP:D:96A:UN+4'UCS+3'UCD+12+2:2'", "rejected", "segment 3, element 01.2: invalid value"),
        ("7'UCM+0001+ORDRSP:D:96A:UN+4'UCS+1+13'", "rejected", "segment 1: missing"),
    ],
)
def test_a_contrl_rejects_at_any_level(rest, outcome, reason):
    (report,) = contrl("UCI+9+SHIPPER+ABCD+" + rest)
    assert (report.interchange_control, report.outcome, report.reason) == (9, outcome, reason)
    assert report.speaks_of("ORDRSP")


@pytest.mark.parametrize("kind", ["997", "999"])
@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("AK9*A*40*40*40~", "accepted"),
        ("AK9*P*2*2*1~", "rejected"),
        ("AK2*855*1~AK5*A~AK9*A*1*1*1~", "accepted"),
        ("AK2*855*0002~AK5*R*5~AK2*855*0001~AK5*A~AK9*P*2*2*1~", "accepted"),
        ("AK2*855*0001~AK5*R*5~AK2*855*0002~AK5*A~AK9*P*2*2*1~", "rejected"),
        ("AK2*855*0001~AK5*A~AK2*855*0002~AK5*A~AK9*R*2*2*0*5~", "rejected"),
        ("AK2*855*0902~AK5*A~AK9*A*1*1*1~", None),
        ("AK2*855*0902~AK5*R~AK9*R*1*1*0~", None),
        ("AK2*855*0902~AK5*R~AK9*P*2*2*1~", None),
        ("AK2*810*0001~AK5*A~AK9*A*1*1*1~", None),
    ],
)
def test_a_997_speaks_of_the_sets_that_it_names_or_else_of_its_whole_group(kind, body, outcome):
    (report,) = functional("AK1*PR*17~" + body.replace("AK5", "IK5" if kind == "999" else "AK5"), kind)
    assert (report.outcome if report.speaks_of("855") else None) == outcome


@pytest.mark.parametrize(
    ("messages", "outcome"),
    [
        ("", "accepted"),
        ("UCM+77+ORDRSP:D:96A:UN+4'UCS+3+13'UCM+1+ORDRSP:D:96A:UN+7'", "accepted"),
        ("UCM+77+ORDRSP:D:96A:UN+7'", None),
        ("UCM+77+ORDRSP:D:96A:UN+4'", None),
        ("UCM+0001+INVOIC:D:96A:UN+7'", None),
    ],
)
def test_a_contrl_speaks_of_the_messages_that_it_names_or_else_of_its_whole_interchange(messages, outcome):
    (report,) = contrl("UCI+9+SHIPPER+ABCD+7'" + messages)
    assert (report.outcome if report.speaks_of("ORDRSP") else None) == outcome


@pytest.mark.parametrize(
    "body", ["AK1*PR*17~", "AK9*A*1*1*1~", "AK1*PR*17~AK9*Z~", "AK1*PR*X~AK9*A~", "AK1*PR*²~AK9*A~"]
)
def test_what_cannot_be_understood_settles_nothing(body):
    assert functional(body) == []


def test_a_document_that_is_no_acknowledgement_reports_nothing():
    assert functional("AK1*PR*17~AK9*A*1*1*1~", "210") == []


def test_a_long_list_of_errors_is_cut_short():
    errors = "".join(f"AK3*N1*{position}**3~" for position in range(500))
    (report,) = functional(f"AK1*PR*17~AK2*855*0001~{errors}AK5*R~AK9*R*1*1*0~")
    assert len(report.reason) == LONGEST_REASON


def test_our_own_acknowledgements_are_understood():
    written = answers(isa(gs(transaction_set()), asks="1") + unb(message(trailer="UNT+99+1'")))
    outcomes = [report.outcome for answer in written for report in reports_in(*documents_in(answer))]
    assert outcomes == ["received", "accepted", "rejected"]


TAGS = st.sampled_from(["AK1", "AK3", "AK4", "AK5", "AK9", "TA1", "UCI", "UCF", "UCM", "UCS", "UCD"])
VALUES = st.sampled_from(["", "4", "7", "A", "R", "\0", "9" * 5000]) | st.text(max_size=4)


@given(st.lists(st.tuples(TAGS, st.lists(VALUES, max_size=7)), max_size=8))
def test_garbage_never_raises_and_its_reason_is_fit_to_show(rows):
    text = SEGMENT.join(ELEMENT.join([tag, *values]) for tag, values in rows)
    for standard, kind in (("x12", "997"), ("x12", "TA1"), ("edifact", "CONTRL")):
        for report in reports_in(Document(Group(interchange=Interchange(standard=standard)), kind, "1", "", text)):
            assert len(report.reason) <= LONGEST_REASON
            assert (report.reason + report.group_type).isprintable()
