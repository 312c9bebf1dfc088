"""Small interchanges to answer, and ways to look at the answers."""

from datetime import UTC, datetime

from crossdock.intake.offline import Examiner
from crossdock.mapping.catalog import Catalog
from crossdock.syntax.envelope import COMPONENT, SEGMENT, Received
from crossdock.syntax.reader import read

SPECS = Catalog()
NOON = datetime(2026, 1, 5, 12, tzinfo=UTC)
BILL = "B3**{number}*S1*PP**20260105*12417****ABCD~LX*1~L1*1***12417~"
INVOICE = "BGM+380+{number}+9'DTM+137:20260105:102'LIN+1'QTY+47:2'UNS+S'MOA+9:10'"


def transaction_set(control="0001", body=BILL, kind="210", trailer="SE*{count}*{control}~"):
    body = body.format(number=f"N{control}")
    return f"ST*{kind}*{control}~{body}" + trailer.format(count=body.count("~") + 2, control=control)


def gs(*sets, control="7", release="004010", kind="IM", trailer="GE*{count}*{control}~"):
    header = f"GS*{kind}*BILLING*PAYABLES*20260105*1200*{control}*X*{release}~"
    return header + "".join(sets) + trailer.format(count=len(sets), control=control)


def isa(*groups, version="00401", asks="0", usage="P", trailer="IEA*{count}*000000042~"):
    repetition = "^" if version > "00401" else "U"
    parties = f"02*{'ABCD':15}*ZZ*{'SHIPPER':15}"
    header = f"ISA*00*{'':10}*00*{'':10}*{parties}*260105*1200*{repetition}*{version}*000000042*{asks}*{usage}*>~"
    return header + "".join(groups) + trailer.format(count=sum(group.startswith("GS") for group in groups))


def message(control="1", body=INVOICE, kind="INVOIC:D:96A:UN", trailer="UNT+{count}+{control}'"):
    body = body.format(number=f"N{control}")
    return f"UNH+{control}+{kind}'{body}" + trailer.format(count=body.count("'") + 2, control=control)


def ung(*messages, control="G1", trailer="UNE+{count}+{control}'"):
    header = f"UNG+INVOIC+BILLING+PAYABLES+260105:1200+{control}+UN+D:96A'"
    return header + "".join(messages) + trailer.format(count=len(messages), control=control)


def unb(*parts, syntax="3", sender="ABCD:ZZ", rest="", trailer="UNZ+{count}+42'"):
    day = "20260105" if syntax == "4" else "260105"
    header = f"UNB+UNOC:{syntax}+{sender}+SHIPPER:14+{day}:1200+42{rest}'"
    return header + "".join(parts) + trailer.format(count=len(parts))


def documents_in(data):
    data = data.encode() if isinstance(data, str) else data
    return [document for received in read(data) for document in received.documents]


def answers(data, conformance=True):
    """The bytes of each acknowledgement that a file gets."""
    examiner = Examiner(SPECS)
    found = [each for each in read(data.encode() if isinstance(data, str) else data) if isinstance(each, Received)]
    answered = (answer for received in found for answer in examiner.answers(received, conformance=conformance))
    return [answer.data for answer in answered if answer.data]


def body_of(answer):
    """An acknowledgement's own segments, read back, in the usual punctuation of its standard."""
    (document,) = documents_in(answer)
    assert document.envelope_issues == []
    separator = "*" if document.standard == "x12" else "+"
    rows = document.segments() if SEGMENT not in document.text else document.segments()[1:-1]
    return [separator.join(row).replace(COMPONENT, ":") for row in rows]


def said(data, conformance=True):
    return [line for answer in answers(data, conformance) for line in body_of(answer)]
