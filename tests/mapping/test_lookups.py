import pickle

import pytest
from msgspec.json import decode

from crossdock.errors import CrossdockError
from crossdock.files import yaml_file
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.composing import write_document
from crossdock.mapping.lookups import Lookup, Lookups
from crossdock.mapping.spec import Circumstances
from crossdock.simulation.documents import interchange, purchase_order
from crossdock.syntax.reader import read
from crossdock.syntax.writer import UnwritableError

CLEAN = "Code,Account,Name\n400,5010,Fret à payer\nFUE,0520,Fuel\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", " , ").replace("Code", "CODE").encode(),
        f"Ledger accounts,,\n,,\n{CLEAN},,\n\n".encode(),
        f"Ledger accounts\n\n{CLEAN}400,5010,Fret à payer".encode(),
    ],
)
def test_a_table_reads_alike_however_it_was_saved(content):
    table = Lookup("accounts", content)
    assert table.value({"code": "fue"}, "account") == "0520"
    assert table.value({"name": "FRET À PAYER"}, "code") == "400"


@pytest.mark.parametrize(
    ("content", "says"),
    [(b"", "two columns"), (b"code\n400\n", "two columns"), (b"gtin,sku\n1,a\n1.23457E+11,b\n", "row 3 has")],
)
def test_a_ruined_table_is_refused_by_name(content, says):
    with pytest.raises(CrossdockError, match=rf"lookups/items\.csv: .*{says}"):
        Lookup("items", content)


def test_a_table_with_only_its_headings_has_no_rows_yet():
    with pytest.raises(CrossdockError, match="has no row for code '400'"):
        Lookup("accounts", b"code,account\n").value({"code": "400"}, "account")


def test_a_table_without_headings_is_told_so():
    with pytest.raises(CrossdockError, match="its first row, '400,5010', is read as its headings"):
        Lookup("accounts", b"400,5010\nFUE,5020\n").value({"400": "400"}, "5010")


def order_spec(rows, lookup="items"):
    field = f"{{from: PO107, lookup: {lookup}}}"
    text = f"extends: x12/850\nfields: {{lines: {{fields: {{productIds: {{fields: {{value: {field}}}}}}}}}}}"
    lookups = Lookups({"items": f"theirs,ours\n{rows}".encode()})
    return Catalog({"x12/850": yaml_file.load(text, "specs/x12/850.yaml")}, lookups).get("x12/850")


def mapped(spec):
    [document] = next(read(interchange([purchase_order("PO1")], kind="850"))).documents
    return spec.map(spec.open(document, Circumstances()), Circumstances())


def items(found):
    return [line["productIds"][0]["value"] for line in decode(found.data)["lines"]]


def test_a_map_gives_our_codes_and_names_each_missing_row():
    found = mapped(pickle.loads(pickle.dumps(order_spec("KR-101,A1\n"))))
    assert items(found) == ["A1", None]
    assert [issue.message for issue in found.issues] == [
        "lines.productIds.value: lookups/items.csv has no row for theirs 'KR-102'"
    ]


def test_a_map_can_keep_an_unknown_code():
    found = mapped(order_spec("KR-101,A1\n", "{table: items, unknown: keep}"))
    assert (items(found), found.issues) == (["A1", "KR-102"], [])


def test_a_map_with_a_wrong_column_is_refused_with_its_line():
    with pytest.raises(CrossdockError, match=r"850\.yaml, line 2.*has no column 'sku'"):
        order_spec("", "{table: items, value: sku}")


def order_of(item):
    line = {"number": "1", "quantity": "2", "unit": "CA", "productIds": [{"code": "VP", "value": item}]}
    return {"purchaseOrder": "PO1", "orderType": "SA", "purpose": "00", "orderDate": "2026-09-14", "lines": [line]}


def test_writing_reads_the_table_backwards():
    spec = order_spec("KR-101,A1\nKR-102,A2\nKR-103,A2\n")
    assert any("KR-101" in segment for segment in write_document(spec, order_of("A1")).body)
    with pytest.raises(UnwritableError, match="has no row for ours 'A9'"):
        write_document(spec, order_of("A9"))
    with pytest.raises(UnwritableError, match="more than one theirs for ours 'A2', in rows 3, 4"):
        write_document(spec, order_of("A2"))
