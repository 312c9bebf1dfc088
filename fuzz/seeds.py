"""Sound inputs for the fuzzer to start from."""

from datetime import UTC, datetime

from crossdock.as2 import compression, encryption, mdn, mime, signatures
from crossdock.as2.algorithms import CIPHERS
from crossdock.as2.credentials import make_key
from crossdock.as2.headers import Addressing
from crossdock.as2.wrapping import Wrapping, wrap
from crossdock.simulation.as2_carrier import SIGNED_MDN
from crossdock.simulation.documents import freight_invoice, interchange
from tests.acknowledgements.inputs import answers, gs, isa, message, transaction_set, unb, ung
from tests.specs.edifact_messages import MESSAGES
from tests.syntax.wire import wrap as wrap_lines

NOW = datetime.now(UTC)
KEY = make_key("ABCD", NOW)
PART = mime.leaf("application/edi-x12", b"ISA*00*~\r\n")
SETS = {
    "810": "BIG*20260105*I1**P1~CUR*SE*USD~N1*RE*MILL~IT1*1*2*EA*1.5**VP*A~TDS*300~SAC*C*D240***100~CTT*1~",
    "850": "BEG*00*SA*P1**20260105~DTM*002*20260112~N1*ST*DOCK*92*4~PO1*1*2*EA*1.5**VP*A~PID*F****TAPE~CTT*1~",
    "856": "BSN*00*S1*20260105*1200~HL*1**S~TD5**2*ABCD~HL*2*1*O~PRF*P1~HL*3*2*I~LIN**VP*A~SN1**2*EA~CTT*3~",
    "204": "B2**ABCD**S1**PP~B2A*00~L11*B1*BM~S5*1*LD~G62*10*20260105*I*0800~S5*2*UL~L3*100*G~",
    "214": "B10*P1*S1*ABCD~LX*1~AT7*X1*NS***20260105*1200*ET~MS1*DAYTON*OH~",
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
    return [file.encode() for file in files]


def messages():
    ways = [{}, {"signer": KEY}, {"compress": True}, {"signer": KEY, "recipient": KEY.certificate}]
    to = Addressing("ABCD", "SHIPPER", "<1@abcd>")
    for way in ways:
        for base64 in (False, True):
            how = Wrapping(**way, base64=base64, mdn=SIGNED_MDN)
            sent, mics = wrap(PART.body, "application/edi-x12", "a bill.edi", to, how, NOW)
            yield bytes(sent)
    yield from (bytes(mdn.write(sent, mics[0], key, NOW)) for key in (KEY, None))


def cms():
    yield compression.compress(bytes(PART))
    for cipher in CIPHERS:
        yield encryption.encrypt(bytes(PART), KEY.certificate, cipher, oaep=CIPHERS[cipher].gcm)
    yield encryption.encrypt(bytes(PART), KEY.certificate, "aes128-gcm", gcm_enveloped=True)
    for attributes in (False, True):
        signed, _ = signatures.sign(PART, KEY, "sha-256", NOW, attributes=attributes)
        yield mime.parse(signed.parts()[1]).decoded()
