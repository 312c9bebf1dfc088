import pytest

from crossdock.mapping.values import ELEMENT_TYPES, FIELD_TYPES, MisreadError
from crossdock.syntax.envelope import COMPONENT

TYPES = ELEMENT_TYPES | FIELD_TYPES


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        ("N2", "12417", "124.17"),
        ("N2", "-5", "-0.05"),
        ("N2", "9" * 40, "9" * 38 + ".99"),
        ("N0", "007", "7"),
        ("R", ".5", "0.5"),
        ("R", "1E3", "1000"),
        ("n", "12,5", "12.5"),
        ("amount", "12.500", "12.50"),
        ("amount", "-0", "0.00"),
        ("integer", "3.0", 3),
        ("DT", "20240229", "2024-02-29"),
        ("DT", "680101", "2068-01-01"),
        ("DT", "690101", "1969-01-01"),
        ("TM", "14053099", "14:05:30"),
        ("TM", "2400", "24:00"),
        ("dtm", "137:202603091405+01:303", "2026-03-09T14:05+01:00"),
        ("dtm", "2:20260301-20260307:718", "2026-03-01/2026-03-07"),
        ("date", "2026-03-09T23:30-08:00", "2026-03-09"),
    ],
)
def test_a_value_is_read_by_its_type(kind, text, value):
    assert TYPES[kind](text.replace(":", COMPONENT) if kind == "dtm" else text) == value


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("N2", "124.17"),
        ("N0", "1.5"),
        ("R", "1,000"),
        ("R", "NaN"),
        ("R", "\u0661"),
        ("DT", "20230229"),
        ("DT", "2026039"),
        ("TM", "2460"),
        ("dtm", f"137{COMPONENT}20261301{COMPONENT}102"),
    ],
)
def test_a_value_that_would_be_misread_is_refused(kind, text):
    with pytest.raises(MisreadError):
        TYPES[kind](text)
