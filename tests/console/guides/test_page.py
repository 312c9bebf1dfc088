import pytest
from lxml import html

from console.guides.page import page_of
from crossdock.mapping.catalog import Catalog
from tests.command import crossdock
from tests.console.guides.schemas import x12_schema
from tests.manual import ROOT
from tests.mapping.documents import BUILT_IN, own_spec

SUPPLIER = ROOT / "examples/supplier"


def words(page):
    """Its text, once its links are known to lead somewhere in it."""
    tree = html.fromstring(page)
    assert {link.removeprefix("#") for link in tree.xpath("//@href | //@src")} <= set(tree.xpath("//@id"))
    return " ".join(" ".join(tree.body.itertext()).split())


@pytest.mark.parametrize("name", [name for name in BUILT_IN.names if name != "generic"])
def test_every_built_in_spec_has_a_page(name):
    assert BUILT_IN.get(name).file.title in words(page_of(BUILT_IN.get(name)))


def test_the_page_states_the_rules_by_segment():
    said = words(crossdock("guide", "print", "larkmoor/850", "--site", SUPPLIER).stdout)

    assert "N1 loop with N101 = ST Ship to Required 1" in said
    assert r"When BEG02 = SA : required; matches \d{4} . A store number has four digits. Conditional" in said
    assert "DS shipped straight to a customer" in said
    assert "Where PO106 = UP: a GTIN" in said
    assert "A level O holds only T or P." in words(page_of(Catalog.of_site(SUPPLIER / "specs").get("larkmoor/856")))


def test_an_imported_schema_prints_with_its_notes(tmp_path):
    (tmp_path / "it.xsd").write_text(x12_schema())
    crossdock("guide", "import", "it.xsd", "--as", "it", cwd=tmp_path)
    crossdock("guide", "print", "it", "--output", "it.html", cwd=tmp_path)
    said = words((tmp_path / "it.html").read_bytes())

    assert ("Trial <set> (004010)" in said, "ZP07 needs at least one of ZP02 and ZP05." in said) == (True, True)


def test_a_guide_for_json_is_a_table_of_paths():
    spec = own_spec("standard: json\nguide: {lines: {occurs: 1..9, each: {sku: {length: 4, note: <b>ours</b>}}}}")

    assert "lines Occurs 1 to 9 times. Required lines.sku <b>ours</b>. Optional 4" in words(page_of(spec))


@pytest.mark.parametrize(("name", "said"), [("generic", b"no guide to print"), ("x12/000", b"not found")])
def test_a_spec_with_no_guide_says_so(name, said):
    assert said in crossdock("guide", "print", name).stderr


def test_a_page_for_a_partner_has_our_name_and_the_release_with_its_lengths():
    def page(*more):
        return words(crossdock("guide", "print", "larkmoor/850", "--site", SUPPLIER, *more).stdout)

    plain, theirs = page(), page("--partner", "larkmoor")

    assert ("guide of Fernway Foods" in plain, "release 0" in plain) == (True, False)
    assert "of Fernway Foods, for Larkmoor Stores" in theirs
    assert ("release 004010" in theirs, "Your group id LARKMOOR" in theirs) == (True, True)
    assert "FTX04.1 Text Optional an up to 70" in words(page_of(BUILT_IN.get("edifact/ORDERS")))
