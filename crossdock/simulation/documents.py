"""X12 as a carrier would write it. It is built from plain text, and shares no code with our own writer."""

from collections.abc import Sequence

GROUPS = {"210": "IM", "810": "IN", "850": "PO", "860": "PC", "204": "SM", "214": "QM", "990": "GF", "997": "FA"}


def freight_invoice(
    number: str, *, cents: int = 124_500, date: str = "20260914", shipment: str = "", carrier: str = "ABCD"
) -> list[str]:
    """A 210's content, a segment an item."""
    fuel = cents // 10
    return [
        f"B3**{number}*{shipment or 'S' + number}*PP*L*{date}*{cents}**20260915*035*{carrier}",
        f"N9*PO*PO-{number}",
        f"N9*BM*BOL-{number}",
        f"N9*CN*PRO-{number}",
        "G62*86*20260912",
        "N1*SH*RIVERSIDE PAPER MILL*93*0042",
        "N3*18 CANAL ROAD",
        "N4*DAYTON*OH*45402*US",
        "N1*CN*NORTHGATE DISTRIBUTION",
        "N3*7400 DEPOT AVENUE*DOCK 12",
        "N4*JOLIET*IL*60431*US",
        "N1*BT*EXAMPLE SHIPPER",
        "N3*PO BOX 1180",
        "N4*COLUMBUS*OH*43216*US",
        "LX*1",
        "L5*1*KRAFT PAPER ROLLS ON PALLETS*150650*N",
        "L0*1***8400*G***12*PLT**L",
        f"L1*1*{(cents - fuel) / 8400:.2f}*PH*{cents - fuel}****400",
        "L7*1*ABCD*500****55",
        "LX*2",
        "L5*2*FUEL SURCHARGE",
        f"L1*2***{fuel}****FUE",
        f"L3*8400*G***{cents}******12*L",
    ]


def interchange(
    documents: Sequence[Sequence[str]],
    *,
    kind: str = "210",
    sender: str = "02/ABCD",
    receiver: str = "ZZ/SHIPPER",
    control: int = 1,
    release: str = "004010",
    test: bool = False,
    wants_ta1: bool = False,
    separator: str = "*",
    terminator: str = "~",
) -> bytes:
    """One group of documents in its envelope. `*` in the segments stands for the separator."""
    (sender_qualifier, sender_id), (receiver_qualifier, receiver_id) = sender.split("/"), receiver.split("/")
    segments = [
        f"ISA*00*{'':10}*00*{'':10}*{sender_qualifier}*{sender_id:15}*{receiver_qualifier}*{receiver_id:15}"
        f"*260916*0830*{'U' if release < '00402' else '^'}*{release[:5]}*{control:09}*{wants_ta1:d}*{'PT'[test]}*>",
        f"GS*{GROUPS.get(kind, 'ZZ')}*{sender_id}*{receiver_id}*20260916*0830*{control}*X*{release}",
    ]
    for position, content in enumerate(documents, 1):
        number = f"{control}{position:04}"[-9:]
        segments += [f"ST*{kind}*{number}", *content, f"SE*{len(content) + 2}*{number}"]
    segments += [f"GE*{len(documents)}*{control}", f"IEA*1*{control:09}", ""]
    return terminator.join(segments).replace("*", separator).encode()


def purchase_order(number: str, *, lines: int = 2, purpose: str = "00") -> list[str]:
    """An 850's content."""
    items = [f"PO1*{line}*{12 * line}*CA*{18.5 + line}**VP*KR-{100 + line}" for line in range(1, lines + 1)]
    return [
        f"BEG*{purpose}*SA*{number}**20260914",
        "DTM*002*20260928",
        "N1*ST*NORTHGATE DISTRIBUTION",
        *items,
        f"CTT*{lines}",
    ]


def tender_response(shipment: str, action: str = "A") -> list[str]:
    """A 990's content."""
    return [f"B1*ABCD*{shipment}*20260915*{action}"]


def shipment_status(shipment: str, status: str, place: str) -> list[str]:
    """A 214's content. `place` is a city and a state, as two elements."""
    return [f"B10*PRO-{shipment}*{shipment}*ABCD", "LX*1", f"AT7*{status}*NS***20260916*0745*LT", f"MS1*{place}*US"]
