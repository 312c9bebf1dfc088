"""A ship notice's levels, given nested or flat."""

import re

import pytest
from jsonschema import Draft202012Validator

from crossdock.mapping.nesting import flattened
from crossdock.mapping.schema import json_schema
from crossdock.syntax.writer import UnwritableError
from tests.mapping.documents import BUILT_IN, reading, shown, write_body
from tests.sending.documents import send
from tests.specs.edifact_messages import MESSAGES
from tests.specs.x12_sets import SETS

HEADING = {"shipmentId": "A1", "purpose": "00", "date": "2027-01-04", "time": "10:30"}


def line(name, **more):
    return {"productIds": [{"code": "VP", "value": name}], "quantity": "1", "unit": "EA"} | more


def box(mark, **more):
    return {"marks": [{"code": "CA", "value": mark}]} | more


def order(number, **more):
    return {"purchaseOrder": number} | more


def body(name, data):
    spec = BUILT_IN.get(name)
    return shown(spec, write_body(spec, flattened(spec, data).data))


def outline(**levels):
    """Each level as its number, its parent's, its code and its name."""
    found = body("x12/856", HEADING | levels).split("~HL*")[1:]
    names = (re.search(r"(?:VP|PRF|MAN\*CA)\*(\w+)", level) for level in found)
    return " ".join(
        level.split("~")[0].replace("*", ",") + (f",{name[1]}" if name else "")
        for level, name in zip(found, names, strict=True)
    )


def despatch(**levels):
    written = body("edifact/DESADV", {"shipmentId": "A1"} | levels)
    return " ".join(re.findall(r"(?:CPS|LIN)[+\d]*", written))


ORDERS = [
    order("P1", pallets=[box("T1", cartons=[box("C1", lines=[line("a"), line("b")]), box("C2", lines=[line("c")])])]),
    order("P2", lines=[line("d")]),
]
NESTED = "1,,S 2,1,O,P1 3,2,T,T1 4,3,P,C1 5,4,I,a 6,4,I,b 7,3,P,C2 8,7,I,c 9,1,O,P2 10,9,I,d"


@pytest.mark.parametrize(
    "levels", [{"shipments": [{"orders": ORDERS}]}, {"shipments": [{}], "orders": ORDERS}, {"orders": ORDERS}]
)
def test_nested_levels_are_numbered_in_the_order_in_which_they_are_written(levels):
    assert outline(**levels) == NESTED


def test_a_pallet_may_hold_orders_and_a_package_any_level_code():
    pallets = [
        box(f"T{at}", orders=[order(f"P{at}", packages=[box(f"C{at}", level="Q", lines=[line("a")])])]) for at in (1, 2)
    ]

    assert outline(pallets=pallets) == "1,,S 2,1,T,T1 3,2,O,P1 4,3,Q,C1 5,4,I,a 6,1,T,T2 7,6,O,P2 8,7,Q,C2 9,8,I,a"


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        ({"lines": [line("a"), line("b")]}, "2,1,I,a 3,1,I,b"),
        ({"orders": [order("P1")], "lines": [line("a"), line("b")]}, "2,1,O,P1 3,2,I,a 4,2,I,b"),
        (
            {"orders": [order("P1")], "packages": [box("C1"), box("T1", level="T")], "lines": [line("a")]},
            "2,1,O,P1 3,2,T,T1 4,3,P,C1 5,4,I,a",
        ),
        ({"orders": [order("P1")], "packages": [box("C1"), box("C2")]}, "2,1,O,P1 3,2,P,C1 4,2,P,C2"),
        (
            {
                "orders": [order("P1"), order("P2")],
                "lines": [line("a", purchaseOrder="P2"), line("b", purchaseOrder="P1")],
            },
            "2,1,O,P1 3,2,I,b 4,1,O,P2 5,4,I,a",
        ),
        (
            {"cartons": [box("C1"), box("C2")], "lines": [line("a", packageMarks=["C2"])]},
            "2,1,P,C1 3,1,P,C2 4,3,I,a",
        ),
    ],
)
def test_flat_lists_with_no_ids_go_where_only_one_nesting_is_possible(levels, expected):
    assert outline(shipments=[{}], **levels) == "1,,S " + expected


@pytest.mark.parametrize(
    ("levels", "question"),
    [
        (
            {"packages": [box("C1"), box("C2")], "lines": [line("a")]},
            "which of packages[0], packages[1] holds lines[0]",
        ),
        ({"orders": [order("P1"), order("P2")], "lines": [line("a")]}, "which of orders[0], orders[1] holds lines[0]"),
        ({"orders": [order("P1"), order("P2")], "cartons": [box("C1")]}, "holds cartons[0]"),
        ({"shipments": [{}, {}], "lines": [line("a")]}, "which of shipments[0], shipments[1]"),
        ({"cartons": [box("C1", lines=[line("a")])], "lines": [line("b")]}, "whether cartons[0] holds lines[0]"),
        ({"packages": [box("C1"), box("Q1", level="Q")]}, "whether packages[0] holds packages[1]"),
        (
            {"packages": [box("C1", id="2"), box("C2", id="3")], "lines": [line("a", parent="2"), line("b")]},
            "holds lines[1]",
        ),
    ],
)
def test_an_unknown_nesting_is_refused_with_both_ways_to_give_it(levels, question):
    with pytest.raises(UnwritableError, match=f"{re.escape(question)}.*nest it there.*`id`.*`parent`"):
        outline(**{"shipments": [{}]} | levels)


def test_the_flat_form_with_ids_is_written_as_it_was_read():
    spec = BUILT_IN.get("x12/856")
    data = reading(spec, SETS["856"]).data
    twofold = reading(spec, "BSN*00*A*20260303*1015~HL*1**S~HL*2*1*O~LIN**VP*A1~SN1**5*EA~PRF*P1~CTT*2").data

    for one in (data, twofold):
        assert write_body(spec, flattened(spec, one).data) == write_body(spec, one)


def test_a_parent_may_name_the_number_that_a_level_gets_by_its_place_in_the_lists():
    levels = {"orders": [order("P1"), order("P2")], "lines": [line("a", parent="3"), line("b", parent="2")]}

    assert outline(shipments=[{}], **levels) == "1,,S 2,1,O,P1 5,2,I,b 3,1,O,P2 4,3,I,a"


def nested_deeply():
    inner = box("C")
    for _ in range(80):
        inner = box("C", cartons=[inner])
    return {"cartons": [inner]}


@pytest.mark.parametrize(
    ("levels", "problem"),
    [
        ({"orders": [order("P1", lines=line("a"))]}, "orders[0].lines must be a list of objects"),
        ({"orders": [order("P1", lines=[line("a", parent="9")])]}, "leave out its `parent`"),
        ({"orders": "P1"}, "orders must be a list"),
        ({"cartons": ["C1"]}, "cartons must be a list"),
        ({"orders": [order("P1", id=["1"])]}, "must be text"),
        ({"cartons": [box("C1", id="1", parent="2"), box("C2", id="2", parent="1")]}, "parent"),
        (nested_deeply(), "nested deeper"),
    ],
)
def test_malformed_levels_are_refused(levels, problem):
    with pytest.raises(UnwritableError, match=re.escape(problem)):
        outline(**levels)


@pytest.mark.parametrize("bad", [{"quantity": "many"}, {"unit": "TOOLONG"}, {"colour": "red"}])
async def test_a_finding_names_the_field_where_it_was_given(unattended, bad):
    orders = [ORDERS[1], order("P1", cartons=[box("C1", lines=[line("a"), line("b", **bad)])])]

    with pytest.raises(UnwritableError, match=re.escape(f"orders[1].cartons[0].lines[1].{min(bad)}")):
        await send(unattended, HEADING | {"orders": orders}, "856")


def test_the_schema_tells_of_both_forms():
    schema = json_schema(BUILT_IN.get("x12/856"))
    nested = Draft202012Validator({"$defs": schema["$defs"], "$ref": "#/$defs/shipments"})

    Draft202012Validator(schema).validate(reading("856", SETS["856"]).data)
    assert nested.is_valid({"orders": ORDERS})
    assert not nested.is_valid({"orders": [order("P1", cartons=[box("C1", lines=[line("a", quantity="many")])])]})
    assert all(word in schema["description"] for word in ("`parent`", "nested", "`pallets`", "`cartons`"))


ONE, TWO = ({"number": number, "quantity": "1"} for number in "12")


def test_a_desadvs_levels_nest_too():
    cartons = [{"lines": [ONE]}, {"lines": [TWO]}]

    assert despatch(levels=[{"levels": [{"levels": cartons}]}]) == "CPS+1 CPS+2+1 CPS+3+2 LIN+1 CPS+4+2 LIN+2"


@pytest.mark.parametrize(
    ("levels", "expected"),
    [([], "CPS+1"), ([{"id": "1"}], "CPS+1"), ([{"id": "1"}, {"id": "2", "parent": "1"}], "CPS+1 CPS+2+1")],
)
def test_a_desadvs_lines_go_in_its_one_innermost_level(levels, expected):
    assert despatch(levels=levels, lines=[ONE, TWO]) == expected + " LIN+1 LIN+2"


@pytest.mark.parametrize("levels", [[{}, {}], [{"levels": [{}, {}]}], [{"lines": [ONE]}, {}]])
def test_a_desadvs_lines_that_could_be_in_several_levels_are_refused(levels):
    with pytest.raises(UnwritableError, match="nothing says which level holds"):
        despatch(levels=levels, lines=[ONE, TWO])


def test_a_desadv_is_written_as_it_was_read():
    spec = BUILT_IN.get("edifact/DESADV")
    data = reading(spec, "~".join(MESSAGES["DESADV"].split())).data

    assert write_body(spec, flattened(spec, data).data) == write_body(spec, data)


@pytest.mark.parametrize(
    ("contents", "said"),
    [
        ({"cartons": [box("A"), box("B")], "lines": [line("X")]}, r"which of .*cartons\[1\] holds .*lines\[0\]"),
        ({"pallets": [box("A")], "cartons": [box("B", lines=[line("X")])]}, r"whether .*pallets\[0\] holds"),
        ({"cartons": [box("A", lines=[line("X", purchaseOrder="P2")])]}, "purchaseOrder is 'P2', but .* has 'P1'"),
        ({"cartons": [box("A", pallets=[box("B", lines=[line("X")])])]}, r"pallets\[0\] cannot be within"),
    ],
)
def test_nesting_that_is_unclear_or_contradicts_itself_is_refused(contents, said):
    with pytest.raises(UnwritableError, match=said):
        outline(orders=[order("P1", **contents)])


def test_loose_lines_may_stand_beside_cartons_whose_contents_are_given():
    contents = {"cartons": [box("A", lines=[line("X", purchaseOrder="P1")])], "lines": [line("Y")]}

    assert body("x12/856", HEADING | {"orders": [order("P1", **contents)]}).count("~HL*") == 5
