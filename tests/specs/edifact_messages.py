"""One message of each kind, and what a spec makes of it."""

import json

from crossdock.mapping.spec import Circumstances
from tests.acknowledgements.inputs import SPECS, documents_in, message, unb

MESSAGES = {
    "ORDERS": """
        BGM+220+PO-77+9 DTM+137:20260105:102 DTM+2:202601120830:203 FTX+DEL+++Ring_first RFF+CT:C-1
        NAD+BY+4000001000005::9++Example_Shipper+1_Quay_Road:Gate_4+Bremen++28195+DE RFF+VA:DE123
        CTA+PD+:Purchasing COM+?+49_421_1:TE COM+buy@example.com:EM NAD+SU+4000002000004::9
        CUX+2:EUR:9 PAT+1++5:3:D:30 PAT+22++5:3:D:10 PCD+12:2 TOD+6++DAP LOC+1+DEBRE
        ALC+C++++FC MOA+23:15
        LIN+1++4000002123451:EN PIA+1+B-9:IN IMD+F++:::Pallet_wrap QTY+21:200:PCE PRI+AAA:12,5:::100
        SCC+1 QTY+113:120 DTM+2:20260112:102 QTY+113:80 DTM+2:20260119:102
        LIN+2 PIA+5+S-2:SA QTY+21:3 PRI+AAE:9.99 UNS+S CNT+2:2""",
    "ORDRSP": """
        BGM+231+R-5+4 DTM+137:20260106:102 RFF+ON:PO-77 DTM+171:20260105:102 NAD+SU+4000002000004::9
        LIN+1+3+4000002123451:EN QTY+21:200:PCE QTY+113:150:PCE DTM+67:20260114:102 LIN+2+7 UNS+S""",
    "DESADV": """
        BGM+351+D-3+9 DTM+137:20260110:102 DTM+11:20260110:102 MEA+PD+AAD+KGM:412,5 RFF+ON:PO-77
        NAD+DP+4000001000005::9 TDT+20++30++ABCD EQD+TE+HB-X_1 SEL+9001
        CPS+1 PAC+1++201 CPS+2+1 PAC+4++CT PCI+33E GIN+BJ+340000020000000017
        LIN+1++4000002123451:EN QTY+12:150:PCE GIN+BX+LOT-1 RFF+ON:PO-77:1 QVR+-50:21+BP
        CPS+3+1 LIN+2++S-2:SA QTY+12:3""",
    "INVOIC": """
        BGM+380+INV-9+9 DTM+137:20260115:102 RFF+ON:PO-77 DTM+171:20260105:102 RFF+AAK:D-3
        NAD+SU+4000002000004::9++Example_Supplier FII+RB+DE02120300000000202051 RFF+VA:DE456
        TAX+7+VAT+++:::19+S CUX+2:EUR:4 PAT+1 DTM+13:20260214:102 ALC+C++++FC MOA+23:15
        LIN+1++4000002123451:EN QTY+47:200:PCE MOA+203:20 PRI+AAB:12.5:::100 ALC+A++++DI PCD+1:20 MOA+204:5
        LIN+2 IMD+F++:::Tape QTY+47:3 PRI+AAA:5
        UNS+S MOA+79:35 MOA+77:59.5 MOA+113:10 MOA+9:49.5 TAX+7+VAT+++:::19+S MOA+125:50 MOA+124:9.5""",
    "RECADV": """
        BGM+632+G-8+9 DTM+137:20260113:102 DTM+50:20260112:102 RFF+AAK:D-3 NAD+BY+4000001000005::9
        CPS+1 LIN+1++4000002123451:EN QTY+194:140:PCE QTY+12:150 QVR+-10:12+AF+AT""",
    "DELJIT": """
        BGM+242+J-1+9 DTM+137:20260105:102 NAD+ST+PLANT-2 SEQ+3+17 GIR+4+VIN-1:VV
        LIN+++B-9:IN RFF+ON:PO-77 LOC+11+DOCK-4 QTY+131:24:PCE SCC+1 DTM+2:202601060615:203""",
    "IFTMIN": """
        BGM+610+T-4+9 DTM+137:20260109:102 TSR+27+3 CNT+7:412.5:KGM TOD+6+PP+DAP RFF+ON:PO-77
        TDT+20++3++ABCD LOC+9+DEHAM DTM+133:202601100600:203 NAD+CZ+++Example_Supplier NAD+CN+++Example_Shipper
        GID+1+2:PX FTX+AAA+++Paint MEA+WT+AAB+KGM:412.5 DIM+1+CMT:120:80:95 PCI+33E GIN+BJ+340000020000000017
        DGS+ADR+3+1263 EQD+TE+HB-X_1""",
    "IFTSTA": """
        BGM+77+S-1+9 DTM+137:20260112:102 NAD+CA+ABCD CNI+1+T-4 STS+1+13 DTM+334:202601100712:203 LOC+175+DEHAM
        STS+1+21:::Delivered DTM+334:202601120840?+01:303 CNI+2+T-5 STS+1+20+108""",
    "ORDCHG": """
        BGM+230+C-2+4 DTM+137:20260107:102 RFF+ON:PO-77 DTM+171:20260105:102 NAD+BY+4000001000005::9
        LIN+1+3+4000002123451:EN QTY+21:120:PCE QVR+-80:21 LIN+2+2+S-2:SA UNS+S CNT+2:2""",
    "REMADV": """
        BGM+481+RA-6+9 DTM+137:20260214:102 DTM+138:20260216:102 RFF+PQ:T900 FII+PB+DE02120300000000202051 PAI+::42
        NAD+PR+4000001000005::9 NAD+PE+4000002000004::9 CUX+2:EUR:11
        DOC+380+INV-9 MOA+9:49.5 MOA+12:44.5 DTM+137:20260115:102 RFF+ON:PO-77 AJT+3 MOA+5:5 FTX+AAI+++Damaged
        DLI+2+1 MOA+12:15 DOC+381+CN-1 MOA+12:-4.5 UNS+S MOA+12:40""",
    "APERAK": """
        BGM+313+A-1+27 DTM+137:20260116:102 RFF+ACW:INV-9 DTM+171:20260115:102 NAD+MS+4000001000005::9
        ERC+Z17 FTX+AAO+++No_such_order RFF+ON:PO-78 FTX+AAO+++Line_1""",
    "INVRPT": """
        BGM+35+I-3+9 DTM+137:20260120:102 NAD+WH+4000003000003::9
        LIN+1++4000002123451:EN QTY+145:300:PCE LOC+18+HALL-1 QTY+145:20 INV++2 GIN+BX+LOT-1 DTM+36:20270101:102
        CPS+1 PAC+1++201 PCI+33E GIN+BJ+340000020000000017 LIN+2++S-2:SA QTY+17:0""",
    "CONTRL": "UCI+9+SHIPPER+ABCD+7 UCF+1+A+B+7 UCM+0001+ORDRSP:D:96A:UN+4 UCS+3 UCD+12+2:2",
}


def document(kind, body=None):
    """Blanks end a segment, and an underscore is a blank."""
    text = "".join(word.replace("_", " ") + "'" for word in (body or MESSAGES[kind]).split())
    return documents_in(unb(message(body=text, kind=f"{kind}:D:96A:UN")))[0]


def examined(document):
    """The data, or None, and every finding."""
    spec = SPECS.get(SPECS.default_name(document.standard, document.type))
    opened = spec.open(document, Circumstances())
    mapped = spec.map(opened, Circumstances())
    return mapped.data and json.loads(mapped.data), spec.check(opened) + mapped.issues


def data_of(kind, body=None):
    data, issues = examined(document(kind, body))
    assert issues == []
    return data


def stated(value):
    """Without what the message left out."""
    if isinstance(value, dict):
        return {name: stated(inner) for name, inner in value.items() if inner not in (None, [])}
    return list(map(stated, value)) if isinstance(value, list) else value
