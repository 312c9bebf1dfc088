import json

import pytest

from tests.mapping.arithmetic.syntaxes import (
    amounts,
    cii_invoice,
    cii_line,
    euros,
    invoic,
    read_file,
    tag,
    ubl_charge,
    ubl_invoice,
    ubl_line,
)
from tests.mapping.documents import own_spec, reading


def goods(rest, kind=""):
    return reading("810", f"BIG*20260301*I1*****{kind}~{rest}")


def edifact(rest, currency="CUX+2:EUR:4"):
    return invoic(f"BGM+380+I1+9~DTM+137:20260301:102~{currency}~{rest}")


def freight(total, rest, says="", spec="210"):
    return reading(spec, f"B3**I1**PP**20260301*{total}*{says}***ABCD~{rest}")


def sums(found):
    """The total, then the amounts of the lines, charges and taxes, and why anything is not counted."""
    data = found.data
    assert found.mapped.imbalance is None
    listed = (" ".join(filter(None, amounts(data[name]))) for name in ("lines", "charges", "taxes"))
    return data["total"], *listed, " ".join(one["reason"] for one in data.get("uncounted", ()))


def tax_total(amount, *parts, name="cac:TaxTotal", currency="EUR"):
    inner = (tag("cac:TaxSubtotal", euros("cbc:TaxAmount", part)) for part in parts)
    return tag(name, euros("cbc:TaxAmount", amount, currency), *inner)


TEN = "IT1*1*2*EA*5"
LINE = "LIN+1~MOA+203:200~UNS+S"
PRICED = tag("cbc:InvoicedQuantity", 1) + tag("cac:Price", euros("cbc:PriceAmount", 200))


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        (f"{TEN}~SAC*A*C310****3*20~TDS*800", ("8.00", "8.00", "", "", "")),
        (f"{TEN}~SAC*A*C310****3*20~SAC*A*F800****3*50~TDS*400", ("4.00", "4.00", "", "", "")),
        (f"{TEN}~SAC*A*C310******.5~TDS*900", ("9.00", "9.00", "", "", "")),
        (f"{TEN}~TDS*1100~SAC*C*D240****3*10", ("11.00", "10.00", "1.00", "", "")),
        (f"{TEN}~TDS*1000~SAC*A*C310***100*******03", ("10.00", "10.00", "", "", "settledApart")),
        (f"{TEN}~TDS*900~SAC*A*C310***100*******01", ("9.00", "10.00", "-1.00", "", "")),
        (f"{TEN}~TDS*900~SAC*A*C310***-100", ("9.00", "10.00", "-1.00", "", "")),
        (f"{TEN}~TDS*1100~SAC*A*C310***-100", ("11.00", "10.00", "1.00", "", "")),
        (f"{TEN}~SAC*C*G830***300~TDS*1300~SAC*C*G830***300", ("13.00", "13.00", "", "", "subtotal")),
        (f"{TEN}~SAC*C*G830***300~TDS*1600~SAC*C*G830***300", ("16.00", "13.00", "3.00", "", "")),
        (f"{TEN}~TDS*1080~SAC*C*H850***80~TXI*ST*.8", ("10.80", "10.00", "", "0.80", "restated")),
        (f"{TEN}~TDS*1130~TXI*GS*.5~TXI*SP*.8~TXI*TX*1.3", ("11.30", "10.00", "", "0.50 0.80", "subtotal")),
        (f"{TEN}~TDS*1130~TXI*GS*.5~TXI*TX*1.3", ("11.30", "10.00", "", "1.30", "restated")),
        (f"{TEN}~TDS*1000~TXI*ST*.8*****O", ("10.00", "10.00", "", "", "information")),
        (f"{TEN}~TXI*ST*.8~TDS*1110~TXI*ST*.3", ("11.10", "10.00", "", "0.30 0.80", "")),
        (f"{TEN}~SLN*1**I~SAC*C*G830***300~TDS*1300", ("13.00", "13.00", "", "", "")),
        ("IT1*1*3*EA*.333~IT1*2*3*EA*.333~IT1*3*3*EA*.333~TDS*299", ("2.99", "1.00 1.00 1.00", "", "", "")),
        ("IT1*1*-2*EA*5~TDS*-1080~TXI*ST*.8", ("-10.80", "-10.00", "", "-0.80", "")),
    ],
)
def test_the_sums_decide_how_an_810_is_read(rest, expected):
    assert sums(goods(rest)) == expected


@pytest.mark.parametrize("rest", ["IT1*1*-2*EA*5~TDS*1000", f"{TEN}~TDS*-1000", f"{TEN}~TDS*1000"])
def test_a_credit_s_code_gives_its_direction_wherever_the_signs_are(rest):
    assert sums(goods(rest, "CR")) == ("-10.00", "-10.00", "", "", "")


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("LIN+1~QTY+47:2~PRI+AAA:45~ALC+A~MOA+8:10~UNS+S~MOA+77:90", ("90.00", "90.00", "", "", "")),
        ("LIN+1~QTY+47:2~PRI+AAA:45~ALC+A~MOA+8:10~UNS+S~MOA+77:80", ("80.00", "80.00", "", "", "")),
        ("ALC+F~MOA+8:5~ALC+K~MOA+8:7~" + LINE + "~MOA+77:202", ("202.00", "200.00", "-5.00 7.00", "", "")),
        ("ALC+A++1~MOA+8:5~" + LINE + "~MOA+77:200", ("200.00", "200.00", "", "", "settledApart")),
        ("ALC+A~PCD+1:3~" + LINE + "~MOA+77:194", ("194.00", "200.00", "-6.00", "", "")),
        ("ALC+G~PCD+1:3~" + LINE + "~MOA+77:200", ("200.00", "200.00", "", "", "")),
        ("ALC+C~MOA+8:5~" + LINE + "~MOA+77:212~ALC+C~MOA+8:7", ("212.00", "200.00", "5.00 7.00", "", "")),
        (LINE + "~MOA+77:230~MOA+64:30", ("230.00", "200.00", "30.00", "", "")),
        (LINE + "~MOA+77:238~MOA+176:38", ("238.00", "200.00", "", "38.00", "")),
        (LINE + "~MOA+77:238~MOA+124:30~MOA+124:8", ("238.00", "200.00", "", "38.00", "")),
        (
            LINE + "~MOA+77:238~TAX+7+VAT~MOA+124:400:NOK~MOA+124:38:EUR",
            ("238.00", "200.00", "", "38.00", "otherCurrency"),
        ),
        (
            LINE + "~MOA+77:238~TAX+7+VAT~MOA+124:400:NOK~TAX+7+VAT~MOA+124:38",
            ("238.00", "200.00", "", "38.00", "otherCurrency"),
        ),
        (LINE + "~MOA+77:2100:NOK~MOA+77:200:EUR", ("200.00", "200.00", "", "", "")),
        (LINE + "~MOA+77:200~MOA+113:20~MOA+113:20~MOA+113:5", ("155.00", "200.00", "", "", "")),
        (LINE + "~MOA+9:150~MOA+113:20~MOA+113:30~MOA+113:50", ("150.00", "200.00", "", "", "")),
        (LINE + "~MOA+77:150~MOA+113:50", ("150.00", "200.00", "", "", "")),
        ("LIN+1~MOA+203:200~LIN+2+++1:1~MOA+203:120~UNS+S~MOA+77:200", ("200.00", "200.00", "", "", "restated")),
    ],
)
def test_the_sums_decide_how_an_invoic_is_read(rest, expected):
    assert sums(edifact(rest)) == expected


@pytest.mark.parametrize(
    ("due", "inner", "expected"),
    [
        (238, [tax_total(38, 30, 8), tax_total(38)], ("238.00", "200.00", "", "30.00 8.00", "subtotal")),
        (238, [tax_total(38), tax_total(400, currency="NOK")], ("238.00", "200.00", "", "38.00", "otherCurrency")),
        (
            208,
            [tax_total(38), tax_total(30, name="cac:WithholdingTaxTotal")],
            ("208.00", "200.00", "", "38.00 -30.00", ""),
        ),
        (
            238,
            [tax_total(38), tax_total(30, name="cac:WithholdingTaxTotal")],
            ("238.00", "200.00", "", "38.00", "information"),
        ),
    ],
)
def test_the_sums_decide_how_a_ubl_invoice_s_taxes_are_read(due, inner, expected):
    assert sums(ubl_invoice(due, *inner, ubl_line(200))) == expected


@pytest.mark.parametrize(("amount", "allowance"), [(193, "-7.00"), (207, "7.00")])
def test_a_line_s_own_sum_shows_what_a_negative_allowance_means(amount, allowance):
    found = ubl_invoice(amount, ubl_line(amount, PRICED, ubl_charge(-7, False)))
    assert (amounts(found.data["lines"][0]["charges"]), found.mapped.imbalance) == ([allowance], None)


@pytest.mark.parametrize("factor", ["5", "0.05"])
def test_a_factor_is_given_as_a_percentage(factor):
    found = ubl_invoice(190, ubl_charge(10, False, tag("cbc:MultiplierFactorNumeric", factor)), ubl_line(200))
    assert found.data["charges"][0]["percent"] == "5"


def test_a_group_of_lines_is_not_counted_beside_them():
    def line(amount, status):
        return cii_line(amount, tag("AssociatedDocumentLineDocument", tag("LineStatusReasonCode", status)))

    lines = line(70, "GROUP") + line(50, "DETAIL") + line(20, "DETAIL") + line(9, "INFORMATION")
    found = cii_invoice(lines, "", tag("DuePayableAmount", 70))
    assert sums(found) == ("70.00", "50.00 20.00", "", "", "subtotal information")
    assert found.data["uncounted"][0]["item"]["amount"] == "70.00"


@pytest.mark.parametrize(
    ("total", "rest", "says", "lines"),
    [
        (7000, "LX*1~L1*1***10000****400~L1*2***3000****DSC", "", ["70.00"]),
        (7000, "LX*1~L1*1***10000~L3*****10000**3000", "", ["100.00"]),
        (12500, "LX*1~L1*1***10000~L3*****12500*2500", "", ["100.00"]),
        (11000, "LX*1~L1*1***10000****400~L1*2***1000****FUE~LX*2~L1*3***11000", "", ["110.00", "0.00"]),
        (1500, "LX*1~L1*1***10000", "BD", ["100.00"]),
        (0, "LX*1~L1*1***10000", "CA", ["100.00"]),
        (7000, "LX*1~L5*1*Paper", "", [None]),
    ],
)
def test_an_honest_carrier_s_bill_adds_up(total, rest, says, lines):
    found = freight(total, rest, says)
    assert (amounts(found.data["lines"]), found.mapped.imbalance) == (lines, None)


def test_an_ocean_bill_may_ask_only_for_what_is_collect():
    found = freight(5000, "LX*1~L3*1~L1*1***90000*******P~C3*USD~L1*2***5000*******C~C3*USD", spec="310")
    assert (sums(found), found.data["currency"]) == (("50.00", "", "50.00", "", "settledApart"), "USD")


@pytest.mark.parametrize(
    "found",
    [
        goods("IT1*1*2*CA*5*PP~TDS*77700"),
        goods(f"{TEN}~IT1*2*3*EA~TDS*77700"),
        goods(f"{TEN}~TDS*1050~TXI*ST**8"),
        goods("TDS*1000"),
        goods("CUR*SE*JPY~IT1*1*3*EA*33.3~TDS*10000"),
        edifact(LINE.replace("200", "199.62") + "~MOA+77:200", "CUX+2:SEK:4"),
    ],
    ids=["by the pound", "no price", "a tax's rate alone", "no lines", "yen", "whole crowns"],
)
def test_what_is_not_known_or_is_rounded_is_not_held_against_a_bill(found):
    assert (found.data is not None, found.mapped.imbalance) == (True, None)


@pytest.mark.parametrize(
    ("found", "says"),
    [
        (goods("IT1*1*-2*EA*5~TDS*1000"), "come to -10.00"),
        (goods(f"{TEN}~TDS*-1000"), "come to 10.00"),
        (goods(f"{TEN}~TDS*1005"), "come to 10.00"),
        (goods("IT1*1*4*LB*2.5*PP~IT1*2*0*EA~TDS*9000"), "come to 10.00"),
        (goods(f"{TEN}~TDS*1260~TXI*TX*1.3~TXI*GS*.5~TXI*SP*.8"), "come to 11.30"),
        (freight(10000, "C3*USD~LX*1~L1*1***10000****************CAD"), "parts are in 'CAD'"),
        (freight(90000, "L3*****9000"), "the gross total is 90.00"),
        (freight(20000, "LX*1~L0*1~L1*1***10000~L3*****10000~L1*1***10000", spec="310"), "the gross total is 100.00"),
        (edifact("LIN+1~QTY+47:4~PRI+AAA:25~CUX+2:USD~UNS+S~MOA+77:100"), "parts are in 'USD'"),
        (edifact("ALC+C~MOA+8:30~" + LINE + "~MOA+77:730~MOA+259:500"), "come to 230.00"),
        (cii_invoice("", "", tag("GrandTotalAmount", 120) + tag("DuePayableAmount", 1200)), "gross total is 120.00"),
        (cii_invoice("", "", euros("DuePayableAmount", 120, "USD")), "the total is in USD"),
        (goods(f"{TEN}~TDS*10", "DR"), "come to 10.00"),
        (goods(f"{TEN}~TDS*1160~TXI*TX*.8~TXI*ST**8"), "come to 10.80"),
        (goods(f"{TEN}~TDS*1300~AMT*3*3"), "come to 7.00"),
        (edifact(LINE + "~MOA+9:283.22~MOA+176:38~TAX+7+VAT+++:::19"), "come to 238.00"),
        (edifact("LIN+1~MOA+203:200~LIN+2+++1:1~QTY+47:12~UNS+S~MOA+9:9000"), "come to 200.00"),
        (edifact("LIN+1~MOA+203:200~LIN+2~QTY+47:12~UNS+S~MOA+79:230~MOA+9:9000"), "come to 230.00"),
        (edifact("UNS+S~MOA+9:1100::11", "CUX+2:EUR:4+3:SEK:11"), "the total is in SEK"),
        (goods(f"{TEN}~SAC*A*C310***100~TDS*1000"), "come to 9.00"),
        (goods(f"{TEN}~TDS*1100~SAC*A*C310***100"), "come to 9.00"),
        (goods(f"{TEN}~TDS*1000~TXI*ST*.8"), "come to 10.80"),
        (goods(f"{TEN}~TDS*1090~TXI*CG*.9*9~TXI*SG*.9*9"), "come to 11.80"),
        (goods(f"{TEN}~TDS*9000~TXI*ST**8"), "come to 10.00"),
        (goods(f"{TEN}~TDS*1000~AMT*3*4"), "less what is prepaid, come to 6.00"),
        (goods(f"CUR*SE*USD~{TEN}~CUR*SE*CAD~TDS*1000"), "parts are in 'CAD'"),
        (goods("TDS*1000~SAC*A*C310***-100"), "could lower or raise"),
        (freight(10500, "LX*1~L1*1***10000~LX*2~L0*2*******4"), "come to 100.00"),
        (freight(20000, "LX*1~L1*1***10000", "BD"), "come to 100.00"),
        (edifact("ALC+C~MOA+8:30~" + LINE + "~MOA+77:260~MOA+259:30"), "come to 230.00"),
        (edifact(LINE + "~MOA+77:200~MOA+113:20~MOA+113:30~MOA+113:50"), "may be the sum of the others"),
        (edifact(LINE + "~MOA+77:200~MOA+113:500:NOK"), "prepayment is in another currency"),
        (edifact(LINE + "~MOA+9:2100:NOK"), "parts are in 'EUR'"),
        (edifact("UNS+S~MOA+9:200~MOA+9:300"), "two totals"),
        (ubl_invoice(200, ubl_line(200, currency="NOK")), "parts are in 'NOK'"),
        (ubl_invoice(200, ubl_line(200, ubl_charge(-7, False))), "could lower or raise"),
    ],
)
def test_a_bill_that_does_not_add_up_says_why(found, says):
    assert says in found.mapped.imbalance
    assert not found.errors


def test_the_currency_may_be_on_the_lines_alone():
    assert goods(f"{TEN}~CUR*SE*MXN~{TEN}~CUR*SE*MXN~TDS*2000").data["currency"] == "MXN"
    differing = goods(f"{TEN}~CUR*SE*MXN~{TEN}~CUR*SE*USD~TDS*2000")
    assert differing.data is None
    assert "'MXN' and 'USD'" in differing.messages[0]


def test_the_currency_is_that_of_the_amount_that_is_taken():
    data = edifact("UNS+S~MOA+77:1100:SEK~MOA+9:100", "CUX+2:EUR").data
    assert (data["total"], data["currency"]) == ("100.00", "EUR")


def test_the_tax_of_a_line_that_is_not_counted_is_still_listed():
    found = edifact("LIN+1~MOA+203:100~LIN+2+++1:1~MOA+203:100~TAX+7+VAT~MOA+124:19~UNS+S~MOA+9:119")
    assert sums(found) == ("119.00", "100.00", "", "19.00", "restated")


@pytest.mark.parametrize(
    ("spec", "text", "expected"),
    [
        ("fields: {prepaid: }", "UNS+S~MOA+77:100~MOA+113:30", ("100.00", "EUR")),
        ("fields: {currency: {from: [], default: GBP}}", "UNS+S~MOA+77:100", ("100.00", "GBP")),
        ("parts: {charges: {fields: {percent: ALC05.1}}}", "ALC+C++++FC~MOA+8:5~UNS+S~MOA+77:100", ("100.00", "EUR")),
    ],
)
def test_a_site_s_own_fields_overrule_the_figures(spec, text, expected):
    own = own_spec(f"extends: edifact/INVOIC\n{spec}")
    mapped = reading(own, f"BGM+380+I1+9~DTM+137:20260301:102~CUX+2:EUR:4~{text}").mapped
    assert (mapped.total, mapped.currency, mapped.issues) == (*expected, [])


@pytest.mark.parametrize(
    ("more", "prepaid", "taxes"),
    [({"total": 120, "tax": 20}, None, ["20.00"]), ({"total": 100, "amountDue": 30, "tax": {"id": "x"}}, "70.00", [])],
)
def test_a_json_bill_may_give_its_tax_as_one_number_and_leave_its_payments_out(more, prepaid, taxes):
    found = read_file(
        json.dumps({"invoiceNumber": "1", "invoiceDate": "2026-03-01", "lines": [{"amount": 100}]} | more)
    )
    assert (found.messages, found.data["prepaid"], amounts(found.data["taxes"])) == ([], prepaid, taxes)


@pytest.mark.parametrize(
    ("amount", "rest", "is_held"),
    [
        (1250, "PRI+AAA:12.50", True),
        (1240, "PRI+AAA:12.50", False),
        (1250, "PRI+AAA:0", False),
        (1250, "PRI+AAA:12.50:::10", False),
        (1250, "PRI+AAA:12.50:::1:KGM", False),
        (1250, "PRI+AAB:12.50~ALC+C~MOA+8:1125", False),
    ],
)
def test_a_line_of_ten_times_its_price_is_held_unless_something_could_explain_it(amount, rest, is_held):
    found = edifact(f"LIN+1~QTY+47:10:PCE~MOA+203:{amount}~{rest}~UNS+S~MOA+77:{amount}")

    assert found.mapped.imbalance == ("a line's amount is 1250.00, but 10 at 12.50 is 125.00" if is_held else None)
