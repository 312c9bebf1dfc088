import json
import pickle
from contextlib import suppress

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from crossdock.errors import CrossdockError
from crossdock.files.yaml_file import PlacedError
from crossdock.mapping.catalog import BUILT_IN as FOLDER
from crossdock.mapping.schema import json_schema
from crossdock.mapping.turnaround import turn_around
from tests.command import crossdock
from tests.harness import json_lines
from tests.mapping.documents import BUILT_IN, catalog, own_spec, read_back, reading, write_body
from tests.specs.x12_sets import SETS

BILL = SETS["210"]


def adapted(text):
    return own_spec(f"extends: x12/210\n{text}")


def test_a_spec_adds_changes_and_removes_fields_of_the_one_it_extends():
    data = reading(adapted("fields:\n  mill: N102\n  weight:\n  lines: {fields: {unit: L011}}"), BILL).data
    assert (data["mill"], data["lines"][0]["unit"], data["total"], "weight" in data) == ("Mill", "L", "110.00", False)


def test_a_site_may_replace_disable_or_share():
    specs = catalog(
        {
            "x12/210": "extends: x12/210\ntitle: Ours",
            "x12/850": "disabled: true",
            "x12/shared/ours": "codes: {partyRole: {SH: origin}}",
        }
    )
    assert (specs.get("x12/210").file.title, specs.get("x12/850"), specs.get("../generic")) == ("Ours", None, None)
    assert reading(specs.get("x12/210"), BILL).data["parties"][0]["role"] == "origin"


def test_a_spec_can_require_more():
    spec = adapted("rules: {require: [N902(01=BM) or L1101(02=BM), B309]}")
    assert reading(spec, BILL).faults == [("error", "element_missing", "B3"), ("error", "segment_missing", "N9")]
    assert reading(spec, BILL.replace("N9*PO*P1", "L11*B1*BM").replace("****ABCD", "**20260302**ABCD")).faults == []


def test_a_spec_can_relax_a_rule_to_a_warning():
    without_scac = BILL.replace("****ABCD", "")
    assert reading("210", without_scac).faults == [("error", "element_missing", "B3")]
    assert reading(adapted("rules: {relax: [B311]}"), without_scac).faults == [("warning", "element_missing", "B3")]


def test_a_spec_s_rules_add_to_those_that_it_inherits():
    own = "extends: {}\nrules: {{relax: [FTX], require: [{}], require_since: {{'004010': [{}]}}}}"
    specs = catalog({"e": own.format("edifact/INVOIC", "BGM03", "BGM03"), "x": own.format("x12/204", "B206", "B206")})

    assert specs.get("e").file.rules.relax == [*BUILT_IN.get("edifact/INVOIC").file.rules.relax, "FTX"]
    inherited, rules = BUILT_IN.get("x12/204").file.rules, specs.get("x").file.rules
    assert inherited.require_since["004010"]
    assert rules.require_since["004010"] == [*inherited.require_since["004010"], "B206"]
    assert rules.require == [*inherited.require, "B206"]


def test_a_spec_can_read_a_partner_s_decimal_point():
    bill = BILL.replace("*11000*", "*110.00*")
    assert reading("210", bill).faults == [("error", "invalid_number", "B3")]
    found = reading(adapted("segments: {B3: {07: R ! net amount due}}"), bill)
    assert (found.messages, found.mapped.total) == ([], "110.00")


def test_a_spec_can_insist_on_a_partner_s_decimal_point():
    spec = adapted("segments: {B3: {07: RP ! net amount due}}")
    pointed, implied = reading(spec, BILL.replace("*11000*", "*110.00*")), reading(spec, BILL)

    assert (pointed.messages, pointed.mapped.total) == ([], "110.00")
    assert (implied.faults, implied.data) == ([("error", "invalid_number", "B3")], None)
    assert read_back(spec, pointed.data).mapped.total == "110.00"


def test_an_edit_compiles_only_the_specs_that_it_changes():
    files = {"base": "extends: x12/210", "heir": "extends: base", "other": "extends: x12/810"}
    before = catalog(files)

    after = catalog(files | {"base": "extends: x12/210\ntitle: Ours"})

    assert [after.get(name) is before.get(name) for name in files] == [False, False, True]


def test_a_spec_works_in_another_process():
    assert reading(pickle.loads(pickle.dumps(BUILT_IN.get("x12/210"))), BILL).mapped.total == "110.00"


@pytest.mark.parametrize(
    ("text", "where", "problem"),
    [
        ("feilds: {}", "2, feilds", "unknown key"),
        ("disabled: no", "2, disabled", "true or false"),
        ("layout: [B3]", "2, layout", "expected one value, got a list"),
        ("hierarchy: HL", "2, hierarchy", "no outermost loop"),
        ("identifiers: [nothing]", "2, identifiers", "not a value"),
        ("fields:\n  a: B3", "3, fields.a", "does not name an element"),
        ("fields:\n  a: QQ01", "3, fields.a", "not a segment that this spec knows"),
        ("fields:\n  a:\n    from: B302\n    take: some", "5, fields.a.take", "no such choice"),
        ("fields:\n  a: {use: nothing}", "3, fields.a", "no 'nothing' under `parts`"),
        ("parts: {a: {use: a}}\nfields:\n  a: {use: a}", "4, fields.a", "uses itself"),
        ("fields:\n  total: B307", "3, fields.total", "type: amount"),
        ("fields:\n  lines: B302", "3, fields.lines", "list of objects"),
        ("fields:\n  kind: {default: Credit}", "3, fields.kind", "not a kind of invoice"),
        ("codes:\n  ours:\n    A: a\n    B: [b]", "5, codes.ours.B", "expected one value"),
        ("segments:\n  QQ:\n    01: text", "4, segments.QQ.01", "write an element as"),
        ("rules:\n  require: [B3]", "3, rules.require", "does not name an element"),
        ("turnaroundDefaults:\n  lines:\n    colour: red", "4, turnaroundDefaults.lines.colour", "no such field"),
        ("title: a\ntitle: b", "3, title", "on line 2 already"),
    ],
)
def test_a_mistake_names_its_file_line_and_path(text, where, problem):
    with pytest.raises(PlacedError) as caught:
        adapted(text)
    assert str(caught.value).startswith(f"specs/own.yaml, line {where}: ")
    assert problem in str(caught.value)


def test_a_mistake_in_a_shared_file_shows_at_once():
    with pytest.raises(PlacedError, match=r"specs/x12/shared/ours.yaml, line 1, codes.partyRole"):
        catalog({"x12/shared/ours": "codes: {partyRole: [a]}"})


def test_specs_that_extend_each_other_are_refused():
    with pytest.raises(PlacedError, match="extends this one"):
        catalog({"a": "extends: b", "b": "extends: a"})


ODDITIES = ["", "x", "N1", "N101", "^HL01", "(", [], ["x"], [[]], {}, {"x": {"y": []}}, {"take": "all"}]
ODDITIES += [{"each": "N1", "fields": {}}, {"use": "parties"}, {"from": "N101", "type": "integer"}, {"default": "x"}]


@settings(max_examples=120)
@given(st.sampled_from(["210", "855", "856"]), st.sampled_from(ODDITIES), st.randoms(use_true_random=False))
def test_no_edit_of_a_spec_crashes_the_engine(name, oddity, random):
    holder = edited = yaml.load((FOLDER / f"x12/{name}.yaml").read_text(), yaml.CBaseLoader)
    key = random.choice([*holder, *["fields"] * 8])
    while isinstance(holder[key], dict) and random.random() < 0.8:
        holder, key = holder[key], random.choice(list(holder[key]))
    holder[key] = oddity
    with suppress(CrossdockError):
        spec = own_spec(json.dumps(edited | {"document": name}))
        assert json_schema(spec)["type"] == "object"
        write_body(spec, turn_around(reading(spec, SETS[name]).data or {}, spec))


def test_the_command_lists_and_shows_a_site_s_specs(tmp_path):
    (tmp_path / "specs/x12").mkdir(parents=True)
    (tmp_path / "specs/ours.yaml").write_text("extends: x12/210\nfields: {mill: N102}\n")
    (tmp_path / "specs/x12/850.yaml").write_text("disabled: true\n")
    listed = {it["name"]: it for it in json_lines(crossdock("specs", "--site", tmp_path, "--json"))}
    assert [(listed[name]["origin"], listed[name]["disabled"]) for name in ("ours", "x12/850", "x12/210")] == [
        ("site", False),
        ("site", True),
        ("built-in", False),
    ]
    assert crossdock("specs", "ours", "--site", tmp_path).stdout.startswith(b"extends: x12/210\n")
    assert "mill" in json.loads(crossdock("specs", "ours", "--schema", "--site", tmp_path).stdout)["properties"]
    missing = crossdock("specs", "ours")
    assert (missing.returncode, b"not found" in missing.stderr) == (1, True)
