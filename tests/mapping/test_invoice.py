import pytest

from crossdock.errors import CrossdockError
from crossdock.mapping.composing import write_document
from crossdock.mapping.fields import MappingError
from crossdock.mapping.invoice import complete
from tests.mapping.documents import BUILT_IN, read_back, reading, shown, write_body

GOODS = "BIG*20260301*I1*****{}*{}~IT1*1*2*EA*5.00~SAC*A*C310***100~TDS*950~TXI*ST*0.50~CTT*1"
FREIGHT = "B3**I1**PP**20260301*{}*{}***ABCD~LX*1~L1****{}"


@pytest.mark.parametrize(
    ("big07", "big08", "kind", "total"),
    [
        ("", "", "invoice", "9.50"),
        ("DI", "00", "invoice", "9.50"),
        ("CN", "", "credit", "-9.50"),
        ("CR", "00", "credit", "-9.50"),
        ("CR", "05", "credit", "-9.50"),
        ("CO", "", "correction", "9.50"),
        ("DI", "05", "correction", "9.50"),
        ("DI", "01", "cancellation", "9.50"),
        ("CR", "01", "cancellation", "9.50"),
    ],
)
def test_an_810_says_its_kind_and_is_written_as_it_came(big07, big08, kind, total):
    found = reading("810", GOODS.format(big07, big08))
    assert (found.mapped.kind, found.mapped.total, found.messages) == (kind, total, [])
    again = read_back(BUILT_IN.get("x12/810"), found.data).data
    assert again | {"typeCode": big07 or None} == found.data


@pytest.mark.parametrize(("big07", "big08"), [("ZZ", ""), ("", "ZZ")])
def test_an_unknown_code_is_never_taken_for_an_invoice_to_pay(big07, big08):
    assert reading("810", GOODS.format(big07, big08)).data is None


@pytest.mark.parametrize(
    ("amount", "b308", "kind"),
    [(900, "", "invoice"), (-900, "", "credit"), (900, "CA", "cancellation"), (900, "BD", "correction")],
)
def test_a_210_says_its_kind_and_is_written_as_it_came(amount, b308, kind):
    text, spec = FREIGHT.format(amount, b308, amount), BUILT_IN.get("x12/210")
    found = reading("210", text)
    assert (found.mapped.kind, found.mapped.total) == (kind, f"{amount / 100:.2f}")
    assert shown(spec, write_body(spec, found.data)) == text


def test_a_credit_changes_every_sign_and_writing_changes_them_back():
    text, spec = GOODS.format("CR", "").replace("CR*~", "CR~"), BUILT_IN.get("x12/810")
    data = reading("810", text).data
    (line,), (tax,) = data["lines"], data["taxes"]
    assert (line["amount"], line["charges"][0]["amount"], tax["amount"]) == ("-9.00", "1.00", "-0.50")
    assert shown(spec, write_body(spec, data)) == text


@pytest.mark.parametrize(("kind", "total"), [("credit", "5.00"), ("invoice", "-5.00")])
def test_a_total_whose_sign_contradicts_its_kind_is_not_written(kind, total):
    with pytest.raises(CrossdockError, match=r"kind is|total is"):
        write_body(
            BUILT_IN.get("x12/810"), {"invoiceNumber": "1", "invoiceDate": "2026-03-01", "kind": kind, "total": total}
        )


@pytest.mark.parametrize(("basis", "amount"), [("", "600.00"), ("TM", "0.60"), ("LD", "50.00"), ("PP", None)])
def test_a_line_s_amount_follows_the_basis_of_its_price(basis, amount):
    assert reading("810", f"BIG*20260301*I1~IT1*1*120*EA*5*{basis}~TDS*1").data["lines"][0]["amount"] == amount


@pytest.mark.parametrize(
    ("rest", "adds_up"),
    [
        ("TDS*1300", True),
        ("TDS*1400", False),
        ("TDS*1300~SAC*C*G830***300", True),
        ("TDS*1300~SAC*C*D240***300", False),
        ("TDS*1380~SAC*C*H850***80~TXI*ST*.8", True),
    ],
)
def test_a_total_is_checked_allowing_for_what_the_summary_restates(rest, adds_up):
    assert (reading("810", f"BIG*20260301*I1~IT1*1*2*EA*5~SAC*C*G830***300~{rest}").messages == []) == adds_up


@pytest.mark.parametrize(
    ("kind", "gross", "total"),
    [("invoice", "30.00", "20.00"), ("credit", "30.00", "-20.00"), ("credit", "-30.00", "-20.00")],
)
def test_a_prepayment_is_taken_from_a_gross_total(kind, gross, total):
    invoice = {"kind": kind, "total": None, "grossTotal": gross, "prepaid": "10.00"}
    complete(invoice, "eur")
    assert (invoice["total"], invoice["currency"]) == (total, "EUR")


def test_an_invoice_with_neither_total_is_not_mapped():
    with pytest.raises(MappingError, match="no total"):
        complete({"kind": "invoice", "total": None, "grossTotal": None}, None)


def test_a_correction_is_written_as_a_replacement_and_a_line_gets_no_unit_that_it_was_not_given():
    spec, line = BUILT_IN.get("x12/810"), {"quantity": "2", "unitPrice": "5.00"}
    data = {"invoiceNumber": "1", "invoiceDate": "2026-03-01", "kind": "correction", "total": "10.00", "lines": [line]}
    assert shown(spec, write_document(spec, data).body).startswith("BIG*20260301*1******05~IT1**2**5.00~")
