"""Tables that could be paid for the wrong amount or currency, and the honest ones that look like them."""

import json
from io import BytesIO

import pytest
import xlsxwriter

from crossdock.syntax.envelope import ReadOptions, UnreadableError
from crossdock.syntax.issues import errors
from crossdock.syntax.tables.reading import read_tables
from tests.syntax.tables.test_documents import DAY, assessed, workbook


def table(columns, *lines, title=""):
    head = f"{title}\nInvoice #,Invoice Date,{columns}\n"
    return head + "".join(line.replace("@", f"A,{DAY}").replace("~", f"B,{DAY}") + "\n" for line in lines)


def book(value=120, number_format="General", sheet="Bills", **style):
    file = BytesIO()
    with xlsxwriter.Workbook(file) as written:
        page = written.add_worksheet(sheet)
        page.write_row(0, 0, ["Invoice #", "Invoice Date", "Total"])
        page.write_row(1, 0, ["A", DAY])
        page.write(1, 2, value, written.add_format({"num_format": number_format, **style}))
    return file.getvalue()


def outcomes(data, spec=None):
    return [
        next((issue.message for issue in errors(one.issues)), one.mapped.imbalance)
        or f"{one.mapped.total} {one.mapped.currency}"
        for one in assessed(data, spec=spec)
    ]


def named(value):
    return "workbook" if isinstance(value, bytes) else str(value)[-45:]


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (table("Total,Notes", "@,1,245.00"), "'1,245.00' at the column 'Total', which may be one number"),
        (table("Total,Notes", "@,1245,50"), "lacks its quotes"),
        (table("Total,Notes", "@,$1,245"), "lacks its quotes"),
        (table("Total,Weight", "~,90.00,12.5", "@,1,245.00"), "lacks its quotes"),
        (table("Amount,Tax", "@,1,245.00"), "lacks its quotes"),
        (table("Weight,Total,Notes", "@,1,200.50,50.00"), "lacks its quotes"),
        (table("Weight,Total,Pieces", "@,1245.00,3"), "fewer cells than the header, so '3' may not belong under"),
        (table("Weight,Total,Pieces", "@,1245,3"), "fewer cells"),
        (table("Description,Amount,Tax", "@,100.00,6.00"), "fewer cells"),
        (table("Description,Amount", "@,Freight,100", "@,Fuel,20", "@,Total charges,120", "@,Tax,6"), "is the sum"),
        (table("Description,Amount", "@,Freight,100", "@,Fuel,20", "@,Haul,120", "@,Tax,6"), "is the sum"),
        (table("Description,Amount", "@,Haul,120", "@,Freight,100", "@,Fuel,20", "@,Tax,6"), "is the sum"),
        (table("Description,Amount", "@,Freight,100", "@,Total charges,100", "@,Tax,6"), "'Total charges' may be a"),
        (table("Description,Amount", "@,Previous balance,250", "@,Freight,100"), "'Previous balance' may be a sum"),
        (table("Description,Amount,Tax", "@,Freight,100,6", "@,Fuel,20,", "@,Owed,126,"), "is the sum"),
        (table("Total", "@,100.00", "", "Credit notes", "~,40.00"), "row 6 is under the heading 'Credit notes'"),
        (table("Total", "@,100.00", "CREDITS:", "~,40.00"), "under the heading 'CREDITS:'"),
        (table("Total", "@,-5.00", "~,40.00", title="January credit memos"), "under the heading"),
        (table("Total", "@,-5.00", "~,40.00", title="Paid invoices"), "under the heading"),
        (table("Amount,Side", "@,100.00,CR"), "the column 'Side' has 'CR', so it may not be owed"),
        (table("Amount,D/C", "@,100.00,C"), "the column 'D/C' has 'C'"),
        (table("Amount,Dr/Cr", "@,100.00,DR", "@,20.00,CR"), "its rows disagree"),
        (table("Amount,Dr/Cr", "@,100.00,", "@,20.00,CR"), "filled for only some"),
        (table("Amount,Description", "@,40.00,Credit note"), "the column 'Description' has 'Credit note'"),
        (table("Total,Doc", "@,50.00,Credit Memo"), "the column 'Doc' has 'Credit Memo'"),
        (table("Total,Stage", "@,50.00,Void"), "the column 'Stage' has 'Void'"),
        (table("Total,Status", "@,50.00,Partially Paid"), "Partially Paid"),
        (table("Total,Paid?", "@,50.00,Y"), "the column 'Paid?' has 'Y'"),
        (table("Total,Amount Paid", "@,50.00,50.00"), "the column 'Amount Paid' has '50.00'"),
        (table("Total,Balance", "@,50.00,0.00"), "the column 'Balance' has '0.00'"),
        (table("Total,Amount Due", "@,100.00,350.00"), "'Amount Due' gives 350.00, but 'Total' gives 100.00"),
        (table("Total,Invoice Total", "@,100.00,350.00"), "no tax or prepayment explains it"),
        (table("Total,Prepaid", "@,100.00,40.00"), "before or after what is prepaid"),
        (table("Total", "@,133.3333"), "a fraction of a cent"),
        (table("Total", "@,5.00", "", "Pay to our CAD account"), "mentions CAD, so the bill may not be in USD"),
        (table("Total", "@,5.00", "", "Amounts in USD", title="Amounts in EUR"), "mentions EUR and USD"),
        (table("Total", "@,5.00", "", "EUR invoices", "~,6.00"), "mentions EUR"),
        (table("Total,Währung", "@,5.00,EUR"), "the column 'Währung' has 'EUR'"),
        (table("Total (USD)", "@,5.00", title="Amounts in EUR"), "in EUR and USD"),
        (table("Total,Currency", "@,5.00,USD", title="Invoices EUR"), "in EUR, but its currency is USD"),
        (book(font_strikeout=True), "row 2 of the sheet 'Bills' is struck through"),
        (book(120, "[$Bs-200A] 0.00"), "'120 [Bs]', which is not a number"),
        (book(120, '0.00 "₫"'), "is not a number"),
        (book(120, "[$$-2009]0.00"), "is not a number"),
        (book(-120, '0.00" CR";0.00" DR"'), "is not a number"),
        (book(120, '[>100]0.00" CR";0.00'), "is not a number"),
    ],
    ids=named,
)
def test_it_is_held(data, why):
    assert why in outcomes(data)[-1]


@pytest.mark.parametrize(
    ("data", "read"),
    [
        (table("Total,Notes", "@,1245.00", "~,500"), ["1245.00 USD", "500.00 USD"]),
        (table("Weight,Total,Pieces", "@,1200,1245.00", "~,1200,500,3"), ["1245.00 USD", "500.00 USD"]),
        (table("PRO,Total,Notes", "@,4471902,500"), ["500.00 USD"]),
        (table("Total,Weight", "@,500,750"), ["500.00 USD"]),
        (table("Total,Weight", "@,500,245.25", "~,80,12.5"), ["500.00 USD", "80.00 USD"]),
        (table("Amount,Tax", "@,900,180.25"), ["1080.25 USD"]),
        (table("Carrier,Amount", "@,Total Freight,100", "@,Total Freight,20", "@,Total Freight,6"), ["126.00 USD"]),
        (table("Total", "@,-40.00", "", "Invoices", "~,9.00", title="Credit notes"), ["-40.00 USD", "9.00 USD"]),
        (table("Total,Type", "@,40.00,Credit", title="Credit notes"), ["-40.00 USD"]),
        (
            table("Total", "@,9.00", title="Invoices and credit notes\nCredits:,0.00\nTo be paid in 30 days"),
            ["9.00 USD"],
        ),
        (table("Amount,Dr/Cr", "@,100.00,CR", "~,20.00,Dr"), ["-100.00 USD", "20.00 USD"]),
        (table("Total,Transaction Type", "@,50.00,Credit Memo"), ["-50.00 USD"]),
        (table("Total,Country,Terms,Status,Paid,Balance", "@,5.00,CR,Credit,Open,0.00,75.00"), ["5.00 USD"]),
        (table("Total,Amount Due", "@,100.00,100.00", "~,20.00,"), ["100.00 USD", "20.00 USD"]),
        (table("Total,Tax,Amount Due", "@,100.00,20.00,120.00"), ["120.00 USD"]),
        (table("Total,Prepaid,Amount Due", "@,100.00,40.00,60.00"), ["60.00 USD"]),
        (table("Total", "@,1245.4999999999998"), ["1245.50 USD"]),
        (table("Total", "@,5.00", "", "All amounts in EUR"), ["5.00 EUR"]),
        (table("Total", "@,5.00", "Total EUR,,5.00"), ["5.00 EUR"]),
        (table("Total", "@,5.00", title="Invoices EUR"), ["5.00 EUR"]),
        (table("Total", "@,5.00", title="Currency,EUR"), ["5.00 EUR"]),
        (table("Total", "@,5.00", title="ALL AMOUNTS ARE IN COP"), ["5.00 COP"]),
        (table("Total ($)", "@,$5.00", title="Prices in Canadian dollars"), ["5.00 CAD"]),
        (table("Quantity,Unit Price", "@,2,2.50", title="Amounts in euros"), ["5.00 EUR"]),
        (table("Total,Curr", "@,5.00,", "~,6.00,GBP", title="Amounts in EUR unless stated"), ["5.00 EUR", "6.00 GBP"]),
        (table("Total,Currency", "@,5.00,CAD", "", "We have USD and CAD accounts"), ["5.00 CAD"]),
        (table("Total", "@,5.00", "", "Pay to our USD account"), ["5.00 USD"]),
        (table("Total", "@,5.00", title="TOP Euro Logistics\nINVOICES ALL DEPOTS\nEUR pallets"), ["5.00 USD"]),
        (table("Total", "@,5.00", "Total,,€5.00"), ["5.00 EUR"]),
        (book(sheet="EUR"), ["120.00 EUR"]),
        (book(sheet="ALL"), ["120.00 USD"]),
        (book(120, "[$COP] #,##0.00"), ["120.00 COP"]),
        (book(120, "[$HK$-C04]#,##0.00"), ["120.00 HKD"]),
        (book(120, "#,##0 [$Ft-40E]"), ["120.00 HUF"]),
        (book(120, "[$$-1009]#,##0.00"), ["120.00 CAD"]),
        (book(120, "[$$-409]#,##0.00;[Red]\\-[$$-409]#,##0.00"), ["120.00 USD"]),
        (book(120, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'), ["120.00 USD"]),
        (book(120, '#,##0.00" CR"'), ["-120.00 USD"]),
        (book(120, "\\(0.00\\)"), ["-120.00 USD"]),
        (book(120, '0.00" DR";0.00" CR"'), ["120.00 USD"]),
        (book(-120, '0.00" DR";0.00" CR"'), ["-120.00 USD"]),
        (book(1244.98755, '"$"#,##0.00'), ["1244.99 USD"]),
        (book(1244.5, "#,##0"), ["1244.50 USD"]),
    ],
    ids=named,
)
def test_it_is_read(data, read):
    assert outcomes(data) == read


def test_a_spec_can_say_that_a_column_or_a_footer_means_nothing():
    spec = "extends: csv/Invoice\ntable: {ignore: [Stage]}\nfields:\n  currency: {default: USD}\n"
    assert outcomes(table("Total,Stage", "@,5.00,Void", "", "We also have a CAD account"), spec) == ["5.00 USD"]


@pytest.mark.parametrize(("status", "kind"), [("Paid in full", "statement"), ("VOID", "cancellation")])
def test_a_payment_status_gives_the_kind(status, kind):
    [one] = assessed(table("Total,Payment Status", f"@,5.00,{status}"))
    assert json.loads(one.mapped.data)["kind"] == kind


def test_a_bill_with_no_total_is_held_if_its_rows_are_on_two_sheets():
    first, second = ([["Invoice #", "Invoice Date", "Amount"], ["A", DAY, amount]] for amount in (120, 30))
    assert ["only a part" in why for why in outcomes(workbook({"1": first, "2": second}))] == [True, True]
    assert outcomes(workbook({"1": first, "2": first})) == ["120.00 USD"] * 2


def test_a_long_number_format_is_refused():
    with pytest.raises(UnreadableError, match="a number format of more than 500 characters"):
        read_tables(book(120, "[$" * 5000))


def test_short_rows_count_at_the_width_of_their_header():
    data = table(",".join(f"c{at}" for at in range(98)), *["@"] * 200).encode()
    with pytest.raises(UnreadableError, match="more than the limit of 16,000 cells"):
        read_tables(data, options=ReadOptions(document_parts=1000))
