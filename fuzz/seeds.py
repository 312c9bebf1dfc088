"""Sound inputs for the fuzzer to start from."""

import gzip
import json
import zlib
from base64 import b64encode
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_STORED, ZipFile

from crossdock.as2 import compression, encryption, mdn, mime, signatures
from crossdock.as2.algorithms import CIPHERS
from crossdock.as2.credentials import make_key
from crossdock.as2.headers import Addressing
from crossdock.as2.wrapping import Wrapping, wrap
from crossdock.config.loading import parse_config
from crossdock.mapping.catalog import Catalog
from crossdock.simulation.as2_carrier import SIGNED_MDN
from crossdock.simulation.containers import related, tarred, written_pdf, zipped
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.site import Settings
from crossdock.transforms.catalog import Transforms
from tests.acknowledgements.inputs import answers, gs, isa, message, transaction_set, unb, ung
from tests.console.guides.schemas import x12_schema
from tests.containers.inputs import PNG, edi
from tests.specs.edifact_messages import MESSAGES
from tests.syntax.bills import bill, cii, cxml, ubl
from tests.syntax.tables.test_documents import workbook
from tests.syntax.test_xml_envelopes import sbdh, xhe
from tests.syntax.wire import wrap as wrap_lines

NOW = datetime.now(UTC)
KEY = make_key("ABCD", NOW)
PART = mime.leaf("application/edi-x12", b"ISA*00*~\r\n")
EXAMPLES = Path(__file__).parents[1] / "examples"
CONFIG = b"""
organization: {name: Us, ids: [{qualifier: ZZ, id: SHIPPER}]}
partners:
  abcd:
    ids: [{qualifier: "02", id: ABCD}]
    currency: USD
    inbound: {sftp: {username: abcd, password: fuzzing-password}}
    outbound: {type: mailbox}
    routes: [{document: "*", action: accept}]
outboxes:
  invoices: {type: folder, path: out, partner: abcd, spec: x12/810, group_by: invoiceNumber}
"""
SITE = Settings(parse_config(CONFIG, Path()), Catalog(), Transforms())
ROWS = [
    ["Invoice #", "Invoice Date", "PRO", "Charge Code", "Amount", "Total"],
    ["A1", "2026-01-15", 7001, "400", 100.5, 120.5],
    ["A1", "2026-01-15", 7001, "FUE", 20, 120.5],
    ["A2", 46037, 7002, "400", 5, 5],
    ["Total", "", "", "", 125.5, ""],
]
SHEET = "xl/worksheets/sheet1.xml"
with ZipFile(BytesIO(workbook({"Bills": ROWS}))) as book:
    WORKBOOK = {name: book.read(name) for name in book.namelist() if "theme" not in name}
SETS = {
    "810": "BIG*20260105*I1**P1~CUR*SE*USD~N1*RE*MILL~IT1*1*2*EA*1.5**VP*A~TDS*400~SAC*C*D240***100~CTT*1~",
    "850": "BEG*00*SA*P1**20260105~DTM*002*20260112~N1*ST*DOCK*92*4~PO1*1*2*EA*1.5**VP*A~PID*F****TAPE~CTT*1~",
    "856": "BSN*00*S1*20260105*1200~HL*1**S~TD5**2*ABCD~HL*2*1*O~PRF*P1~HL*3*2*I~LIN**VP*A~SN1**2*EA~CTT*3~",
    "204": "B2**ABCD**S1**PP~B2A*00~L11*B1*BM~S5*1*LD~G62*10*20260105*I*0800~S5*2*UL~L3*100*G~",
    "214": "B10*P1*S1*ABCD~LX*1~AT7*X1*NS***20260105*1200*ET~MS1*DAYTON*OH~",
    "999": "AK1*IM*7*005010~AK2*210*0001~IK3*B3*2**8~IK4*7**6*X~IK5*R*5~AK9*R*1*1*0~",
    "824": "BGN*11*R1*20260105~OTI*TR*IV*I1*****7*0001*810~TED*024*UNKNOWN ITEM~",
    "997": "AK1*IM*7~AK2*210*0001~AK3*B3*2**8~AK4*7**6*X~AK5*R*5~AK9*R*1*1*0~",
}


def x12():
    files = [
        interchange([freight_invoice("1")], wants_ta1=True, separator="|", terminator="\r\n"),
        isa(gs(transaction_set(), transaction_set("0002")), gs(transaction_set(), control="8")).encode() * 2,
        isa(gs(transaction_set(), release="005010"), version="00501", asks="1", usage="T").encode(),
        *(isa(gs(transaction_set(body=body, kind=kind))).encode() for kind, body in SETS.items()),
    ]
    small = isa(gs(transaction_set(body="BIN*3*a~b~"))).encode()
    saved = [b"\xef\xbb\xbf" + files[1].replace(b"~", b"~\n"), wrap_lines(small, 80), small[:170] + small]
    return [*files, *answers(files[0]), small, *saved]


def edifact():
    bodies = {kind: "'".join([*text.split(), ""]) for kind, text in MESSAGES.items()}
    files = [
        "UNA:+.? '" + unb(message(), message("2"), rest="++++1++1"),
        "UNA:+,?*'" + unb(ung(message()), ung(message("2"), control="G2"), syntax="4"),
        unb(message(), syntax="1").replace("UNOC", "UNOA"),
        unb(message())[:70] + unb(message(body="FTX+AAI+++A?'B??'")),
        *(unb(message(body=body, kind=f"{kind}:D:96A:UN")) for kind, body in bodies.items()),
    ]
    return [*(file.encode() for file in files), *answers(files[0].encode())]


def json_and_xml():
    envelopes = [{"data": {"content": edi(1).decode()}}, {"payload": b64encode(gzip.compress(edi(2))).decode()}]
    values = [bill(), {"invoices": [bill("A"), bill("B", total=-1.5)]}, *envelopes]
    attached = '<cbc:EmbeddedDocumentBinaryObject filename="a.pdf">JVBERg==</cbc:EmbeddedDocumentBinaryObject><cbc:ID>'
    texts = [ubl().replace("<cbc:ID>", attached, 1), ubl("CreditNote"), cii(), cxml(), sbdh(ubl()), xhe(cii())]
    return [text.encode() for text in (*texts, *map(json.dumps, values), f"{json.dumps(bill())}\r\n" * 2)]


def tables():
    text = "".join(",".join(map(str, row)) + "\r\n" for row in ROWS).replace("46037", "2026-01-16")
    german = "sep=;\nStatement\n\n" + text.replace(",", ";").replace(".", ",").replace("2026-01-15", "15.01.2026")
    signs = 'invoice_number,invoice_date,total,currency\n="007",1/15/26,"$1,200.00",USD\nB,15-Jan-2026,(5.00),EUR\n'
    statements = [path.read_bytes() for path in sorted(EXAMPLES.glob("*/documents/*.csv"))]
    tabbed = text.replace(",", "\t").encode("utf-16")
    return [text.encode(), german.encode(), signs.encode(), tabbed, WORKBOOK[SHEET], *statements]


def with_sheet(xml):
    return zipped(WORKBOOK | {SHEET: xml}, ZIP_STORED)


def containers():
    files = {"a.edi": edi(1), "b/scan.png": PNG[:20], "note.txt": b"Thank you."}
    return [
        zipped(files),
        zipped({"inner.zip": zipped(files, ZIP_STORED), "bills.csv": tables()[0]}, ZIP_STORED),
        tarred(files).rstrip(b"\0") + bytes(1536),
        gzip.compress(tarred(files)),
        gzip.compress(edi(1)) + gzip.compress(edi(2)),
        bytes(related(files)),
        written_pdf(zlib.compress(cii().encode())),
        zipped(WORKBOOK),
    ]


def outbox_files():
    rows = (
        b"invoiceNumber,invoiceDate,lines.quantity,lines.unit,lines.unitPrice,total\n"
        + b"I1,2026-01-15,2,EA,1.50,6\n" * 2
    )
    parties = f"02*{'ABCD':15}", f"ZZ*{'SHIPPER':15}"
    to_us = isa(gs(transaction_set(body=SETS["810"], kind="810"))).replace("GS*IM", "GS*IN")
    finished = to_us.replace("*".join(parties), "*".join(reversed(parties))).encode()
    return [(EXAMPLES / "supplier/documents/810.json").read_bytes(), rows, finished]


def schemas():
    text = " ".join(x12_schema().split())
    return [text.encode(), text.replace("X12", "EDIFACT").encode()]


def as2():
    return [*_messages(), *_cms()]


def _messages():
    ways = [{}, {"signer": KEY}, {"compress": True}, {"signer": KEY, "recipient": KEY.certificate}]
    to = Addressing("ABCD", "SHIPPER", "<1@abcd>")
    for way in ways:
        for base64 in (False, True):
            how = Wrapping(**way, base64=base64, mdn=SIGNED_MDN)
            sent, mics = wrap(PART.body, "application/edi-x12", "a bill.edi", to, how, NOW)
            yield bytes(sent)
    yield from (bytes(mdn.write(sent, mics[0], key, NOW)) for key in (KEY, None))


def _cms():
    yield compression.compress(bytes(PART))
    for cipher in CIPHERS:
        yield encryption.encrypt(bytes(PART), KEY.certificate, cipher, oaep=CIPHERS[cipher].gcm)
    yield encryption.encrypt(bytes(PART), KEY.certificate, "aes128-gcm", gcm_enveloped=True)
    for attributes in (False, True):
        signed, _ = signatures.sign(PART, KEY, "sha-256", NOW, attributes=attributes)
        yield mime.parse(signed.parts()[1]).decoded()
