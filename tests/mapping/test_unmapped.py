import json
import os
from pathlib import Path

import pytest

from crossdock.assessment.plan import Plan
from crossdock.assessment.stages import assess
from crossdock.files import yaml_file
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.unmapped import MASK, MOST_PLACES, unmapped_in
from crossdock.syntax.envelope import Received
from crossdock.syntax.reader import read
from tests.command import crossdock
from tests.syntax.bills import SECRET, bill, cxml, documents_in, ubl

BUILT_IN = Catalog()
X12 = 'standard: x12\ndocument: "850"\nlayout: BEG! REF (N1 N4) (PO1 PID REF) CTT\nsegments: {BEG: {name: start}}\n'
EDIFACT = "standard: edifact\ndocument: ORDERS\nlayout: BGM! DTM MOA (LIN QTY) UNS\n"
XML = 'standard: xml\nnamespaces: {c: "urn:c"}\n'
JSON = "standard: json\n"


def x12(*sets):
    isa = f"ISA*00*{'':10}*01*{SECRET[:10]}*02*{'A':15}*ZZ*{'B':15}*260914*0900*U*00401*000000001*0*P*>"
    inner = [f"ST*850*{n}~{body}~SE*{body.count('~') + 3}*{n}" for n, body in enumerate(sets, 1)]
    return "~".join([isa, "GS*PO*A*B*20260914*0900*1*X*004010", *inner, f"GE*{len(sets)}*1", "IEA*1*000000001~"])


def edifact(body):
    return f"UNB+UNOC:4+A+B+20260914:0900+1+{SECRET}'UNH+1+ORDERS:D:96A:UN'{body}'UNT+{body.count("'") + 3}+1'UNZ+1+1'"


def spec_of(text):
    return Catalog({"own": yaml_file.load(text, "own.yaml")}).get("own")


def left(data, text):
    [document] = documents_in(data)
    return {
        one.path: one.sample if one.count == 1 else (one.count, one.sample)
        for one in unmapped_in(document, spec_of(text))
    }


@pytest.mark.parametrize(
    ("body", "fields", "expected"),
    [
        ("BEG*00*SA*P1", "{a: BEG03}", {"BEG01": "00", "BEG02": "SA"}),
        ("REF*PO*1~REF*PO*2~REF*ZZ*3", "{a: REF02(01=PO)}", {"REF02(01=PO)": "2", "REF02(01=ZZ)": "3"}),
        ("REF*PO*1~REF*PO*1", "{a: REF02(01=PO)}", {"REF02(01=PO)": "1"}),
        ("REF*PO*1~REF*PO*2", "{a: {from: REF02(01=PO), take: all}}", {}),
        ("BEG***1~REF*PO*2", "{a: [BEG03, REF02(01=PO)]}", {"REF02(01=PO)": "2"}),
        ("BEG***1~REF*PO*1", "{a: [BEG03, REF02(01=PO)]}", {}),
        (
            "N1*ST~N4*Ayr*X~N1*BT~N4*Oban",
            "{a: N1(01=ST)/N401}",
            {"N1(01=ST)/N402": "X", "N101(01=BT)": "BT", "N1(01=BT)/N401": "Oban"},
        ),
        ("PO1*1~PO1*2", "{a: {in: PO1, fields: {b: PO101}}}", {"PO101": "2"}),
        ("PO1*1~N1*ST", "{a: {each: [PO1, N1], fallback: true, fields: {b: [PO101, N101]}}}", {"N101": "ST"}),
        ("PO1******VN*1*UP*1", "{a: PO107(pairs=06&06=UP)}", {"PO106": "VN", "PO107": "1"}),
        ("BEG*77", "{a: {from: BEG01, codes: {'00': new}, unknown: ignore}}", {"BEG01": "77"}),
        ("BEG*00", "{a: {from: BEG01, codes: {'00': ''}, unknown: ignore}}", {}),
        ("BEG*00~N4*Ayr~ZQ9*a*b~hello", "{a: BEG01}", {"N401": "Ayr", "ZQ901": "a", "ZQ902": "b", "hel": "hello"}),
        ("~".join(f"PO1*{n}*5" for n in range(500)), "{a: {each: PO1, fields: {b: PO101}}}", {"PO102": (500, "5")}),
        ("PO1*1~CTT*1", "{a: PO101}\ncounts: {CTT01: PO1}", {}),
        ("BEG***1~REF*OI*2", "{a: BEG03}\nadjustment: {original: REF02(01=OI)}", {}),
    ],
    ids=range(16),
)
def test_what_is_left_of_x12(body, fields, expected):
    assert left(x12(body), f"{X12}fields: {fields}") == expected


def test_components_repetitions_and_dates_of_edifact():
    body = "BGM+220::9+P1*P2'DTM+137:20260914:102'DTM+2:20260920:102'MOA+113:40:EUR'UNS+S"
    spec = (
        EDIFACT + "fields: {a: BGM01, b: BGM02, c: DTM01(01.1=137), d: MOA01.2(01.1=113)}\nwrite: {always: {UNS01: S}}"
    )

    found = left(edifact(body), spec)

    assert list(found.values()) == ["9", "P2", "20260920", "EUR"]
    assert {"BGM01.3(01.1=220)", "DTM01(01.1=2)", "MOA01.3(01.1=113)"} < found.keys()


@pytest.mark.parametrize(
    ("body", "path", "expected"),
    [
        ('<a u="x">1</a><a>2</a>', "c:a", {"c:a/@u": "x", "c:a": "2"}),
        ('<a t="P">1</a><a t="Q">2</a>', "c:a[@t = 'P']", {"c:a/@t": "Q", "c:a": "2"}),
        ('<a t="P">1</a><a t="P">2</a>', "c:a[@t = 'P']", {"c:a/@t": "P", "c:a": "2"}),
        ("<a><t><i>V</i></t><v>1</v><w>2</w></a>", "(c:b | c:a[c:t/c:i = 'V' and c:w])/c:v", {"c:a/c:w": "2"}),
        ("<a><t><i>V</i></t><v>1</v></a>", "c:a[not(c:t[c:i = 'W'] = 'x')]/c:v", {"c:a/c:t/c:i": "V"}),
        ("<a>1</a><b>2</b><d>3</d>", "normalize-space(concat(c:a, ' ', (c:b | c:e)))", {"c:d": "3"}),
        ("<a>1</a>", "local-name(c:a)", {"c:a": "1"}),
        ("<a><b>1</b><b>2</b></a>", "c:a", {}),
        ('<a>x<b>1</b>y</a><o xmlns="urn:o">3</o>', "c:a/c:b", {"c:a/text()": "x", "*[local-name()='o']": "3"}),
    ],
    ids=range(9),
)
def test_what_is_left_of_xml(body, path, expected):
    assert left(f'<r xmlns="urn:c">{body}</r>', f'{XML}fields: {{a: "{path}"}}') == expected


def test_a_value_that_only_the_arithmetic_reads_is_mapped():
    stated = '<cbc:ChargeTotalAmount currencyID="EUR">0.00</cbc:ChargeTotalAmount><cbc:Odd>1</cbc:Odd>'
    [document] = documents_in(ubl().replace("<cbc:PayableAmount", stated + "<cbc:PayableAmount"))

    paths = {one.path for one in unmapped_in(document, BUILT_IN.get("ubl/Invoice"))}

    assert "cac:LegalMonetaryTotal/cbc:Odd" in paths
    assert "cac:LegalMonetaryTotal/cbc:ChargeTotalAmount" not in paths


def test_what_is_left_of_json():
    references = [{"type": "PO", "value": "1"}, {"type": "BM", "value": 2.50}]
    data = {"references": references, "a.b": {"c": [True, None, ""]}, "stops": [{"city": "A"}, {"city": "B"}]}

    found = left(json.dumps(data), JSON + "fields: {a: 'x | references[type=PO].value', b: 'stops[1].city'}")

    assert found == {"references.type": "BM", "references.value": "2.5", '"a.b".c': "true", "stops.city": "A"}


@pytest.mark.parametrize(
    "data",
    [
        x12(f"BEG*00~MSG*sent as ISA*00**01*{SECRET}"),
        edifact("BGM+220"),
        cxml().replace("<InvoicePartner>", f'<Extrinsic name="password">{SECRET}</Extrinsic><InvoicePartner>'),
        ubl().replace("<cbc:ID>", f"<Login><Password>{SECRET}</Password></Login><cbc:ID>", 1),
        json.dumps(bill(api_key=SECRET, auth={"user": SECRET}, more=[{"name": "password", "value": SECRET}])),
        json.dumps(bill(portal=f"sftp://ap:{SECRET}@carrier.example", link=f"/pay?token={SECRET}")),
    ],
    ids=range(6),
)
def test_no_password_is_listed(data):
    [document] = documents_in(data)

    found = unmapped_in(document, BUILT_IN.get(f"{document.standard}/{document.type}"))

    assert SECRET[:10] not in repr(found)


def test_the_list_is_bounded_and_says_how_many_more_there_are():
    found = left(json.dumps({f"k{n}": "x" * 100 for n in range(MOST_PLACES + 5)}), JSON + "fields: {a: a}")

    assert (len(found), len(found["k0"]), found[""]) == (MOST_PLACES + 1, 60, (5, ""))


@pytest.mark.parametrize(("end", "charset"), [("\n", "utf-8"), ("\r\n", "utf-16"), ("\r", "cp1252")])
def test_check_lists_them_as_text_and_as_json(tmp_path, end, charset):
    data = (
        x12("BEG*00*SA*P1**20260914~PO1*1*1*EA*5~ZQ9*Müller~PO1*2*1*EA*5~ZQ9*b").replace("~", "~" + end).encode(charset)
    )

    text, report = (crossdock("check", "-", *more, stdin=data, cwd=tmp_path) for more in ([], ["--json"]))

    assert "  unmapped: PO1/ZQ901 = Müller  (the first of 2; the spec does not know" in text.stdout.decode()
    [entry] = json.loads(report.stdout)["unmapped"]
    assert (entry["path"], entry["count"], entry["sample"], report.returncode) == ("PO1/ZQ901", 2, "Müller", 0)


def test_check_examines_the_first_documents_and_each_of_a_new_form_and_says_so(tmp_path):
    usual = "BEG*00*SA*P1**20260914~PO1*1*1*EA*5"
    data = x12(*[usual] * 99, usual + "~ZQ9*odd").encode()

    text, report = (crossdock("check", "-", *more, stdin=data, cwd=tmp_path) for more in ([], ["--json"]))

    found = [json.loads(line)["unmapped"] for line in report.stdout.splitlines()]
    assert (found[:99], found[99][0]["sample"]) == ([[]] * 20 + [None] * 79, "odd")
    assert "looked for in 21 of 100 documents" in text.stdout.decode()


@pytest.mark.skipif(not os.environ.get("CROSSDOCK_SAMPLES"), reason="CROSSDOCK_SAMPLES is not set")
def test_each_path_of_the_public_samples_finds_its_value_when_pasted_into_the_spec():
    files = sorted(path for path in Path(os.environ["CROSSDOCK_SAMPLES"], "corpus").rglob("*") if path.is_file())
    firsts = [
        one.documents[0]
        for path in files
        for one in read(path.read_bytes())
        if isinstance(one, Received) and one.documents
    ]
    tried, missed = 0, []
    for document in firsts:
        name = f"{document.standard}/{document.type}"
        listed = [one for one in unmapped_in(document, BUILT_IN.get(name)) or () if not one.note and one.sample != MASK]
        if not listed:
            continue
        fields = {f"pasted{n}": {"from": one.path, "take": "all", "type": "text"} for n, one in enumerate(listed)}
        spec = spec_of(json.dumps({"extends": name, "fields": fields}))
        if data := assess(Plan(spec=spec), document).mapped.data:
            found = [" ".join(" ".join(json.loads(data)[field]).split()) for field in fields]
            missed += [(name, one) for one, text in zip(listed, found, strict=True) if one.sample[:50] not in text]
            tried += len(listed)

    assert tried > 500
    assert missed == []
