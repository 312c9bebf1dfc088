import pytest

from crossdock.files.yaml_file import Place, PlacedError
from crossdock.mapping.layout import Layout, loop_key

LAYOUT = Layout("AA! BB? (CC DD) (EE+ FF! (GG HH)) ZZ?", Place("own.yaml", 1))


def outline(tags):
    tree, deviations = LAYOUT.outline([[tag] for tag in tags.split()])
    return tree, [(found.fault, found.tag, found.position, found.mandatory) for found in deviations]


def test_segments_go_to_the_loop_that_is_open():
    tree, deviations = outline("AA CC DD CC EE FF GG HH HH EE FF ZZ")
    assert deviations == []
    assert [len(loop.get("DD", ())) for loop in tree[loop_key("CC")]] == [1, 0]
    assert len(tree[loop_key("EE")][0][loop_key("GG")][0]["HH"]) == 2


@pytest.mark.parametrize(
    ("tags", "deviation"),
    [
        ("EE FF", ("segment_missing", "AA", 2, True)),
        ("AA", ("segment_missing", "EE", 3, True)),
        ("AA EE EE FF", ("segment_missing", "FF", 4, True)),
        ("AA AA EE FF", ("segment_repeated", "AA", 3, True)),
        ("AA BB BB EE FF", ("segment_repeated", "BB", 4, False)),
        ("AA QQ EE FF", ("segment_unknown", "QQ", 3, False)),
        ("AA DD EE FF", ("segment_out_of_order", "DD", 3, False)),
        ("BB AA EE FF", ("segment_out_of_order", "AA", 3, False)),
    ],
)
def test_a_deviation_is_found_once_and_in_its_place(tags, deviation):
    assert outline(tags)[1] == [deviation]


def test_a_segment_of_the_heading_does_not_end_a_loop_that_goes_on():
    tree, deviations = outline("AA EE FF GG BB HH GG")
    assert [fault for fault, *_ in deviations] == ["segment_out_of_order"]
    assert "BB" in tree
    assert [len(loop.get("HH", ())) for loop in tree[loop_key("EE")][0][loop_key("GG")]] == [1, 0]


@pytest.mark.parametrize(
    ("text", "problem"), [("(AA BB", "never closed"), ("AA)", "never opened"), ("AA* BB", "not a segment tag")]
)
def test_a_malformed_layout_is_refused(text, problem):
    with pytest.raises(PlacedError, match=problem):
        Layout(text, Place("own.yaml", 1))
