import pytest

from crossdock.mapping import edifact_dates
from crossdock.mapping.values import ELEMENT_TYPES, FIELD_TYPES, MisreadError
from crossdock.syntax.envelope import COMPONENT

READINGS = [
    ("2", "110312", "2012-03-11"),
    ("3", "110312", "2012-11-03"),
    ("4", "11032012", "2012-03-11"),
    ("5", "110320120930", "2012-03-11T09:30"),
    ("10", "20120311T0930", "2012-03-11T09:30"),
    ("101", "110312", "2011-03-12"),
    ("101", "20110312", "2011-03-12"),
    ("102", "20120311", "2012-03-11"),
    ("103", "26034", "2026-01-15"),
    ("105", "24366", "2024-12-31"),
    ("201", "2603110930", "2026-03-11T09:30"),
    ("202", "260311093015", "2026-03-11T09:30:15"),
    ("203", "202603110930", "2026-03-11T09:30"),
    ("204", "20260311093015", "2026-03-11T09:30:15"),
    ("205", "202603110930+0530", "2026-03-11T09:30+05:30"),
    ("206", "2603110930-0330", "2026-03-11T09:30-03:30"),
    ("207", "260311093015+0100", "2026-03-11T09:30:15+01:00"),
    ("208", "20260311093015+0545", "2026-03-11T09:30:15+05:45"),
    ("209", "093015-0330", "09:30:15-03:30"),
    ("210", "093015-0330110000-0330", "09:30:15-03:30/11:00:00-03:30"),
    ("301", "2603110930UTC", "2026-03-11T09:30Z"),
    ("302", "260311093015-05", "2026-03-11T09:30:15-05:00"),
    ("303", "202603110930CET", "2026-03-11T09:30"),
    ("304", "20260311093015GMT", "2026-03-11T09:30:15Z"),
    ("307", "20260311093015250", "2026-03-11T09:30:15"),
    ("308", "202603110930-05202603111100-05", "2026-03-11T09:30-05:00/2026-03-11T11:00-05:00"),
    ("401", "0930", "09:30"),
    ("402", "093015", "09:30:15"),
    ("404", "093015+01", "09:30:15+01:00"),
    ("501", "09301100", "09:30/11:00"),
    ("502", "093015-110000", "09:30:15/11:00:00"),
    ("503", "093015UTC110000UTC", "09:30:15Z/11:00:00Z"),
    ("711", "2026031120260312", "2026-03-11/2026-03-12"),
    ("713", "26031109302603121100", "2026-03-11T09:30/2026-03-12T11:00"),
    ("717", "260311-260312", "2026-03-11/2026-03-12"),
    ("718", "2026031120260312", "2026-03-11/2026-03-12"),
    ("718", "20260311-99999999", "2026-03-11/.."),
    ("719", "202603110930-202603121100", "2026-03-11T09:30/2026-03-12T11:00"),
    ("", "20260311", "2026-03-11"),
    ("", "202603110930", "2026-03-11T09:30"),
]
NO_DAYS = [
    ("610", "201203"),
    ("616", "201203"),
    ("709", "20011012"),
    ("804", "30"),
    ("8", "202603111"),
    ("999", "20260311"),
]


def dtm(text, code):
    return ELEMENT_TYPES["dtm"](COMPONENT.join(("137", text, code)))


@pytest.mark.parametrize(("code", "text", "value"), READINGS)
def test_an_edifact_date_is_read_by_its_format_code(code, text, value):
    assert dtm(text, code) == value


@pytest.mark.parametrize("value", [value for _, _, value in READINGS] + [f"{text}:{code}" for code, text in NO_DAYS])
def test_what_is_read_can_be_written(value):
    assert dtm(*edifact_dates.write(value)) == value


@pytest.mark.parametrize(("code", "text"), [*NO_DAYS, ("", "110312"), ("", "11032012"), ("", "201203110930")])
def test_a_value_that_names_no_day_or_more_than_one_is_kept_and_never_taken_for_a_date(code, text):
    kept = dtm(text, code)
    assert kept.startswith(text)
    with pytest.raises(MisreadError):
        FIELD_TYPES["date"](kept)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("2", "20260311"),
        ("3", "130126"),
        ("4", "20260311"),
        ("102", "260311"),
        ("103", "26608"),
        ("105", "26366"),
        ("105", "26000"),
        ("201", "201203110930"),
        ("303", "202603110930+99"),
        ("401", "2561"),
        ("718", "20260311"),
        ("718", "20260311/20260312"),
    ],
)
def test_a_value_that_does_not_fit_its_code_is_refused(code, text):
    with pytest.raises(MisreadError):
        dtm(text, code)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        *(("DT", text) for text in ("00000000", "000000", "00010101", "99999999", "19000101")),
        *(("date", text) for text in ("0001-01-01", "0000-00-00", "0001-01-01T00:00:00", "00010101", "1753-01-01")),
        ("datetime", "0001-01-01T00:00:00Z"),
    ],
)
def test_a_placeholder_is_no_date(kind, text):
    assert (ELEMENT_TYPES | FIELD_TYPES)[kind](text) is None


@pytest.mark.parametrize(
    ("code", "text"),
    [("102", "00010101"), ("203", "000101010000"), ("2", "000000"), ("101", "999999"), ("4", "01010001")],
)
def test_a_placeholder_is_no_date_in_any_edifact_format(code, text):
    assert dtm(text, code) is None


@pytest.mark.parametrize(
    ("text", "code", "name"),
    [
        ("202603110930CET", "303", "CET"),
        ("093015EST", "404", "EST"),
        ("202603290100CET-202603290400CES", "308", "CET/CES"),
    ],
)
def test_a_zone_s_name_is_kept_beside_the_time_and_written_with_it(text, code, name):
    assert FIELD_TYPES["zone"](text) == name
    assert edifact_dates.with_zone_name(*edifact_dates.write(dtm(text, code)), name) == (text, code)


def test_a_zone_s_name_goes_with_neither_an_offset_nor_a_day_alone():
    for value in ("2026-03-11", "2026-03-11T09:30+01:00"):
        with pytest.raises(MisreadError):
            edifact_dates.with_zone_name(*edifact_dates.write(value), "CET")
