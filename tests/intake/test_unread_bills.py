import pytest

from crossdock.records import members
from crossdock.simulation.containers import pdf, zipped
from crossdock.simulation.documents import freight_invoice, interchange
from tests.containers.inputs import PNG
from tests.examples.resaving import workbook

BILL, SCAN, TABLE = interchange([freight_invoice("INV-4711")]), pdf({}), b"Rechnung,Betrag\n4712,90.00\n"
HYBRID = pdf({"factur-x.xml": BILL, "hours.csv": TABLE})
DOUBTFUL = {"invoice-4712.pdf": SCAN, "more.csv": TABLE, "more.xlsx": workbook([["Rechnung", "Betrag"], ["4713", "5"]])}
ACCOUNTED_FOR = {
    "POD inv_4711.pdf": SCAN,
    "INV-4711/detail.csv": TABLE,
    "pdf/invoice.pdf": SCAN,
    "__MACOSX/._a.pdf": b"\0\x05\x16\x07",
    "logo.png": PNG,
    "hybrid.pdf": HYBRID,
}


@pytest.mark.parametrize(
    ("data", "doubtful"),
    [(zipped({"invoice.edi": BILL} | DOUBTFUL | ACCOUNTED_FOR), [*DOUBTFUL]), (HYBRID, [])],
    ids=["zip", "PDF"],
)
async def test_a_pdf_or_table_that_goes_with_no_document_is_marked(unattended, data, doubtful):
    first, *_ = await unattended.deliver(data)

    held = await unattended.site.records.read(members.of_delivery, first.delivery)

    assert first.status == "accepted"
    assert {one.name: one.kind for one in held if one.error} == dict.fromkeys(doubtful, "attachment")
