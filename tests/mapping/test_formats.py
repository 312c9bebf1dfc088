import json

import pytest

from crossdock.syntax.date_forms import date_pattern
from tests.mapping.documents import BUILT_IN, Reading, documents_in
from tests.syntax.bills import ubl


def read(total="1", date="2026-03-01", form=None, mark=None):
    text = json.dumps({"invoiceNumber": "I1", "invoiceDate": date, "total": total})
    return Reading(BUILT_IN.get("json/Invoice").with_formats(form, mark), *documents_in(text.encode()))


@pytest.mark.parametrize(
    ("form", "written"),
    [
        ("DD.MM.YYYY", "02.03.2026"),
        ("DD.MM.YYYY", "2.3.2026 14:05"),
        ("DD.MM.YYYY", "2026-03-02"),
        ("MM/DD/YY", "03/02/26"),
        ("dd-mmm-yyyy", "02-MAR-2026"),
        ("DDMMYYYY", "02032026"),
        (None, "20260302"),
    ],
)
def test_a_date_is_read_in_the_partner_s_form(form, written):
    found = read(date=written, form=form)
    assert (found.data["invoiceDate"], found.errors) == ("2026-03-02", [])


@pytest.mark.parametrize(
    ("form", "written", "says"),
    [
        (None, "02/03/2026", "`date_format`"),
        (None, "260302", "`date_format`"),
        ("MM/DD/YYYY", "13/03/2026", "MM/DD/YYYY"),
        ("DD.MM.YYYY", "20260302", "DD.MM.YYYY"),
    ],
)
def test_a_date_is_never_guessed(form, written, says):
    found = read(date=written, form=form)
    assert found.data is None
    assert says in found.messages[0]


@pytest.mark.parametrize(
    ("mark", "written", "total"),
    [
        (",", "1.234,5", "1234.50"),
        (",", "1 234", "1234.00"),
        (",", "1.234", "1234.00"),
        (",", 1.234, "1.234"),
        (".", "1,234.50", "1234.50"),
        (".", "-1'234", "-1234.00"),
        (",", "12.50", None),
        (".", "12,50", None),
        (",", "", None),
        (None, "1,234", None),
    ],
)
def test_a_number_is_read_by_the_partner_s_mark_or_not_at_all(mark, written, total):
    assert read(total=written, mark=mark).mapped.total == total


def test_xml_is_read_by_the_same_settings():
    text = ubl().replace("2026-09-14", "14/09/2026").replace(".00<", ",00<")
    found = Reading(BUILT_IN.get("ubl/Invoice").with_formats("DD/MM/YYYY", ","), *documents_in(text.encode()))
    assert (found.data["invoiceDate"], found.data["total"], found.messages) == ("2026-09-14", "180.00", [])


def test_a_standard_number_in_ubl_means_what_the_standard_says():
    found = Reading(BUILT_IN.get("ubl/Invoice").with_formats(None, ","), *documents_in(ubl().encode()))
    assert (found.data["total"], found.messages) == ("180.00", [])


@pytest.mark.parametrize("form", ["DD.MM", "%d.%m.%Y", "DD.DD.YYYY", "TT.MM.JJJJ"])
def test_a_form_that_is_none_is_refused(form):
    with pytest.raises(ValueError, match="once each"):
        date_pattern(form)
