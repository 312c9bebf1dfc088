from datetime import datetime
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
import xlsxwriter

from crossdock.syntax.envelope import ReadOptions, UnreadableError
from crossdock.syntax.tables import cells
from crossdock.syntax.tables.reading import read_tables
from crossdock.syntax.tables.settling import settle_dates, settle_numbers

CLEAN = "Code,Name,Account\n007,Café,4000\nFSC,Fuel,4100\n"
ROWS = [["007", "Café", "4000"], ["FSC", "Fuel", "4100"]]


def workbook(fill):
    file = BytesIO()
    with xlsxwriter.Workbook(file) as book:
        fill(book, book.add_worksheet("First"))
    return file.getvalue()


@pytest.mark.parametrize("expected", [(), ("code", "ACCOUNT")])
@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode(),
        CLEAN.replace(",", " | ").replace("\n", "\r").encode(),
        ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
        ("Ledger accounts, by code\nPrinted,2026-01-15\n\n" + CLEAN).replace("Ledger accounts, by", "By").encode(),
        CLEAN.replace("\n", ",,\n,,,,\n").encode(),
        ("," + CLEAN.replace("\n", "\n,")).encode(),
        CLEAN.replace("007", '="007"').replace("Fuel", ' "Fuel" ').rstrip().encode(),
        CLEAN.replace("FSC", "Code,Name,Account\nFSC").encode(),
    ],
)
def test_a_table_is_the_same_however_it_was_saved(data, expected):
    (table,) = read_tables(data, expected)
    assert (table.columns, table.rows) == (["Code", "Name", "Account"], ROWS)
    assert table.index("ACCOUNT") == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Code,Total\nA,1,245.00\n", "row 2 has 3 cells, and the header has 2"),
        ("Code,Total,Note\nA,1,245.00,\n", "row 2 has 4 cells"),
        ("Code,Name,Total\nA,Fuel,1\nB,Fu", "cut short: its last row has 2 of 3 cells"),
        ('Code,Total\nA,"1,2', "cut short, or a quote is not closed, in row 2"),
        ("Code,Total,TOTAL\nA,1,2\n", "two columns named 'TOTAL'"),
        ("Code,Total,Paid\nA,1,2\nCode,Paid,Total\nB,1,2\n", "row 3 is a second header"),
    ],
)
def test_what_could_be_misread_is_refused(text, message):
    with pytest.raises(UnreadableError, match=message):
        read_tables(text.encode(), ["code", "total"])


def test_a_workbooks_cells_are_what_their_values_and_formats_stand_for():
    def fill(book, sheet):
        sheet.write("B1", "A title")
        sheet.write_row("B3", ["Value", "Name"])
        values = [(0.1 + 0.2, ""), (7001, "00000"), (46037, "dd/mm/yy"), (0.125, "0.0%"), (12.5, "[$€-407] 0.00")]
        values += [(123456789012, ""), (1234567890123456789, ""), (1000.1 - 1000, ""), (1200, "#,##0")]
        for row, (value, form) in enumerate(values, 3):
            sheet.write(row, 1, value, book.add_format({"num_format": form}))
        sheet.write_datetime("B13", datetime.fromisoformat("2026-01-15T08:30"), book.add_format({"num_format": 22}))
        sheet.write_formula("B14", "=1+2", None, 3)
        sheet.write_formula("B15", "=1+2")
        sheet.set_row(4, options={"hidden": True})
        book.add_worksheet("Empty")
        book.add_worksheet("Last").write_row("A1", ["Other", "Columns"])

    first, last = read_tables(workbook(fill))
    assert [row[0] for row in first.rows] == [
        *("0.3", "07001", "2026-01-15", "12.5%", "12.5 €", "123456789012", "1.23457E+18", "0.1", "1200"),
        *("2026-01-15T08:30:00", "3", cells.UNCALCULATED),
    ]
    assert (first.columns, first.hidden, first.row_numbers[0], last.sheet) == (["Value", "Name"], {5}, 4, "Last")


def test_a_workbook_that_inflates_past_the_limit_or_is_cut_short_is_refused():
    data = workbook(lambda book, sheet: sheet.write("A1", "Code"))
    with pytest.raises(UnreadableError, match="damaged or cut short"):
        read_tables(data[:-100])
    file = BytesIO(data)
    with ZipFile(file, "a", ZIP_DEFLATED) as archive:
        archive.writestr("xl/more.xml", " " * 200_000)
    with pytest.raises(UnreadableError, match=r"inflates past the limit of 100,000 bytes \(limits.container_bytes"):
        read_tables(file.getvalue(), options=ReadOptions(container_bytes=100_000))


@pytest.mark.parametrize(
    ("cell", "value"),
    {
        "$1,245.50": "1245.5",
        "1.245,50 €": "1245.5",
        "1\xa0245,50": "1245.5",
        "CHF 1'245.50": "1245.5",
        "1,23,456.00": "123456",
        "1,234,567": "1234567",
        "0.125": "0.125",
        "(12.00)": "-12",
        "$ (12.00)": "-12",
        "12.00-": "-12",
        "-$12.00": "-12",
        "12.00 CR": "-12",
        "\u221212": "-12",
        "$ -": "0",
        "1.24550E+03": "1245.5",
    }.items(),
)
def test_a_number_with_one_meaning_is_read(cell, value):
    assert cells.number(cell) == cells.number(cell, ",") == value


@pytest.mark.parametrize(
    "cell", ["1,234", "1.234", "(-12)", "(12", "12 50", "1,2,3", "1.2E+11", "#REF!", "€12 USD", "USD", "12-50", "."]
)
def test_any_other_number_is_refused(cell):
    with pytest.raises(cells.CellError):
        cells.number(cell)


@pytest.mark.parametrize(
    "cell",
    ["2026-01-15", "2026/1/15", "20260115", "1/15/2026", "1/15/26", "15.01.26", "15-Jan-26", "January 15th, 2026"],
)
def test_a_date_with_one_meaning_is_read(cell):
    assert cells.date(cell) == "2026-01-15"


def test_a_date_with_two_meanings_takes_the_partners_setting():
    with pytest.raises(cells.CellError, match="could be 2026-04-03 or 2026-03-04: give the partner a `date_format`"):
        cells.date("03/04/2026")
    assert cells.date("3/4/26 1:05 PM", "DD.MM.YYYY") == "2026-04-03T13:05"
    assert cells.date("03042026", "MMDDYYYY") == "2026-03-04"


def test_a_tables_other_cells_settle_one_with_two_meanings():
    data = b"Date;Total;Weight\n03/04/2026;12,50;1.234\n13/04/2026;1,234;5\n"
    (table,) = read_tables(data)
    settle_dates(table, [0], None)
    settle_numbers(table, [1, 2], None)
    assert [cells.date(table.rows[0][0]), *map(cells.number, (table.rows[0][2], table.rows[1][1]))] == [
        *("2026-04-03", "1234", "1.234")
    ]
    with pytest.raises(UnreadableError, match="the column 'Date' has '13/04/2026', which is not by the partner's"):
        settle_dates(read_tables(data)[0], [0], "MM/DD/YYYY")
