import json
import re

import pytest

from crossdock.mapping.guide.biztalk_schema import read_schema
from tests.acknowledgements.inputs import gs, isa, message, transaction_set, unb
from tests.command import crossdock
from tests.console.guides.schemas import fullest_message, x12_schema

SOUND = "ZB*N1~ZA1*AA~ZP*ST*AB*CD~ZA1*B B*100~ZP*BT*AB*CD**01>1.5>2~ZT*2~ZA1*01*-123456~"


def checked(site, name, text):
    done = crossdock("check", "-", "--spec", name, "--json", "--site", site, stdin=text.encode())
    return [json.loads(line) for line in done.stdout.splitlines()]


def faults(report):
    return [(one["code"], one["segment"], one["position"], one.get("element")) for one in report["issues"]]


@pytest.fixture(scope="module")
def x12_site(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    (site / "trial.xsd").write_text(x12_schema(), "utf-16")
    done = crossdock("guide", "import", "trial.xsd", "--as", "std/899", cwd=site)
    assert b"Wrote specs/std/899.yaml" in done.stdout, done.stderr
    return site


def test_an_x12_schema_is_enforced_as_it_is_written(x12_site):
    changes = {
        ("", ""): [],
        ("ZA1*AA", "ZA1*XX"): [("invalid_code", "ZA1", 3, 1)],
        ("ZB*N1", "ZB*N"): [("element_too_short", "ZB", 2, 1)],
        ("ZB*N1", "ZB*N1*X"): [("too_many_elements", "ZB", 2, 2)],
        ("-123456", "1234567"): [("element_too_long", "ZA1", 8, 2)],
        ("-123456", "1.5"): [("invalid_number", "ZA1", 8, 2)],
        ("*-123456", ""): [("element_missing", "ZA1", 8, 2)],
        ("ZA1*01*-123456~", ""): [("segment_missing", "ZA1", 8, None)],
        ("ZA1*AA~", "ZA1*AA~" * 3): [("segment_repeated", "ZA1", 5, None)],
        ("ZT", "ZP*XX*AB*CD~ZT"): [("loop_repeated", "ZP", 7, None)],
        ("ZT", "N9*BM~ZT"): [("segment_unknown", "N9", 7, None)],
        ("ST*AB*CD", "ST*AB"): [("conditional_element_missing", "ZP", 4, 3)],
        ("ST*AB*CD", "ST"): [("conditional_element_missing", "ZP", 4, 2)],
        ("CD**01", "CD*EF*01"): [("exclusion_violated", "ZP", 6, 5)],
        ("ST*AB*CD", "ST***EF**1200"): [("conditional_element_missing", "ZP", 4, 2)],
        ("ST*AB*CD", "ST***EF***20270104"): [("conditional_element_missing", "ZP", 4, 2)],
        ("1.5>2", "1.5"): [("conditional_element_missing", "ZP", 6, 5)],
        ("01>1.5>2", ">1.5>2"): [("element_missing", "ZP", 6, 5)],
    }
    sets = (transaction_set(f"{at:04}", SOUND.replace(*change), "899") for at, change in enumerate(changes))

    assert list(map(faults, checked(x12_site, "std/899", isa(gs(*sets))))) == list(changes.values())


def test_a_type_with_no_map_gives_its_segments_and_can_be_given_fields(x12_site):
    text = isa(gs(transaction_set(body=SOUND, kind="899")))
    (x12_site / "specs/mapped.yaml").write_text("extends: std/899\nfields: {amount: ZP/ZA102}")

    assert checked(x12_site, "std/899", text)[0]["data"]["segments"][1] == ["ZB", "N1"]
    assert checked(x12_site, "mapped", text)[0]["data"] == {"amount": "1.00"}


def test_an_import_replaces_a_spec_only_when_forced(x12_site):
    again = ("guide", "import", "trial.xsd", "--as", "std/899")

    assert b"replace it with --force" in crossdock(*again, cwd=x12_site).stderr
    assert crossdock(*again, "--force", cwd=x12_site).returncode == 0


def test_a_named_spec_does_not_pass_a_document_of_another_type(x12_site):
    done = crossdock("check", "-", "--spec", "std/899", cwd=x12_site, stdin=isa(gs(transaction_set())).encode())

    assert (done.returncode, done.stderr) == (1, b"error: spec std/899 is for x12 899, and this file has x12 '210'\n")


@pytest.mark.parametrize("file", ["EANCOM97_D96A_DESADV", "EFACT_D96A_APERAK", "EFACT_D96A_REMADV"])
def test_a_published_schema_accepts_a_sound_message_and_finds_a_bad_code(file, samples, tmp_path):
    path = samples / "schemas" / f"{file}.xsd"
    kind, segments = fullest_message(path)
    sound = "'".join([*segments, ""]).replace("CPS+1+1", "CPS+1+")
    messages = (message(body=body, kind=f"{kind}:D:96A:UN") for body in (sound, sound.replace("NAD+", "NAD+X", 1)))

    assert crossdock("guide", "import", path, "--as", "theirs", "--site", tmp_path).returncode == 0
    good, bad = (checked(tmp_path, "theirs", unb(one))[0] for one in messages)
    assert (good["issues"], good["conformant"], bool(good["data"])) == ([], True, True)
    assert [fault[:2] for fault in faults(bad) if fault[0] != "element_too_long"] == [("invalid_code", "NAD")]


def test_an_imported_guide_keeps_the_map_of_its_type_and_takes_an_everyday_message(samples, tmp_path):
    body = "BGM+351+D1+9'DTM+137:20270104:102'NAD+DP+4012345000009::9'CPS+1'LIN+1++4012345000009:EN'QTY+12:5'"
    crossdock("guide", "import", samples / "schemas/EANCOM97_D96A_DESADV.xsd", "--as", "edifact/DESADV", cwd=tmp_path)

    [report] = checked(tmp_path, "edifact/DESADV", unb(message(body=body, kind="DESADV:D:96A:UN:EAN005")))
    assert (report["issues"], report["data"]["lines"][0]["quantity"]) == ([], "5")


@pytest.mark.parametrize(
    ("content", "name", "said"),
    [
        ("", "a", "this is not XML"),
        ("ISA*00*", "a", "such as EFACT_D96A_DESADV.xsd"),
        ("<Invoice/>", "a", "XML, but no XSD"),
        ('<schema xmlns="http://www.w3.org/2001/XMLSchema"/>', "a", "does not describe an EDI message"),
        (x12_schema().replace('ref="ZT"', 'ref="ZQ"'), "a", "refers to ZQ"),
        (x12_schema().replace('ref="ZA1_3"', 'ref="ZPLoop1"'), "a", "holds itself"),
        (x12_schema().replace('maxOccurs="2"', 'maxOccurs="few"'), "a", "'few' is not a number"),
        (x12_schema().replace("xs:sequence", "xs:all"), "a", "HIPAA"),
        (x12_schema().replace("<xs:sequence>", '<xs:sequence maxOccurs="2">'), "a", "xs:sequence that repeats"),
        (x12_schema().replace('ref="ZT"', 'ref="ZT"/>' + '<xs:element ref="ZT"/>' * 30_000 + "<a"), "a", "too large"),
        (x12_schema(), "../a", "cannot name a spec"),
        (x12_schema(), "x12/850", "a built-in spec for another type"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_imported_gets_a_clear_error_and_writes_nothing(content, name, said, tmp_path):
    (tmp_path / "it.xsd").write_text(content)
    done = crossdock("guide", "import", "it.xsd", "--as", name, cwd=tmp_path)

    assert (done.returncode, said in done.stderr.decode()) == (1, True), done.stderr
    assert not (tmp_path / "specs").exists()


@pytest.mark.parametrize(
    ("group", "least"),
    [
        ("<xs:sequence>{}</xs:sequence>", 1),
        ('<xs:sequence minOccurs="0">{}</xs:sequence>', 0),
        ('<xs:choice>{}<xs:element ref="ZT"/></xs:choice>', 0),
    ],
)
def test_a_segment_within_a_choice_or_another_sequence_is_kept(group, least):
    text = re.sub(r'<xs:element [^>]*ref="ZB"[^>]*/>', lambda found: group.format(found[0]), x12_schema())
    first = read_schema(text.encode("utf-16")).parts[0]

    assert (text != x12_schema(), first.segment.tag, first.occurs.least) == (True, "ZB", least)
