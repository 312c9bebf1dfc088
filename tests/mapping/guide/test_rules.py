"""The rule language, in X12 and EDIFACT."""

import pickle
import time
from itertools import product

import pytest

from crossdock.files.yaml_file import PlacedError
from crossdock.syntax.issues import summary
from tests.mapping.documents import BUILT_IN, catalog, own_spec, reading
from tests.mapping.guide.guided import EDIFACT_ORDER, found, guided, order, places

# A rule, what the order's heading and first line also hold, and each finding's code, segment, position and element.
X12 = [
    ("N1(01=ST): required", "N1*BT*A", "", [("segment_missing", "N1", 4, None)]),
    ("N1(01=ST): required", "N1*ST*A", "", []),
    ("N1(01=ST)/N104: required", "", "", [("segment_missing", "N1", 3, None)]),
    ("N1(01=ST)/N104: required", "N1*ST*A", "", [("element_missing", "N1", 3, 4)]),
    ("N1(01=ST): {each: {N104: required}}", "N1*BT*A", "", []),
    ("PO1/PID: required", "", "PID*F****A", [("segment_missing", "PID", 6, None)]),
    ("REF: forbidden", "", "REF*DP*1", []),
    ("//REF: forbidden", "", "REF*DP*1", [("segment_forbidden", "REF", 4, None)]),
    ("BEG02: forbidden", "", "", [("element_forbidden", "BEG", 2, 2)]),
    ("BEG04: forbidden", "", "", []),
    ("REF(01=DP): {occurs: ..1}", "REF*DP*1~REF*IA*2~REF*DP*3", "", [("segment_repeated", "REF", 5, None)]),
    ("REF: {occurs: 2..}", "REF*DP*1", "", [("too_few_segments", "REF", 4, None)]),
    ("PO1: {occurs: 1}", "", "", [("loop_repeated", "PO1", 4, None)]),
    ("PO1: {occurs: 3..9}", "", "", [("too_few_loops", "PO1", 5, None)]),
    ("N1: {usage: required, when: BEG02 = DS|SA}", "", "", [("dependent_segment_missing", "N1", 3, None)]),
    ("N1: {usage: required, when: BEG02=DS}", "", "", []),
    ("N1/N4: {usage: required, when: BEG02 = SA}", "", "", [("dependent_segment_missing", "N1", 3, None)]),
    ("N1/N4: {usage: required, when: N101 = ST}", "N1*BT*A", "", []),
    ("N1: {usage: required, when: REF02(01=DP)}", "REF*DP*1", "", [("dependent_segment_missing", "N1", 4, None)]),
    ("CUR: {usage: forbidden, when: no N1}", "CUR*BY*USD", "", [("dependent_segment_forbidden", "CUR", 3, None)]),
    ("PO105: {usage: required, when: PO102 > 5}", "", "", [("dependent_element_missing", "PO1", 3, 5)]),
    ("PO105: {usage: required, when: PO102 = 4.0}", "", "", [("dependent_element_missing", "PO1", 4, 5)]),
    ("PO104: {usage: forbidden, when: PO103 != EA}", "", "", [("dependent_element_forbidden", "PO1", 4, 4)]),
    ("PO105: {usage: required, when: PO103 = EA and BEG02 = DS or PO101 = 9}", "", "", []),
    ("PO1/PID: {usage: required, when: /REF01 = DP}", "", "REF*DP*1", []),
    ("BEG04: {usage: required, when: count(PO1) = 2}", "", "", [("dependent_element_missing", "BEG", 2, 4)]),
    ("BEG03: {length: 4..}", "", "", [("element_too_short", "BEG", 2, 3)]),
    ("BEG03: {length: ..2}", "", "", [("element_too_long", "BEG", 2, 3)]),
    ("PO104: {length: ..3}", "", "", []),
    ("BEG03: {pattern: 'PO'}", "", "", [("pattern_mismatch", "BEG", 2, 3)]),
    ("BEG03: {type: N0}", "", "", [("invalid_number", "BEG", 2, 3)]),
    ("PO103: {codes: [EA]}", "", "", [("invalid_code", "PO1", 4, 3)]),
    ("REF02: [{length: 1, when: REF01 = DP}, {length: 2, when: REF01 = IA}]", "REF*DP*1~REF*IA*2", "",
     [("element_too_short", "REF", 4, 2)]),
    ("PO107(pairs=06&06=EN): {checkDigit: gtin}", "", "PO1*3*1*EA*1**VN*A*EN*4012345000008",
     [("wrong_check_digit", "PO1", 4, 9)]),
    ("PO1: {each: {PO107(pairs=06&06=UP): required}}", "", "", [("element_missing", "PO1", 4, 7)]),
    ("N104: {checkDigit: gln}", "N1*ST**UL*0614141000012~N1*BT**UL*614141000012", "",
     [("wrong_check_digit", "N1", 4, 4)]),
    ("//REF02: {unique: true}", "REF*DP*1", "REF*IA*1", [("value_repeated", "REF", 5, 2)]),
    ("PO1: {each: {REF02: {unique: true}}}", "", "REF*DP*1~PO1*3~REF*DP*1", []),
    ("CTT01: {equals: count(PO1(03=EA))}", "", "", [("value_mismatch", "CTT", 5, 1)]),
    ("AMT02: {equals: sum(PO1/PO102 * PO104)}", "AMT*TT*29", "", []),
    ("AMT02: {equals: sum(PO102) - 1}", "AMT*TT*14", "", [("value_mismatch", "AMT", 3, 2)]),
    ("AMT02: {equals: sum(PO102) * 0.5 + SAC05, tolerance: 0.01}", "SAC*C*D240***150~AMT*TT*8.51", "", []),
    ("AMT02: {equals: hash(PO1/PO104)}", "AMT*TT*251", "", []),
    ("PO1: {each: {PO102: {equals: sum(SDQ04(pairs=03))}}}", "", "SDQ*EA*92*A*4*B*6",
     [("value_mismatch", "PO1", 5, 2)]),
    ("DTM02: {atLeast: BEG05}", "DTM*002*20270103~DTM*001*20270104", "", [("value_mismatch", "DTM", 3, 2)]),
    ("DTM02: {atLeast: DTM02(01=010)}", "DTM*010*20270104~DTM*001*20270103", "", [("value_mismatch", "DTM", 4, 2)]),
    ("PO102: {atMost: 1, when: PO107(06=UP)}", "", "", [("value_mismatch", "PO1", 3, 2)]),
    ("REF02: {equals: BEG03}", "REF*PO*PO1~REF*PO*PO2", "", [("value_mismatch", "REF", 4, 2)]),
    ("BEG03: {atMost: 5}", "", "", [("invalid_number", "BEG", 2, 3)]),
    ("N1: {syntax: P0304}", "N1*ST*A*92", "", [("conditional_element_missing", "N1", 3, 4)]),
    ("N1: {syntax: [E0203]}", "N1*ST*A*92", "", [("exclusion_violated", "N1", 3, 3)]),
    (".: {oneOrMore: [REF(01=DP), N9]}", "", "", [("dependent_segment_missing", "REF", 3, None)]),
    (".: {oneOrNone: [REF, N9]}", "REF*DP*1~N9*DP*1", "", [("dependent_segment_forbidden", "N9", 4, None)]),
    ("REF: {otherElements: forbidden, each: {REF01: required, REF03: optional}}", "REF*DP*1**X", "",
     [("element_forbidden", "REF", 3, 2), ("too_many_elements", "REF", 3, 4)]),
    ("BEG03: {length: 9, since: '005010'}", "", "", []),
    ("BEG03: {length: 9, before: '005010'}", "", "", [("element_too_short", "BEG", 2, 3)]),
]  # fmt: skip


@pytest.mark.parametrize(("rule", "heading", "line", "expected"), X12, ids=[case[0] for case in X12])
def test_a_rule_finds_what_breaks_it_and_says_where(rule, heading, line, expected):
    assert places(found(guided("x12/850", rule), order(heading, line))) == expected


@pytest.mark.parametrize(
    ("rule", "heading", "expected"),
    [
        ("NAD(01=BY)/NAD02.1: {checkDigit: gln}", "NAD+BY+4012345000008::9", [("wrong_check_digit", 4, 2, 1)]),
        ("NAD02: {each: {NAD02.3: required}}", "NAD+BY++A~NAD+SU+1", [("element_missing", 5, 2, 3)]),
        ("NAD02: {syntax: 'D2(010,030)'}", "NAD+SU+1", [("conditional_element_missing", 4, 2, 3)]),
        ("DTM01.2(01=2): {atLeast: DTM01.2(01=137)}", "DTM+2:270103:101", [("value_mismatch", 4, 1, 2)]),
        ("LIN/QTY01.2: {atMost: 4.5}", "", [("value_mismatch", 5, 1, 2)]),
        ("MOA(place=2): required", "", [("segment_missing", 7, None, None)]),
        ("BGM02: {length: 9, since: D96A}", "", [("element_too_short", 2, 2, None)]),
        ("BGM02: {length: 9, since: D01B}", "", []),
    ],
)
def test_the_same_rules_serve_edifact(rule, heading, expected):
    layout = "layout: BGM! DTM MOA (NAD) (LIN QTY) UNS! MOA"
    issues = found(guided("edifact/ORDERS", rule, layout), order(heading, text=EDIFACT_ORDER))

    assert [(issue.code, issue.position, issue.element, issue.component) for issue in issues] == expected


@pytest.mark.parametrize(
    ("note", "holds"),
    [
        ("P020304", lambda a, b, c: a == b == c),
        ("R020304", lambda a, b, c: a or b or c),
        ("E020304", lambda a, b, c: a + b + c <= 1),
        ("C020304", lambda a, b, c: not a or (b and c)),
        ("L020304", lambda a, b, c: not a or b or c),
        ("D1(020,030,040)", lambda a, b, c: a + b + c == 1),
        ("D2(020,030,040)", lambda a, b, c: a == b == c),
        ("D3(020, 030, 040)", lambda a, b, c: a or b or c),
        ("D4(020 030 040)", lambda a, b, c: a + b + c <= 1),
        ("D5(020,030,040)", lambda a, b, c: not a or (b and c)),
        ("D6(020,030,040)", lambda a, b, c: not a or b or c),
        ("D7(020,030,040)", lambda a, b, c: not (a and (b or c))),
    ],
)
def test_each_kind_of_note_means_what_its_standard_says(note, holds):
    spec = guided("x12/850", f"N1: {{syntax: '{note}'}}")

    for given in product((False, True), repeat=3):
        assert bool(found(spec, order("*".join(["N1*ST", *("XX" * one for one in given)])))) != bool(holds(*given))


SHIPMENT = "BSN*00*S1*20270104*1030~HL*1**S~HL*2*1*O~PRF*PO1~HL*3*2*P~HL*4*3*I~LIN**VN*A~SN1**2*EA"


def test_levels_hold_only_the_kinds_that_the_guide_lists():
    spec = guided("x12/856", "HL: {levels: {top: [S], S: [O], O: [P], P: [I]}}")

    assert found(spec, SHIPMENT) == []
    assert [(issue.element, issue.message) for issue in found(spec, SHIPMENT + "~HL*5*2*I~HL*6*1*T")] == [
        (2, "a level 'I' cannot be under a level 'O', where the guide allows P"),
        (3, "a level 'T' cannot be under a level 'S', where the guide allows O"),
    ]


def test_a_rule_in_a_level_sees_the_levels_below_and_above():
    spec = guided("x12/856", "HL(03=P)/HL(03=I): required\nHL(03=I)/SN102: {atMost: 1, when: ^HL/PRF01 = PO1}")

    assert places(found(spec, SHIPMENT + "~HL*5*2*P")) == [
        ("value_mismatch", "SN1", 9, 2),
        ("segment_missing", "HL", 11, None),
    ]


def test_a_finding_says_what_is_wrong_and_names_its_rule():
    rules = r"""
    N1(01=ST):
      each:
        N104: {pattern: '\d{4}', note: a store number has four digits}
        N4: {usage: required, when: BEG02 = SA}
    """

    assert [(issue.message, issue.rule) for issue in found(guided("x12/850", rules), order("N1*ST**92*12"))] == [
        (
            r"N104 (id) is '12', which does not match the pattern \d{4} (a store number has four digits)",
            "specs/own.yaml, line 5",
        ),
        (
            "N4 (city and country) is required when BEG02 = SA, and the N1 loop at segment 3 has none",
            "specs/own.yaml, line 6",
        ),
    ]


def test_a_fault_that_the_layout_finds_too_is_reported_once_and_as_an_error():
    spec = guided("x12/850", "BEG03: {length: ..10}\nBEG02: required")
    findings = reading(spec, order().replace("SA*PO1", "*" + "9" * 30)).findings

    assert [(issue.severity, issue.code) for issue in findings] == [
        ("error", "element_missing"),
        ("error", "element_too_long"),
    ]


def test_a_rule_can_be_a_warning_but_relax_does_not_make_it_one():
    spec = guided("x12/850", "BEG04: required\nBEG06: {usage: required, severity: warning}", "rules: {relax: [BEG]}")

    assert [issue.severity for issue in found(spec, order())] == ["error", "warning"]


def test_a_guide_layout_is_enforced_and_leaves_the_map_alone():
    spec = own_spec("extends: x12/850\nguideLayout: BEG! CUR? REF (N1? N3) (PO1+ PID) CTT!")
    text = order("REF*DP*1~CUR*BY*USD~DTM*002*20270104~N1*ST*A~N1*BT*B")

    assert places(found(spec, text)) == [
        ("segment_out_of_order", "CUR", 4, None),
        ("segment_unknown", "DTM", 5, None),
        ("loop_repeated", "N1", 7, None),
    ]
    assert reading(spec, text).data == reading("850", text).data


def test_findings_that_are_cut_off_are_counted():
    read = reading(guided("x12/850", "REF02: {length: 4}"), order("~".join(["REF*DP*1"] * 1234)))

    assert len(read.errors) == 101
    assert read.errors[-1].message == "there are 1,234 errors in all, and only the first 100 are listed"
    assert summary(read.errors).endswith("(and 1,233 more)")


def test_no_pattern_can_hang_a_check():
    spec, started = guided("x12/850", "REF02: {pattern: '(a+)+(a|aa)*b'}"), time.process_time()

    assert places(found(spec, order("REF*DP*" + "a" * 200_000))) == [("pattern_mismatch", "REF", 3, 2)]
    assert time.process_time() - started < 2


def test_what_the_whole_document_gives_is_not_worked_out_again_for_each_line():
    spec = guided("x12/850", "PO1: {each: {PO102: {atMost: sum(/PO102), when: count(/PO1) > 1}}}")
    started = time.process_time()

    assert found(spec, order(line="~".join(["PO1*1*1*EA*1"] * 20_000))) == []
    assert time.process_time() - started < 10


def test_a_spec_changes_and_removes_the_rules_that_it_inherits():
    base = "extends: x12/850\nguide: {BEG04: required, BEG06: required, BEG03: {length: 9}}"
    heir = catalog({"base": base, "heir": "extends: base\nguide: {BEG04: {length: 2}, BEG06: '', BEG03: required}"})

    assert [issue.element for issue in found(heir.get("heir"), order())] == [3, 4]


def test_rules_have_no_say_in_a_business_key():
    rest = "codeLists: {a: [A]}\nguideLayout: BEG! (PO1)\nsendingGuide: {BEG04: required}"

    assert guided("x12/850", "BEG03: {length: 3}", rest).key_signature == BUILT_IN.get("x12/850").key_signature


def test_a_guide_layout_that_the_map_follows_has_a_say_in_it():
    one, other = (own_spec(f"standard: x12\nguideLayout: {layout}") for layout in ("N1 REF", "(N1 REF)"))

    assert one.key_signature != other.key_signature


def test_rules_go_with_a_spec_to_another_process():
    data = pickle.dumps(guided("x12/850", "BEG06: {usage: required, note: for another process}"))

    assert len(found(pickle.loads(data), order())) == 1


def test_a_shared_rule_is_passed_over_where_the_layout_lacks_its_segment():
    specs = catalog({"x12/shared/ours": "guide: {BIG04: required, BEG04: required}"})

    assert places(found(specs.get("x12/850"), order())) == [("element_missing", "BEG", 2, 4)]


@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        ("N1: mandatory", "write `required`, `optional`, `forbidden`, or settings"),
        ("N1: {required: true}", "write `usage: required`"),
        ("N104: {maxLength: 4}", "write `length: 2..30`"),
        ("N104: {patern: a}", "write `pattern`"),
        ("N1: {N104: required}", "put it under `each`"),
        ("N104: {length: 1-4}", "`1..30`"),
        ("N104: {codes: SA DS}", r"write \[SA, DS\]"),
        ("N104: {checkDigit: ean}", "gtin, gln or sscc"),
        ("N104: {type: text4}", "use one of AN"),
        ("N104: {pattern: '(?=a)'}", "RE2's syntax"),
        ("N1: {length: 4}", "is for an element"),
        ("N1*ST: required", r"such as N1\(01=ST\)"),
        ("N3: required", "It has N1/N3, PO1/N1/N3. For all of them, write //N3"),
        ("ZZZ: required", "the layout has no ZZZ"),
        ("N104.2: required", "no composite"),
        ("N1: {syntax: P3}", "as in P0304"),
        ("N1: {usage: forbidden, occurs: 1}", "contradicts"),
        ("N1: {usage: required, when: 'BEG02 = DS, SA'}", r"write `\|` between codes"),
        ("N1: {usage: required, when: BEG02 == DS}", "is not a condition"),
        ("REF: {occurs: 1, when: REF01 = DP}", r"as in REF\(01=DP\)"),
        ("REF: {usage: required, when: REF01 = DP}", r"as in REF\(01=DP\)"),
        ("CTT01: {equals: PO1}", r"write count\(PO1\)"),
        ("PO1: {each: {PO101: {unique: true}}}", "outside `each`"),
        ("N1: {levels: {top: [S]}}", "`hierarchy`"),
        ("N1: {since: '4010'}", "005010"),
    ],
)
def test_a_mistake_has_its_file_and_line_and_says_what_to_write(rule, advice):
    with pytest.raises(PlacedError, match=rf"^specs/own.yaml, line 4, guide\..*{advice}"):
        guided("x12/850", f"BEG03: required\n{rule}")


def test_a_mistake_in_the_rules_for_sending_shows_when_the_site_is_checked():
    with pytest.raises(PlacedError, match="line 2, sendingGuide"):
        own_spec("extends: x12/810\nsendingGuide: {BIG02: {length: long}}")


@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        ("N1: {usage: required, when: 'BEG02 = [SA]'}", r"as in `BEG02 = DS\|SA`"),
        ("BEG02: {codes: [SA|DS]}", r"as in \[SA, DS\]"),
        ("BEG02: {codes: [SA DS]}", r"as in \[SA, DS\]"),
        ("N1: {usage: required, since: D96A}", "name an X12 release"),
        ("N1: {since: '005010', before: '004010'}", "no release is left"),
        ("N1: {syntax: P0399}", "P0399 names N199"),
        ("N1: {syntax: P0303}", "N103 twice"),
        ("BEG05: {atLeast: 5}", "write one like 2027-01-04"),
        ("N1: {usage: required, when: BEG05 = 2027-02-30}", "no such day"),
        ("N1: {usage: required, when: PO102 > 2027-01-04}", "write one like 100"),
        ("N1: {usage: required, when: PO102 * PO104 > 9}", "under that loop's `each`"),
    ],
)
def test_a_rule_that_would_mean_something_else_does_not_load(rule, advice):
    with pytest.raises(PlacedError, match=advice):
        guided("x12/850", rule)


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("PO102 != PO104", True),
        ("PO102 = PO104", False),
        ("PO101 = PO104", False),  # the first line's number is the second one's price
        ("CTT01 = count(PO1)", True),
        ("BEG03 = PO1", True),
        ("BEG03 = 'PO101'", False),
        ("BEG02 != value(BEG03)", True),
        ("PO104 < 2", True),
        ("PO104 < 1", False),
        ("BEG05 = 2027-01-04", True),
        ("BEG05 = 20270104", True),
        ("BEG05 != 2027-01-04|2027-01-05", False),
        ("BEG05 > 20260101", True),
        ("BEG05 > 20270104", False),
        ("DTM02(01=002) > BEG05", True),
        ("DTM03 > 0800", True),
        ("DTM03 = 08:30", True),
        ("DTM03 >= 09:00", False),
    ],
)
def test_a_condition_compares_by_type_and_reads_every_line(condition, holds):
    rule, text = f'BEG04: {{usage: required, when: "{condition}"}}', order("DTM*002*20270201*0830")

    assert bool(found(guided("x12/850", rule), text)) == holds


@pytest.mark.parametrize(("bound", "count"), [("20260101", 0), ("20270105", 1), ("2027-01-05", 1)])
def test_a_date_s_bound_may_be_written_either_way(bound, count):
    findings = found(guided("x12/850", f"BEG05: {{atLeast: {bound}}}"), order())

    assert [issue.code for issue in findings] == ["value_mismatch"] * count


@pytest.mark.parametrize(("occurs", "counts"), [("1", [0, 0, 1]), ("2..3", [0, 1, 0])])
def test_what_is_optional_is_counted_only_if_it_is_there(occurs, counts):
    spec = guided("x12/850", f"REF: {{usage: optional, occurs: {occurs}}}")

    assert [len(found(spec, order("~".join(["REF*DP*1"] * times)))) for times in range(3)] == counts


def test_a_missing_pair_is_named_by_its_qualifier():
    [issue] = found(guided("x12/850", "PO107(pairs=06&06=UP): required"), order())

    assert issue.message == "this line has no UP product id, which is required"


def test_a_shared_rule_follows_a_segment_that_stands_only_in_loops():
    specs = catalog({"x12/shared/ours": "guide: {N301: {length: ..3}}"})

    assert places(found(specs.get("x12/850"), order("N1*ST*A~N3*Main St"))) == [("element_too_long", "N3", 4, 1)]


@pytest.mark.parametrize("rule", ["ZZZ01: required", "//ZZZ: forbidden", "N1: {each: {BEG02: required}}"])
def test_a_shared_rule_that_fits_no_type_is_a_mistake(rule):
    with pytest.raises(PlacedError, match=r"shared/ours.yaml, line 1.*no document type has"):
        catalog({"x12/shared/ours": f"guide: {{{rule}}}"})


@pytest.mark.parametrize(
    ("rule", "elements"),
    [
        ("{}", [2, 3, 3]),
        ("{//PO103: {codes: [EA, CA]}}", [2]),
        ("{//PO103: {codes: [CA]}}", [2, 3]),
        ("{//PO103: {codes: ''}, BEG02: ''}", []),
        ("{BEG02: {codes: [SA]}, PO1: {each: {PO103: {codes: [EA]}}}}", [3]),
        ("{BEG02: {codes: [SA], when: N1}}", [2, 3, 3]),
    ],
)
def test_a_rule_for_an_element_replaces_an_inherited_one_however_it_is_spelt(rule, elements):
    base = "extends: x12/850\nguide: {//BEG: {each: {BEG02: {codes: [DS]}}}, //PO1: {each: {PO103: {codes: [LB]}}}}"
    specs = catalog({"base": base, "heir": f"extends: base\nguide: {rule}"})

    assert [issue.element for issue in found(specs.get("heir"), order())] == elements
    assert len(found(specs.get("base"), order())) == 3
