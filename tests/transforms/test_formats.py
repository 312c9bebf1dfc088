import csv
from decimal import Decimal
from io import StringIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from crossdock.mapping.lookups import Lookups
from crossdock.transforms import formats
from crossdock.transforms.failures import TransformError
from crossdock.transforms.transform import Transform


def body(part):
    return part.frame.around([part.content])


def as_csv(result, columns=(), delimiter=",", closed=False):
    return body(formats.as_csv(result, columns, delimiter, header_row=True, closed=closed)).decode()


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        ("-12.50", "-12.50"),
        (Decimal("-12.5"), "-12.5"),
        ("-1.234,50", '"-1.234,50"'),
        (Decimal("1E-7"), "0.0000001"),
        ("=1+1", "'=1+1"),
        ("-1+1", "'-1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("a;=1", '"a;=1"'),
        ('5" pipe', '"5"" pipe"'),
        (True, "true"),
        (None, ""),
    ],
)
def test_a_cell_is_text_but_a_negative_amount_is_a_number(value, cell):
    assert as_csv({"a": 1, "b": value}) == f"a,b\r\n1,{cell}\r\n"


@settings(derandomize=True, max_examples=100)
@given(st.text(), st.sampled_from(",;|\t"))
def test_any_text_stays_in_its_cell(text, delimiter):
    written = as_csv({"a": text, "b": "end"}, delimiter=delimiter)
    [_, [cell, end]] = csv.reader(StringIO(written, newline=""), delimiter=delimiter)
    assert end == "end"
    assert cell in (text, f"'{text}")


@pytest.mark.parametrize(
    "source",
    [
        'lines.{"A": a, "B": $table("t", {"x": b}, "y", nothing), "C": c}',
        '($row := function($l) { {"A": $l.a, "B": $l.b, "C": $l.c} }; $map(lines, $row))',
        '[lines.{"A": a, "B": b}, extra.{"A": a, "C": c}]',
        '($head := {"A": a}; lines.$merge([$head, {"B": b, "C": c}]))',
        'lines ~> $map(function($l) { $l.a ? {"A": $l.a, "B": $l.b, "C": $l.c} })',
        'lines.{"A": a, "B": b, "C": c}[A != ""]^(A)',
    ],
)
def test_the_columns_are_those_that_the_transform_writes_whatever_a_document_lacks(source):
    assert Transform("t", source, Lookups({"t": b"x,y\n1,2\n"})).columns == ("A", "B", "C")


@pytest.mark.parametrize(
    ("result", "says"),
    [({"a": [1, 2]}, "'a' is a list"), ({"a": 1, "b": 2}, "'b', which is not among"), (["x"], "must be an object")],
)
def test_what_is_no_row_is_refused(result, says):
    with pytest.raises(TransformError, match=says):
        as_csv(result, ["a"], closed=True)


def test_xml_has_attributes_repeats_and_text_that_stays_text():
    text = '</Note><x a="1">&amp;\r\n]]>'
    result = {"Bill": {"@id": text, "Line": [{"@n": 1, "#text": Decimal("-0.5")}, "b"], "Note": text, "Due": None}}
    root = etree.fromstring(body(formats.as_xml(result, root=None)))
    assert root.get("id") == text
    assert [(one.tag, one.text) for one in root] == [("Line", "-0.5"), ("Line", "b"), ("Note", text), ("Due", None)]


@pytest.mark.parametrize("result", [{"a": 1, "b": 2}, {"a": [1]}, {"a": {"b><c": 1}}, {"a": "\x01"}, {"x:a": 1}])
def test_what_is_not_xml_is_refused(result):
    with pytest.raises(TransformError):
        formats.as_xml(result, root=None)


def test_json_numbers_are_written_as_they_are():
    assert body(formats.as_json({"a": Decimal("0.3"), "b": 7}, alone=False)) == b'[{"a":0.3,"b":7}]'
