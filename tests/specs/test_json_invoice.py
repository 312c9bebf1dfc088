import json

import pytest

from crossdock.files.yaml_file import PlacedError
from crossdock.mapping.catalog import Catalog
from crossdock.syntax.display import lines_of
from tests.syntax.bills import assessed, bill, data_of, ubl


def test_a_bill_maps_to_the_invoice_shape():
    data = data_of(json.dumps(bill()))

    assert (data["invoiceNumber"], data["kind"], data["total"]) == ("INV-7", "invoice", "180.00")
    assert [line["amount"] for line in data["lines"]] == ["50.00", "100.00"]
    assert assessed(json.dumps(bill())).issues == []


@pytest.mark.parametrize("code", ["380", "381"])
def test_what_we_give_out_reads_back_the_same(code):
    ours = data_of(ubl(code=code))

    again = data_of(json.dumps(ours))

    for name in ("invoiceNumber", "invoiceDate", "kind", "currency", "total", "references", "lines"):
        assert again[name] == ours[name]


def test_a_number_never_passes_through_floating_point():
    text = '{"invoice_number": 7, "invoice_date": "2026-09-14", "total": 1, "amount_due": 90071992547409931.01}'

    assert (data_of(text)["invoiceNumber"], data_of(text)["total"]) == ("7", "90071992547409931.01")


@pytest.mark.parametrize("members", [{"kind": "credit"}, {"kind": "invoice", "type": "credit_note"}, {"total": -180}])
def test_a_credit_is_negative_however_it_is_stated(members):
    data = data_of(json.dumps(bill(**members)))

    assert (data["kind"], data["total"]) == ("credit", "-180.00")


@pytest.mark.parametrize("kind", ["quote", 381, True, {"code": "credit"}])
def test_an_unknown_kind_is_not_mapped(kind):
    assert assessed(json.dumps(bill(kind=kind))).mapped.data is None


@pytest.mark.parametrize(
    ("members", "line"),
    [
        ({"total": "1,800"}, '"total": "1,800",'),
        ({"total": [1, 2]}, "2"),
        ({"invoiceNumber": {"a": 1}}, '"invoiceNumber": {'),
        ({"invoiceDate": "01/02/2026"}, '"invoiceDate": "01/02/2026",'),
        ({"lines": [{"notes": [], "x": {"y": [1]}}, {"amount": "ten"}]}, '"amount": "ten"'),
        ({"total": None}, "{"),
    ],
)
def test_an_error_has_a_line_to_show(members, line):
    assessment = assessed(json.dumps(bill(**members)))

    [issue] = assessment.findings
    assert (issue.severity, lines_of(assessment.document)[issue.position - 1].strip()) == ("error", line)


def own_spec(folder, fields):
    (folder / "json").mkdir()
    (folder / "json/Invoice.yaml").write_text(json.dumps({"standard": "json", "fields": fields}))
    return Catalog.of_site(folder).checked()


def test_key_paths_index_filter_and_quote(tmp_path):
    fields = {"last": "stops[1].city", "all": {"from": "stops.city", "take": "all"}, "po": "refs[t=PO].v", "x": '"a.b"'}
    own = {"stops": [{"city": "A"}, {"city": "B"}], "refs": [{"t": "BM", "v": 1}, {"t": "PO", "v": 0}], "a.b": False}

    assert data_of(json.dumps(own), own_spec(tmp_path, fields)) == {
        "last": "B",
        "all": ["A", "B"],
        "po": "0",
        "x": "false",
    }


@pytest.mark.parametrize("path", ["a..b", "a.", "a[", "a[b]"])
def test_a_bad_key_path_is_refused(tmp_path, path):
    with pytest.raises(PlacedError, match="is not a path like"):
        own_spec(tmp_path, {"x": path})
