"""The manual's examples, put to the real loaders."""

import re

import pytest

from crossdock.config.loading import parse_config
from crossdock.files import yaml_file
from crossdock.mapping.catalog import Catalog
from tests.manual import PAGES, command_lines, examples, parse

CONFIGURATIONS, SPECS = examples("config"), examples("spec")
COMMANDS = sorted({line for page in PAGES for line in command_lines(page)})


def test_the_examples_are_found():
    assert (len(CONFIGURATIONS) > 10, len(SPECS) > 3, len(COMMANDS) > 30) == (True, True, True)


@pytest.mark.parametrize("name", CONFIGURATIONS)
def test_a_configuration_loads(name, tmp_path):
    assert parse_config(CONFIGURATIONS[name].encode(), tmp_path).organization


@pytest.mark.parametrize("name", SPECS)
def test_a_spec_compiles(name):
    assert Catalog({"example": yaml_file.load(SPECS[name], name)}).get("example")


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
