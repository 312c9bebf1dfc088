import base64
import gzip
import json
from io import BytesIO

import pytest
import xlsxwriter

from crossdock.assessment.stages import assess
from crossdock.config.loading import parse_config
from crossdock.files import yaml_file
from crossdock.intake.offline import Examiner
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.unmapped import unmapped_in
from crossdock.simulation.containers import zipped
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.syntax.envelope import UnreadableError
from crossdock.syntax.issues import errors
from crossdock.syntax.original import rewrap
from crossdock.syntax.reader import read

SITE = """
organization: {name: Us, ids: [{qualifier: ZZ, id: SHIPPER}]}
partners:
  abcd: {currency: USD, routes: [{document: "*", action: accept, %s}], %s}
"""
HEADER = "Invoice #,Invoice Date,PRO,Charge Code,Amount,Total\n"
PLAIN = "invoice_number,invoice_date,total\n"
DAY = "2026-01-15"
OWN = """
standard: csv
document: Invoice
shape: invoice
table: {sheet: Bills}
identifiers: [invoiceNumber]
guide:
  Betrag: {atMost: 5000}
  Art: {codes: [LTL, FTL]}
fields:
  invoiceNumber: {from: Beleg-Nr., required: true}
  invoiceDate: {from: Datum, type: date, required: true}
  kind: {default: invoice}
  currency:
  total: {from: Betrag, type: amount}
  charges:
    each: Fracht | Maut
    fields:
      code: {from: $column, codes: {Fracht: "400", Maut: TOL}}
      amount: {from: ., type: amount}
"""


def assessed(data, settings="", spec=None, on_member=None):
    specs = Catalog({"own": yaml_file.load(spec, "own.yaml")} if spec else {})
    examiner = Examiner(specs, parse_config((SITE % ("spec: own" if spec else "", settings)).encode(), None), "abcd")
    for found in read(data.encode() if isinstance(data, str) else data, examiner.read_options, on_member):
        if isinstance(found, UnreadableError):
            raise found
        yield from (assess(examiner.plan(document), document) for document in found.documents)


def bills(*arguments, **named):
    """Each as its number and total or, if it would be held, why."""
    return [
        next((issue.message for issue in errors(one.issues)), one.mapped.imbalance)
        or (one.mapped.number, one.mapped.total)
        for one in assessed(*arguments, **named)
    ]


def rows(*lines, header=HEADER):
    return header + "".join(line.replace("@", DAY) + "\n" for line in lines)


def workbook(sheets, hidden=()):
    file = BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, lines in sheets.items():
            sheet = book.add_worksheet(name)
            for at, line in enumerate(lines):
                sheet.write_row(at, 0, line)
                sheet.set_row(at, options={"hidden": at + 1 in hidden})
    return file.getvalue()


@pytest.mark.parametrize(
    "table",
    [
        rows("A,@,1,400,100,125", "A,@,1,FUE,25,125", "B,@,2,400,50,50"),
        rows("A,@,1,400,100,125", "B,@,2,400,50,50", "A,@,1,FUE,25,$125.00"),
        rows("A,@,1,400,100,", "a,@,1,FUE,25,125", "B,@,2,400,50,50", "-----"),
        rows("A,@,1,400,100,125", ",,,FUE,25,", "B,@,2,400,50,50"),
        rows("A,@,1,400,100,125", "A,@,1,FUE,25,125", "B,@,2,400,50,50", "Total,,,,175,175"),
        rows("A,@,1,400,100,125", "A,@,1,FUE,25,125", "B,@,2,400,50,50", ",,,,175,300", "", "Thanks"),
        rows("Grand total,@,,,175,", "A,@,1,400,100,125", "A,@,1,FUE,25,125", "A Total,,,,125,", "B,@,2,400,50,50"),
        rows("A,@,1,400,100", "A,@,1,FUE,25", "A,@,1,Total,125", "B,@,2,400,50", header=HEADER.replace(",Total", "")),
        rows("A,@,125", "B,@,50", header="Statement for January\nInvoice date:,2026-01-31\n\n" + PLAIN),
        rows("A,@,125", "B,@,50", header=PLAIN.replace("total", "AMOUNT")),
        rows("A,@,5,25.00", "B,@,2,25.00", header="invoiceNumber,invoiceDate,lines.quantity,lines.unitPrice\n"),
    ],
)
def test_rows_are_grouped_into_bills(table):
    assert bills(table) == [("A", "125.00"), ("B", "50.00")]


@pytest.mark.parametrize(
    ("table", "totals"),
    [
        (rows("A,@,1,,,100", "A,@,2,,,50"), ["100.00", "50.00"]),
        (rows("A,@,1,400,50,50", "A,@,2,400,50,50"), ["50.00", "50.00"]),
        (rows("A,@,1,400,50,100", "A,@,2,400,50,100"), ["100.00"]),
        (rows("A,@,1,400,50,100", "A,@,1,400,50,100"), ["100.00"]),
    ],
)
def test_a_number_on_several_shipments_is_as_many_bills_as_its_totals_show(table, totals):
    assert bills(table) == [("A", total) for total in totals]


def test_a_bill_that_is_pasted_twice_is_two_documents_with_one_fingerprint():
    first, second = assessed(rows("A,@,1,400,50,50", "A,@,1,400,50,50"))
    assert first.fingerprint == second.fingerprint


SUMMED = "invoiceNumber,invoiceDate,chargeCode,amount\n"


@pytest.mark.parametrize(
    ("table", "why"),
    [
        (rows("A,@,1,,,150", "A,@,2,,,150"), "150.00 stands on 2 rows"),
        (rows("A,@,1,400,,100", "A,@,1,FUE,,25"), "the column 'Total' has both '100' and '25'"),
        (rows("A,@,1,400,100,125"), "the total is 125.00, but the lines, charges and taxes come to 100.00"),
        (rows("A,@,1,400,100,125", "A,2026-02-15,1,FUE,25,125"), "the column 'Invoice Date' has both"),
        (rows("A,@,1,400,100,"), "total is required"),
        (rows("A,@,1,400,100,100", "Total,,,,,150"), "row 3 gives 150 as the sum of the column 'Total', but the rows"),
        (rows("A,@,1.2E+11,400,100,100"), "the column 'PRO' has '1.2E+11', which is a long number"),
        (rows("A,@,#N/A,400,100,100"), "a spreadsheet's error"),
        (rows("A,03/04/2026,1,400,100,100"), "the column 'Invoice Date' has '03/04/2026', which could be"),
        (rows("A,@,1,,,1.234"), "the column 'Total' has '1.234', which could be 1.234 or 1234"),
        (rows("A,@,1,,,12%"), "is not an amount"),
        (rows("A,@,1,400,£5,€5"), "the bill's amounts are in £ and €"),
        (rows("A,@,1,,,¥500"), "in ¥, but the partner's `currency` is USD"),
        (rows("A,@,1,,,1245.00")[:-5], "no line end after '124', which may be cut short"),
        (rows("A,@,400,100", ",,Owed,100", header=SUMMED), "a row with no invoice number"),
        (rows("A,@,400,125", "A,@,FUE,125", header=SUMMED), "'amount' is the same in each row"),
        (rows("A,@,400,100", "A,@,FUE,25", "A,@,Owed,125", header=SUMMED), "is the sum of the others"),
        (rows("A,@,400,100", "A,@,400,100", header=SUMMED), "two rows are alike"),
        (rows("A,@,400,100,12.50", header=SUMMED.replace("\n", ",Fuel\n")), "the column 'Fuel' may hold money too"),
        (rows("A,@,5", header="Credit notes, January\n" + PLAIN), "is under the heading 'Credit notes January'"),
        (workbook({"S": [PLAIN.split(","), ["A", DAY, 5]]}, hidden=[2]), "row 2 of the sheet 'S' is hidden"),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else "workbook",
)
def test_a_bill_that_could_be_misread_is_held(table, why):
    [held] = bills(table)
    assert why in held


def test_the_partners_settings_settle_what_has_two_meanings():
    [one] = assessed(rows("A,03/04/2026,1.234", header=PLAIN), "date_format: DD/MM/YYYY, decimal_mark: ','")
    assert (json.loads(one.mapped.data)["invoiceDate"], one.mapped.total) == ("2026-04-03", "1234.00")
    book = workbook({"S": [[*PLAIN.split(","), "currency"], ["A", DAY, 1.234, "KWD"]]})
    assert bills(book, "decimal_mark: ','") == [("A", "1.234")]


@pytest.mark.parametrize(
    ("header", "total", "currency"),
    [("Total", "(€12.00)", "EUR"), ("Total (GBP)", "12-", "GBP"), ("Total", "-$12", "USD")],
)
def test_a_sign_gives_the_currency(header, total, currency):
    [one] = assessed(rows(f"A,@,{total}", header=PLAIN.replace("total", header)))
    assert (one.mapped.kind, one.mapped.total, one.mapped.currency) == ("credit", "-12.00", currency)


@pytest.mark.parametrize(
    ("column", "word", "kind"), [("Type", "CREDIT MEMO", "credit"), ("Status", "Paid", "statement")]
)
def test_a_word_in_any_case_says_what_kind_of_bill_it_is(column, word, kind):
    [one] = assessed(rows(f"A,@,12,{word}", header=PLAIN.replace("\n", f",{column}\n")))
    assert one.mapped.kind == kind


def test_the_same_bill_has_one_fingerprint_however_it_was_saved():
    saved = [
        rows("A,@,007,400,1200.00,1245.50", "A,@,007,FUE,45.50,1245.50"),
        "TOTAL;AMOUNT;CHARGE CODE;pro;invoice date;invoice number\r\n"
        "1.245,50;45,5;fue;7;15.01.2026;A\r\n1.245,50;1.200;400;7;15.01.2026;A\r\n",
        workbook({"S": [HEADER.split(","), ["A", DAY, 7, 400, 1200, 1245.5], ["A", DAY, 7, "FUE", 45.5, 1245.5]]}),
    ]
    assert {one.fingerprint for data in saved for one in assessed(data)} == {
        "10f71216a9c66fcce884ae17cbb18f1835f8536729cfde79235d59ef4ada09de"
    }
    assert next(assessed(saved[0].replace("1200.00", "1200.01"))).fingerprint != next(assessed(saved[0])).fingerprint


def test_a_sites_spec_names_its_own_columns_and_its_guide_applies():
    header = ["Beleg Nr", "Datum", "Art", "Fracht", "Maut", "Fahrer", "Betrag"]
    lines = [header, ["A", DAY, "LTL", 100, 25, "Bo", 125], ["B", DAY, "AIR", 6000, "", "", "6.000,00 €"]]
    first, second = assessed(workbook({"Old": lines, "Bills": lines}), spec=OWN)
    assert json.loads(first.mapped.data)["charges"] == [
        {"code": "400", "amount": "100.00"},
        {"code": "TOL", "amount": "25.00"},
    ]
    assert [one.path for one in unmapped_in(first.document, first.plan.spec)] == ["Art", "Fahrer"]
    assert [issue.message for issue in first.issues] == [
        "a sheet is skipped: the sheet 'Old' is not 'Bills', which own reads"
    ]
    assert sorted(issue.segment for issue in errors(second.issues)) == ["Art", "Betrag"]


def test_a_table_of_other_columns_is_told_what_it_lacks():
    with pytest.raises(UnreadableError, match="has no column 'invoiceDate', which csv/Invoice needs: its columns are"):
        bills("Invoice No,Date,Total\nA,2026-01-15,5\n")
    with pytest.raises(UnreadableError, match=r"the table has no column 'invoiceNumber' or 'invoiceDate'"):
        bills("Beleg,Datum,Betrag\nA,2026-01-15,5\n")


def test_in_a_container_only_a_list_of_bills_is_read():
    kinds = {}
    files = {
        "bill.edi": interchange([freight_invoice("F1")]),
        "weights.csv": b"Invoice No,Weight\nF1,1200\n",
        "rates.xlsx": workbook({"S": [["Lane", "Rate"], ["A", 5]]}),
        "more.csv": rows("A,@,5", header=PLAIN).encode("utf-16"),
        "more.xlsx": workbook({"S": [PLAIN.split(","), ["B", DAY, 5]], "T": [PLAIN.split(","), ["C", DAY, 5]]}),
    }
    found = assessed(zipped(files), on_member=lambda member, _: kinds.update({member.name: member.kind}))
    assert [one.mapped.number for one in found] == ["F1", "A", "B", "C"]
    assert [name for name, kind in kinds.items() if kind == "attachment"] == ["weights.csv", "rates.xlsx"]


def test_a_table_may_be_packed_or_be_a_payload_and_is_given_back_as_one():
    table, book = (
        rows("A,@,5", "B,@,6", header=PLAIN),
        workbook({"S": [PLAIN.split(","), ["A", DAY, 5], ["B", DAY, 6]]}),
    )
    payloads = (json.dumps({"payload": text}) for text in (table, base64.b64encode(book).decode()))
    for data in (gzip.compress(table.encode()), *payloads):
        assert rewrap(one.document for one in assessed(data)) == table.encode()


def test_cells_that_look_like_edi_do_not_hide_the_table():
    assert bills(rows("A,@,5,ST,210,GS,IM,x", header=PLAIN.replace("\n", ",a,b,c,d,e\n"))) == [("A", "5.00")]


def test_a_title_gives_the_currency():
    [one] = assessed(rows("A,@,12", header="All amounts in EUR\n" + PLAIN))
    assert one.mapped.currency == "EUR"


def test_a_table_above_a_wider_one_is_not_taken_for_its_title():
    with pytest.raises(UnreadableError, match="row 3 is a second header"):
        bills(rows("A,@,5,", header=PLAIN.replace("\n", ",x\n")) + "pro," + PLAIN + f"1,B,{DAY},6\n")
