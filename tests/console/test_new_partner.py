import pytest

from console import new_site
from crossdock.config.loading import load_config
from crossdock.credentials import certificates
from crossdock.simulation.documents import freight_invoice, interchange, purchase_order
from tests.as2.parties import key
from tests.command import crossdock
from tests.harness import json_lines

INVOICE = interchange([freight_invoice("W-1")], sender="02/WXYZ")
ORDER = interchange([purchase_order("P-1")], kind="850", sender="02/WXYZ")


@pytest.fixture
def root(tmp_path):
    new_site.create(tmp_path)
    return tmp_path


def add(root, sample, *options, name="wxyz"):
    (root / "sample.edi").write_bytes(sample)
    return crossdock("partner", "add", name, "--sample", "sample.edi", *options, cwd=root)


def files(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file() and path.name != "sample.edi"}


def test_a_partner_is_added_last_and_what_is_approved_goes_to_the_only_destination(root):
    before = (root / "crossdock.yaml").read_text()

    assert add(root, INVOICE + ORDER).returncode == 0

    assert (root / "crossdock.yaml").read_text().startswith(before)
    routes = load_config(root).partners["wxyz"].routes
    assert [(route.document, route.action, route.on_approve) for route in routes] == [
        ("210", None, ("audit",)),
        ("850", None, ("audit",)),
    ]
    assert [one["partner"] for one in json_lines(crossdock("partner", "list", "--json", cwd=root))] == ["abcd", "wxyz"]


def test_a_partner_that_would_not_load_changes_nothing(root):
    before = files(root)

    assert add(root, INVOICE, "--action", "nowhere").returncode == 1
    assert add(root, INVOICE, name="../up").returncode == 1
    assert files(root) == before


def test_an_as2_partner_is_ready_to_send_and_to_be_answered(root):
    certificates.save(root / "theirs.crt", [key("WXYZ").certificate])

    add(root, INVOICE, "--as2-id", "WXYZ", "--as2-url", "https://wxyz.example/as2", "--as2-certificate", "theirs.crt")

    config = load_config(root)
    assert certificates.certificates_in(*config.as2_outbound("wxyz").certificates) == (key("WXYZ").certificate,)
    assert (config.as2_senders, config.partners["wxyz"].inbound.sftp) == ({"WXYZ": "wxyz"}, None)
    sheet = crossdock("partner", "sheet", "wxyz", "--host", "edi.example.com", cwd=root).stdout
    assert b"http://edi.example.com:4080/as2" in sheet


def test_a_sample_with_a_quirk_gets_a_spec_of_its_own_to_adapt(root):
    done = add(root, INVOICE.replace(b"*124500**2026", b"*1245.00**2026"), "--currency", "USD")

    assert b"B307" in done.stdout
    spec = root / "specs/wxyz-210.yaml"
    spec.write_text(spec.read_text().replace("# segments:\n# ", "segments:\n"))
    [checked] = json_lines(crossdock("check", "sample.edi", "--json", cwd=root))
    assert (checked["conformant"], checked["data"]["total"], checked["data"]["currency"]) == (True, "1245.00", "USD")


def test_with_no_sample_a_partner_gets_its_ids_and_a_route_for_every_type(root):
    assert crossdock("partner", "add", "wxyz", "--id", "02/WXYZ", "--action", "audit", cwd=root).returncode == 0
    assert crossdock("partner", "add", "pqrs", "--document", "210", "--document", "Invoice", cwd=root).returncode == 0

    config = load_config(root)
    assert [str(one.identity) for one in config.partners["wxyz"].ids] == ["02/WXYZ"]
    routes = [(one.document, one.acknowledge) for key in ("wxyz", "pqrs") for one in config.partners[key].routes]
    assert routes == [("*", True), ("210", True), ("Invoice", False)]


def test_each_sender_in_a_vans_file_becomes_a_partner_that_the_van_carries(root):
    senders = ("02/VAAA", "02/VBBB", "ZZ/VBBB", "02/ABCD")
    sample = b"".join(interchange([freight_invoice(sender[:2])], sender=sender) for sender in senders)

    assert add(root, sample, "--action", "audit", "--currency", "USD", name="van").returncode == 0

    partners = load_config(root).partners
    assert (partners["van"].carries, partners["van"].ids, partners["van"].routes) == (("vaaa", "vbbb", "abcd"), (), ())
    assert [(len(partners[key].ids), partners[key].currency) for key in ("vaaa", "vbbb")] == [(1, "USD"), (2, "USD")]
    assert crossdock("ack", "sample.edi", "--partner", "van", cwd=root).stdout.count(b"AK9*A") == 4


def test_one_company_may_keep_several_ids(root):
    add(root, INVOICE + interchange([freight_invoice("W-2")], sender="01/123456789"), "--no-van")

    assert len(load_config(root).partners["wxyz"].ids) == 2


def test_a_table_as_a_sample_is_routed_and_says_what_it_needs(root):
    said = add(root, b"Invoice No,Invoice Date,Total\nA,03/04/2026,5.00\n").stdout

    assert b"give the partner a `date_format`" in said
    assert [(one.document, one.spec) for one in load_config(root).partners["wxyz"].routes] == [("Invoice", None)]


def test_a_table_of_other_columns_starts_a_spec_in_which_to_name_them(root):
    add(root, b"Beleg;Datum;Total\nA;03.04.2026;5,00\n", "--date-format", "DD.MM.YYYY")
    spec = root / "specs/wxyz-Invoice.yaml"
    fields = spec.read_text().partition("# fields:")[2].replace("#", "").splitlines()
    assert fields[1:] == [f"   {name}: {{from: }}" for name in ("invoiceNumber", "invoiceDate", "shipmentId")]

    spec.write_text(spec.read_text() + "fields:\n  invoiceNumber: {from: Beleg}\n  invoiceDate: {from: Datum}\n")

    [bill] = json_lines(crossdock("check", "sample.edi", "--partner", "wxyz", "--json", cwd=root))
    assert (bill["data"]["invoiceDate"], bill["data"]["total"]) == ("2026-04-03", "5.00")
