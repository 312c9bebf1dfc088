import csv
import re

import pytest

from crossdock.files.yaml_file import PlacedError
from crossdock.mapping.catalog import Catalog
from crossdock.syntax.display import lines_of, marks
from crossdock.syntax.issues import errors
from tests.syntax.bills import assessed, cii, cxml, data_of, ubl

SYNTAXES = pytest.mark.parametrize("write", [ubl, cii, cxml])


@pytest.mark.parametrize("text", [ubl(), ubl("FreightInvoice", code="780"), cii(), cxml()], ids=range(4))
def test_every_syntax_gives_the_same_invoice(text):
    data = data_of(text)

    core = [data[name] for name in ("invoiceNumber", "invoiceDate", "kind", "currency", "total", "purchaseOrder")]
    assert core == ["INV-7", "2026-09-14", "invoice", "EUR", "180.00", "PO-9"]
    assert [(line["quantity"], line["unit"], line["unitPrice"], line["amount"]) for line in data["lines"]] == [
        ("1", "EA", "50.00", "50.00"),
        ("2", "EA", "50.00", "100.00"),
    ]
    assert (data["parties"][0]["role"], data["parties"][0]["name"]) == ("seller", "Müller Fracht")
    assert (data["references"][0]["type"], data["references"][0]["value"]) == ("purchaseOrder", "PO-9")
    assert [tax["amount"] for tax in data["taxes"]] == ["30.00"]
    assert assessed(text).issues == []
    assert assessed(text).mapped.business_key == assessed(ubl()).mapped.business_key


@pytest.mark.parametrize(
    ("text", "kind", "total"),
    [
        (ubl(code="381"), "credit", "-180.00"),
        (ubl(code="384"), "correction", "180.00"),
        (ubl(due="-180"), "credit", "-180.00"),
        (ubl("CreditNote", code=""), "credit", "-180.00"),
        (ubl("CreditNote", code="380"), "credit", "-180.00"),
        (cii(code="381"), "credit", "-180.00"),
        (cii(code="384"), "correction", "180.00"),
        (cii().replace("<IssueD", "<PurposeCode>1</PurposeCode><IssueD"), "cancellation", "180.00"),
        (cii().replace("<IssueD", "<PurposeCode>5</PurposeCode><IssueD"), "correction", "180.00"),
        (cii(code="381").replace("<IssueD", "<PurposeCode>5</PurposeCode><IssueD"), "credit", "-180.00"),
        (cxml(says='purpose="creditMemo"', due="-180"), "credit", "-180.00"),
        (cxml(says='purpose="lineLevelCreditMemo"'), "credit", "-180.00"),
        (cxml(says='purpose="standard" operation="delete"'), "cancellation", "180.00"),
    ],
    ids=range(13),
)
def test_type_codes_decide_the_kind(text, kind, total):
    data = data_of(text)

    assert (data["kind"], data["total"]) == (kind, total)


@pytest.mark.parametrize(
    "text",
    [
        ubl(code="999"),
        cii(code="220"),
        cii(code=""),
        cxml(says='purpose="proForma"'),
        cxml(says='operation="update"'),
        cxml(says='isInformationOnly="maybe"'),
        cxml().replace("</NetAmount>", "</NetAmount><DepositAmount><Money>5</Money></DepositAmount>"),
    ],
    ids=range(7),
)
def test_what_may_not_be_an_invoice_to_pay_in_full_is_not_mapped(text):
    assert assessed(text).mapped.data is None


@SYNTAXES
@pytest.mark.parametrize(("field", "value"), [("due", "1.180,00"), ("date", "14/09/2026")])
def test_a_value_that_would_be_misread_is_an_error_with_its_place(write, field, value):
    assessment = assessed(write(**{field: value}))

    [(issue, span)] = marks(assessment.document, assessment.findings)
    assert issue.severity == "error"
    assert lines_of(assessment.document)[issue.position - 1][span.start : span.stop] == value


@SYNTAXES
@pytest.mark.parametrize("field", ["number", "date", "due"])
def test_an_invoice_without_its_number_date_or_total_is_not_conformant(write, field):
    assert [issue.code for issue in assessed(write(**{field: " "})).findings] == ["element_missing"]


@pytest.mark.parametrize(("name", "other"), [("PayableAmount", "18.00"), ("InvoiceTypeCode", "381")])
def test_two_totals_or_type_codes_are_an_error(name, other):
    text = ubl().replace(f"</cbc:{name}>", f"</cbc:{name}><cbc:{name}>{other}</cbc:{name}>")

    [issue] = assessed(text).findings
    assert "contradicts" in issue.message


def test_a_rule_for_each_line_points_at_the_line():
    assessment = assessed(ubl().replace("<cbc:ID>2</cbc:ID>", ""))

    [issue] = assessment.findings
    assert issue.message == "the spec requires cbc:ID, and this InvoiceLine has none"
    assert lines_of(assessment.document)[issue.position - 1].strip() == "<cac:InvoiceLine>"


def own_spec(folder, text, name="xml/Bill"):
    (folder / name).parent.mkdir()
    (folder / f"{name}.yaml").write_text(text)
    return Catalog.of_site(folder).checked()


def test_a_site_maps_a_carriers_own_xml(tmp_path):
    spec = (
        "standard: xml\nnamespaces: {c: 'urn:c'}\nfields: {pro: '@pro', fees: {from: c:Fee, type: amount, take: all}}"
    )

    data = data_of('<Bill xmlns="urn:c" pro="77"><Fee>1</Fee><Fee>2.5</Fee></Bill>', own_spec(tmp_path, spec))

    assert data == {"pro": "77", "fees": ["1.00", "2.50"]}


def test_a_site_relaxes_a_rule_by_its_element(tmp_path):
    catalog = own_spec(tmp_path, "extends: ubl/Invoice\nrules: {relax: [AccountingCustomerParty]}", "ubl/Invoice")

    [issue] = assessed(ubl().replace("AccountingCustomerParty", "Other"), catalog).findings

    assert issue.severity == "warning"


@pytest.mark.parametrize(("path", "cause"), [("a[b:c]", "prefix 'b'"), ("a//", "not XPath"), ("sum(a)", "not exact")])
def test_a_bad_path_is_reported_with_its_place(tmp_path, path, cause):
    with pytest.raises(PlacedError, match=cause) as raised:
        own_spec(tmp_path, f"standard: xml\nfields:\n  total: '{path}'")

    assert re.search(r"specs/xml/Bill.yaml\D+3", str(raised.value))


def test_the_public_example_has_729_due_and_adds_up(samples):
    text = (samples / "corpus/xml/ph-ubl__UBL-Invoice-2.1-Example.xml").read_bytes()

    assert (data_of(text)["total"], data_of(text)["prepaid"]) == ("729.00", "1000.00")
    assert assessed(text).issues == []


def test_public_xml_is_conformant_unless_it_lacks_an_amount_or_a_date(samples):
    with (samples / "corpus/MANIFEST.tsv").open() as manifest:
        files = [row["file"] for row in csv.DictReader(manifest, delimiter="\t") if row["file"].startswith("xml/")]

    found = {name: errors(assessed((samples / "corpus" / name).read_bytes()).findings) for name in files}

    assert {name: {issue.code for issue in issues} for name, issues in found.items() if issues} == {
        "xml/cxml__invoice_taxes_at_line.xml": {"element_missing"},
        "xml/cxml__invoice_taxes_at_total.xml": {"element_missing"},
        "xml/cxml__invoice_taxes_at_line_multiple_taxes.xml": {"invalid_date", "element_missing"},
    }


@pytest.mark.parametrize(
    "text", [ubl("CreditNote", due="-180"), ubl(code="381", due="-180"), cii(code="381", due="-180")]
)
def test_a_credit_of_a_negative_amount_is_not_guessed_at(text):
    mapped = assessed(text).mapped

    assert (mapped.data, mapped.number) == (None, "INV-7")
    assert "a credit of -180.00 could be money that is credited, or money that is owed" in mapped.issues[0].message
