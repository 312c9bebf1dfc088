"""The code that each kind of rule gets in a 997, a 999 and a CONTRL."""

import pytest

from crossdock.acknowledgements.contrl import contrl
from crossdock.acknowledgements.functional import functional
from crossdock.acknowledgements.judged import Judged, JudgedGroup
from tests.acknowledgements.inputs import documents_in, gs, isa, message, transaction_set, unb
from tests.mapping.documents import Reading, shown
from tests.mapping.guide.guided import guided

ORDER = "BEG*00*SA*PO1**20270104~REF*DP*1~REF*IA*2~N1*ST*A*92~PO1*1*1*EA*1~PO1*2*1*EA*1~"
ORDERS = "BGM+220+PO1+9'DTM+137:20270104:102'NAD+BY+1+A'LIN+1'LIN+2'UNS+S'"


def judged(spec, data):
    [document] = documents_in(data)
    issues = Reading(spec, document).findings
    return JudgedGroup(document.group, [Judged(document.type, document.control, document.version, False, issues)])


@pytest.mark.parametrize(
    ("rule", "in_997", "in_999"),
    [
        ("DTM: required", "AK3*DTM*5**3", "IK3*DTM*5**3~IK5*R*5"),
        ("DTM: {usage: required, when: BEG02 = SA}", "AK3*DTM*5**3", "IK3*DTM*5**I6~IK5*R*I5"),
        ("N1: forbidden", "AK3*N1*5**2", "IK3*N1*5**I4~IK5*R*I5"),
        ("N1: {usage: forbidden, when: REF}", "AK3*N1*5**2", "IK3*N1*5**I9~IK5*R*I5"),
        ("REF: {occurs: 1}", "AK3*REF*4**5", "IK3*REF*4**5~IK5*R*5"),
        ("PO1: {occurs: 1}", "AK3*PO1*7**4", "IK3*PO1*7**4~IK5*R*5"),
        ("REF: {occurs: 3}", "AK3*REF*5**3", "IK3*REF*5**I8~IK5*R*I5"),
        ("PO1: {occurs: 3}", "AK3*PO1*8**3", "IK3*PO1*8**I7~IK5*R*I5"),
        ("N104: required", "AK3*N1*5**8~AK4*4**1", "IK4*4**1~IK5*R*5"),
        ("N1: {syntax: P0304}", "AK4*4**2", "IK4*4**2~IK5*R*5"),
        ("N104: {usage: required, when: N103}", "AK4*4**2", "IK4*4**I9~IK5*R*I5"),
        ("N1: {syntax: E0203}", "AK4*3**10", "IK4*3**10~IK5*R*5"),
        ("N103: forbidden", "AK4*3**10*92", "IK4*3**I10*92~IK5*R*I5"),
        ("N103: {usage: forbidden, when: N102}", "AK4*3**10*92", "IK4*3**I13*92~IK5*R*I5"),
        ("N102: {length: 2..}", "AK4*2**4*A", "IK4*2**4*A~IK5*R*5"),
        ("N103: {length: 1}", "AK4*3**5*92", "IK4*3**5*92~IK5*R*5"),
        ("N103: {codes: [UL]}", "AK4*3**7*92", "IK4*3**7*92~IK5*R*5"),
        ("N103: {pattern: U.}", "AK4*3**7*92", "IK4*3**I12*92~IK5*R*I5"),
    ],
)
def test_a_997_and_a_999_have_the_code_of_the_rule(rule, in_997, in_999):
    spec = guided("x12/850", rule)
    group = judged(spec, isa(gs(transaction_set(body=ORDER, kind="850"), release="005010", kind="PO"), version="00501"))

    assert f"~{in_997}~AK5*R*5~" in shown(spec, functional(group, "997").body)
    assert f"~{in_999}~" in shown(spec, functional(group, "999").body)


@pytest.mark.parametrize(
    ("rule", "syntax", "said"),
    [
        ("RFF: required", "3", "UCS+3+13"),
        ("NAD: forbidden", "3", "UCS+4+15"),
        ("LIN: {occurs: 1}", "3", "UCS+6+36"),
        ("NAD02.1: {length: 13}", "3", "UCS+4~UCD+40+3:1"),
        ("NAD02.1: {checkDigit: gln}", "3", "UCS+4~UCD+12+3:1"),
        ("NAD: {syntax: 'D4(020,030)'}", "3", "UCS+4~UCD+15+4"),
        ("NAD: {syntax: 'D4(020,030)'}", "4", "UCS+4~UCD+48+4"),
        ("NAD: {otherElements: forbidden, each: {NAD01: optional, NAD02: optional}}", "3", "UCS+4~UCD+16+4"),
    ],
)
def test_a_contrl_has_the_code_of_the_rule(rule, syntax, said):
    spec = guided("edifact/ORDERS", rule)
    group = judged(spec, unb(message(body=ORDERS, kind="ORDERS:D:96A:UN"), syntax=syntax))

    assert shown(spec, contrl([group]).body).endswith(f"+4~{said}")


@pytest.mark.parametrize("stray", ["GARBAGELINE", "*1", "Z", "A>B"])
def test_a_line_that_has_no_possible_tag_is_rejected_without_being_named(stray):
    spec = guided("x12/850", "BEG03: required", "guideLayout: BEG! REF N1 (PO1)")
    body = ORDER.replace("N1*", f"{stray}~ZZ*1~N1*")
    group = judged(spec, isa(gs(transaction_set(body=body, kind="850"), release="005010", kind="PO"), version="00501"))

    assert "*0001~AK3*ZZ*6**6~AK5*R*5~" in shown(spec, functional(group, "997").body)
    assert "*0001~IK3*ZZ*6**6~IK5*R*5~" in shown(spec, functional(group, "999").body)


def test_a_contrl_gives_only_the_position_of_such_a_line():
    spec = guided("edifact/ORDERS", "BGM: required", "guideLayout: BGM! DTM NAD LIN UNS")
    group = judged(spec, unb(message(body=ORDERS + "GARBAGELINE'", kind="ORDERS:D:96A:UN")))

    assert shown(spec, contrl([group]).body).endswith(":UN+4~UCS+8+15")
