import json
import re

import pytest
import yaml
from jsonschema import Draft7Validator

from console import editor_schemas
from crossdock.config.loading import parse_config
from crossdock.errors import CrossdockError
from crossdock.files import yaml_file
from crossdock.mapping.catalog import BUILT_IN, Catalog, spec_files
from tests.command import crossdock
from tests.config.test_loading import EXAMPLE
from tests.manual import SURROUNDINGS, examples

CONFIG, SPEC = Draft7Validator(editor_schemas.of_config()), Draft7Validator(editor_schemas.of_spec())


def faults(schema, text):
    """As an editor reads it: with YAML's own types, and keys as text."""
    return [error.message for error in schema.iter_errors(json.loads(json.dumps(yaml.safe_load(text))))]


def test_both_are_sound_schemas():
    for validator in (CONFIG, SPEC):
        validator.check_schema(validator.schema)


def test_the_manuals_examples_and_the_built_in_specs_validate():
    specs = examples("spec") | {name: path.read_text() for name, path in spec_files(BUILT_IN).items()}

    assert faults(CONFIG, EXAMPLE) == []
    assert {name: found for name, text in examples("config").items() if (found := faults(CONFIG, text))} == {}
    assert {name: found for name, text in specs.items() if (found := faults(SPEC, text))} == {}


@pytest.mark.parametrize(
    ("text", "loads"),
    [
        ("partners: {a: {ids: {qualifier: 02, id: 12345}, acknowledge_with: 999, acknowledges_within: never}}", True),
        (
            "partners: {7: {name: , inbound: , routes: [{document: 210, action: [audit], check_conformance: 'no'}]}}",
            True,
        ),
        ("partners: {a: {inbound: {webhook: {secrets: 12345}, sftp: {username: a, public_keys: a.pub}}}}", True),
        ("partners: {a: {envelope: {release: 005010, syntax_version: 4}, approver: a@example.com}}", True),
        ("partners: {a: {inbound: {polls: {p: {type: script, command: ./get --new, every: 60}}}}}", True),
        ("stores: {records: {address: 'db:5432', tls: false, password: {env: A}}}", True),
        ("limits: {delivery_bytes: 1000000, segment_bytes: 2MB, nesting: '32'}", True),
        ("partner: {}", False),
        ("partners: {a: {routes: [{document: 210, acknowlege: true}]}}", False),
        ("partners: {a: {routes: [{action: audit}]}}", False),
        ("partners: {a: {outbound: {type: mailbox, url: x}}}", False),
        ("partners: {a: {outbound: {type: ftp}}}", False),
        ("partners: {a: {inbound: {webhook: {secrets: [{environment: A}]}}}}", False),
        ("partners: {a: {scac: TOOLONG}}", False),
    ],
)
def test_the_schema_and_the_loader_agree_on_a_configuration(text, loads, tmp_path):
    assert (not faults(CONFIG, SURROUNDINGS + text)) == loads
    assert succeeds(parse_config, (SURROUNDINGS + text).encode(), tmp_path) == loads


@pytest.mark.parametrize(
    ("text", "loads"),
    [
        ("disabled: true", True),
        ("document: 210\nrules:\nfields: {weight: , lines: {fields: {kind: {default: 1, required: 'true'}}}}", True),
        ("segments: {B3: {07: R amount}}\ncodes: {correction: {CA: , 01: correction}}", True),
        ("feilds: {}", False),
        ("fields: {lines: {fields: {tariff: {form: L703}}}}", False),
        ("fields: {weight: {from: L301, type: float}}", False),
        ("rules: {relaxed: [B311]}", False),
    ],
)
def test_the_schema_and_the_loader_agree_on_a_spec(text, loads):
    text = f"extends: x12/210\n{text}"

    assert (not faults(SPEC, text)) == loads
    assert succeeds(Catalog({"mine": yaml_file.load(text, "mine.yaml")}).checked) == loads


def succeeds(load, *arguments):
    try:
        return bool(load(*arguments))
    except CrossdockError:
        return False


def test_init_points_each_of_its_yaml_files_at_the_schema_that_the_command_prints(tmp_path):
    crossdock("init", cwd=tmp_path)

    for kind, file in (("config", tmp_path / "crossdock.yaml"), ("spec", tmp_path / "specs/abcd-210.yaml")):
        schema = (file.parent / re.match(r"# yaml-language-server: \$schema=(.*)", file.read_text())[1]).read_bytes()
        assert schema == crossdock("schema", kind).stdout
        assert faults(Draft7Validator(json.loads(schema)), file.read_text()) == []
