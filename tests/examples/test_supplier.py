"""The supplier's site in examples/: each of its retailer's rules catches a document that breaks it."""

import json

import pytest

from crossdock.config.loading import load_config
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.composing import write_document
from crossdock.mapping.turnaround import turn_around
from tests.command import crossdock
from tests.manual import ROOT
from tests.mapping.documents import reading, shown

SITE = ROOT / "examples/supplier"
SPECS = Catalog.of_site(SITE / "specs").checked()

# For each rule: the text that is changed in the sound document, what it becomes, and the finding.
BROKEN = {
    "850": {
        "BEG02": ("*SA*", "*BK*", "invalid_code"),
        "BEG03": ("LM4500123", "4500123", "pattern_mismatch"),
        "REF(01=DP)": ("REF*DP*042~", "", "segment_missing"),
        "DTM(01=001)": ("DTM*001*", "DTM*002*", "segment_missing"),
        "DTM02(01=010)": ("20270111", "20270119", "value_mismatch"),
        "N1(01=ST)": ("~PO1*1*", "~N1*ST**92*0418~PO1*1*", "loop_repeated"),
        "N1(01=ST) N104": ("*0417", "*417", "pattern_mismatch"),
        "N1(01=ST) N4": ("*SA*", "*DS*", "dependent_segment_missing"),
        "PO1": ("CTT*2", "PO1**1*EA~" * 499 + "CTT*501", "loop_repeated"),
        "PO1 PO102": ("*10*CA", "*0*CA", "value_mismatch"),
        "PO1 PO103": ("*10*CA", "*10*DZ", "invalid_code"),
        "PO1 PO107(06=UP)": ("614141000012", "614141000013", "wrong_check_digit"),
    },
    "855": {
        "BAK02": ("*AC*", "*AK*", "invalid_code"),
        "BAK09": ("*****20270105", "", "element_missing"),
        "PO1 ACK": ("~CTT*2", "~PO1*3~CTT*3", "segment_missing"),
        "PO1 ACK ACK01": ("ACK*IA", "ACK*IS", "invalid_code"),
        "PO1 PO102": ("ACK*IA*10", "ACK*IA*8", "value_mismatch"),
        "PO1 ACK ACK05": ("*068*20270112", "", "dependent_element_missing"),
    },
    "856": {
        "BSN05": ("*1030*0001", "*1030*0002", "invalid_code"),
        "HL": ("HL*4*3*I", "HL*4*2*I", "level_misplaced"),
        "HL(03=S)": ("~CTT", "~HL*7**S~TD5**2*ABCD~REF*BM*1~N1*ST*A~CTT", "loop_repeated"),
        "HL(03=S) TD102": ("CTN25*2", "CTN25*3", "value_mismatch"),
        "HL(03=S) TD5": ("~TD5**2*ABCD", "", "segment_missing"),
        "HL(03=S) TD5 TD503": ("*ABCD", "*ABCD FREIGHT", "element_too_long"),
        "HL(03=S) REF(01=BM|CN)": ("REF*BM", "REF*ZZ", "segment_missing"),
        "HL(03=S) N1(01=ST)": ("N1*ST", "N1*SF", "segment_missing"),
        "HL(03=S) N1(01=ST) N104": ("*0417", "*DC17", "pattern_mismatch"),
        "HL(03=O)/PRF01": ("PRF*LM", "PRF*", "pattern_mismatch"),
        "HL(03=P) MAN(01=GM)": ("~MAN*GM*00006141410000000012", "", "segment_missing"),
        "HL(03=P)/MAN02(01=GM)": ("00006141410000000029", "006141410000000012", "value_repeated"),
        "HL(03=I) LIN03(pairs=02&02=UP)": ("UP*614141000012", "VN*TEA-20", "element_missing"),
        "HL(03=I) SN103": ("*10*CA", "*10*PL", "invalid_code"),
    },
    "810": {
        "BIG02": ("F-20117", "F-2027-020117", "element_too_long"),
        "BIG04": ("**LM4500123", "", "element_missing"),
        "REF02(01=IA)": ("880231", "88023", "element_too_short"),
        "ITD": ("ITD*01******30", "ITD*01", "conditional_element_missing"),
        "IT1/IT101": ("IT1*2*", "IT1*1*", "value_repeated"),
        "IT1 SAC": ("~TDS", "~SAC*A*C310***0~TDS", "segment_forbidden"),
        "SAC02(01=C)": ("D240", "D500", "invalid_code"),
    },
}


def data_of(kind):
    return json.loads((SITE / f"documents/{kind}.json").read_text())


def sound(kind):
    if kind == "850":
        return "~".join(line.removesuffix("~") for line in (SITE / "documents/850.edi").read_text().splitlines()[3:-3])
    spec = SPECS.get(f"larkmoor/{kind}")
    body, findings = write_document(spec, data_of(kind))
    assert findings == []
    return shown(spec, body)


def rules_of(rules, within=""):
    """Those that say something of their own, by their paths."""
    for rule in rules:
        if rule.written.keys() - {"each", "name"}:
            yield within + rule.path, f"{rule.place.file}, line {rule.place.line}"
        yield from rules_of(rule.each, f"{within}{rule.path} ")


RULES = {kind: dict(rules_of(SPECS.get(f"larkmoor/{kind}").guide.rules.rules)) for kind in BROKEN}


def test_the_site_has_no_python_and_loads(monkeypatch):
    monkeypatch.setenv("LARKMOOR_PASSWORD", "a long enough password")

    assert (list(SITE.rglob("*.py")), list(load_config(SITE).partners)) == ([], ["larkmoor"])


@pytest.mark.parametrize("kind", BROKEN)
def test_the_sound_document_passes_and_every_rule_has_a_broken_one(kind):
    assert reading(SPECS.get(f"larkmoor/{kind}"), sound(kind)).messages == []
    assert RULES[kind].keys() == BROKEN[kind].keys()


@pytest.mark.parametrize(("kind", "rule"), [(kind, rule) for kind in BROKEN for rule in BROKEN[kind]])
def test_a_rule_catches_the_document_that_breaks_it(kind, rule):
    before, after, code = BROKEN[kind][rule]
    errors = reading(SPECS.get(f"larkmoor/{kind}"), sound(kind).replace(before, after, 1)).errors

    assert [(issue.code, issue.rule) for issue in errors] == [(code, RULES[kind][rule])]


def test_the_order_turns_around_into_an_acknowledgement_that_the_guide_takes():
    spec = SPECS.get("larkmoor/855")
    order = reading(SPECS.get("larkmoor/850"), sound("850")).data

    assert write_document(spec, turn_around(order, spec), turnaround=True).findings == []


def test_the_site_rejects_an_order_that_breaks_the_guide():
    order = (SITE / "documents/850.edi").read_bytes().replace(b"*0417", b"*417")

    assert b"AK3*N1*6**8~AK4*4**7*417~AK5*R*5" in crossdock("ack", "-", "--site", SITE, stdin=order).stdout.replace(
        b"\n", b""
    )
