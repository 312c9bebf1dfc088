"""Whatever a rule says, it is a mistake with its place, or it runs and prints."""

import json
import random

from console.guides.page import page_of
from crossdock.files.yaml_file import PlacedError
from tests.mapping.documents import own_spec
from tests.mapping.guide.guided import found
from tests.mapping.guide.test_trees import JSON, XML

SHIPMENT = "BSN*00*S1*20270104*x~HL*1**S~N1*ST~REF*BM*1~HL*2*1*P~MEA***1*A>B~HL*3*9*I~LIN**VN*A*UP*1~SN1**two*EA~ZZ*1"
CASES = [
    (
        "extends: x12/856",
        SHIPMENT,
        ". BSN BSN02 BSN04 HL HL03 HL(03=P) HL/N1 N1 N101 //N104 //REF ^HL ^HL/N1 /BSN03 LIN LIN03(pairs=02)"
        " HL/LIN(pairs=02) SN102 HL/SN102 MEA04 MEA04.2 //MEA04.2 DTM(place=1) HL(has=LIN) CTT01 //AMT // / HL/",
    ),
    (
        "standard: xml",
        XML,
        ". Line Line/Qty Qty Id @type @type/a .//Sku /Total //Price Line[1] text() name() .. Note /",
    ),
    ("standard: json", JSON, '. lines lines.qty qty sku id /total lines[0] lines[sku=A].price "a.b" note /'),
]


def any_rule(chance, paths, depth=0):
    def path():
        return chance.choice(paths)

    figure = chance.choice(
        [path(), f"count({path()})", f"sum({path()} * {path()})", f"hash({path()}) - 1", "2027-01-01"]
    )
    settings = {
        "usage": chance.choice(["required", "forbidden", ""]),
        "occurs": chance.choice(["1", "2..", "0"]),
        "type": chance.choice(["R", "date", "integer", "a", "TM", "zone"]),
        "length": "2",
        "codes": ["A"],
        "unique": "true",
        "checkDigit": "sscc",
        chance.choice(["equals", "atMost"]): figure,
        "when": chance.choice([path(), f"no {path()}", f"{path()} = 1|A", f"{figure} > 1"]),
        "syntax": "P0102",
        chance.choice(["exactlyOne", "ifFirstThenNone"]): [path(), path()],
        "levels": {"top": ["S"]},
        "otherElements": "forbidden",
    }
    rule = dict(chance.sample(list(settings.items()), chance.randint(0, 2)))
    return rule | (
        {"each": {path(): any_rule(chance, paths, depth + 1)}} if depth < 2 and chance.random() < 0.5 else {}
    )


def test_no_rule_crashes_the_engine():
    chance, ran = random.Random(1), 0
    for _ in range(40):
        for heading, document, paths in CASES:
            rules = {chance.choice(paths.split()): any_rule(chance, paths.split())}
            try:
                spec = own_spec(f"{heading}\nguide: {json.dumps(rules)}")
            except PlacedError:
                continue
            assert all(issue.message for issue in found(spec, document)), rules
            assert page_of(spec), rules
            ran += 1

    assert ran > 20
