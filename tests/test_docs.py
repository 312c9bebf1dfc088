"""The manual's examples, put to the real loaders."""

import re

import pytest
from msgspec.json import decode

from crossdock.assessment.plan import Plan
from crossdock.assessment.stages import assess
from crossdock.config.loading import parse_config
from crossdock.files import yaml_file
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.lookups import Lookups
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.syntax.reader import read
from crossdock.transforms import running
from crossdock.transforms.transform import Transform
from tests.manual import PAGES, blocks, command_lines, examples, parse

CONFIGURATIONS, SPECS = examples("config"), examples("spec")
LOOKUPS = Lookups(dict(zip(("accounts", "items"), map(str.encode, blocks("docs/transforms.md", "csv")), strict=True)))
COMMANDS = sorted({line for page in PAGES for line in command_lines(page)})


def test_the_examples_are_found():
    assert (len(CONFIGURATIONS) > 10, len(SPECS) > 3, len(COMMANDS) > 30) == (True, True, True)


@pytest.mark.parametrize("name", CONFIGURATIONS)
def test_a_configuration_loads(name, tmp_path):
    assert parse_config(CONFIGURATIONS[name].encode(), tmp_path).organization


@pytest.mark.parametrize("name", SPECS)
def test_a_spec_compiles(name):
    assert Catalog({"example": yaml_file.load(SPECS[name], name)}, LOOKUPS).get("example")


@pytest.mark.parametrize("source", blocks("docs/transforms.md", "jsonata"))
def test_a_transform_shapes_a_freight_invoice(source):
    [document] = next(read(interchange([freight_invoice("INV-1")]))).documents
    mapped = assess(Plan(spec=Catalog().get("x12/210")), document).mapped

    given = running.to_json({"number": mapped.number, "net_change": mapped.total, "data": decode(mapped.data)})

    [answer] = running.run_all(Transform("example", source, LOOKUPS).program, [given], running.Budget(2))

    assert running.from_json(answer)


@pytest.mark.parametrize("line", COMMANDS)
def test_a_command_parses(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    assert parse(line)


def test_every_link_between_pages_leads_somewhere():
    def leads_somewhere(page, file, anchor):
        target = page.parent / file if file else page
        if not (target.exists() and anchor):
            return target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
        return anchor in (re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings)

    links = [
        (page, *link) for page in PAGES for link in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text())
    ]

    assert [link for link in links if not leads_somewhere(*link)] == []
