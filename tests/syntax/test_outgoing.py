"""The envelope of what we write."""

import pytest

from crossdock.syntax.envelope import COMPONENT
from crossdock.syntax.outgoing import OutboundDocument, reply_to, seal
from crossdock.syntax.writer import segment
from tests.acknowledgements.inputs import NOON, answers, documents_in, gs, isa, message, transaction_set, unb


def reply(to, kind, *body, **unsealed):
    addressing = reply_to(documents_in(to)[0].group)
    return seal(OutboundDocument(addressing=addressing, type=kind, body=list(body), **unsealed), 1, 1, NOON)


def test_a_reply_declares_the_decimal_point_that_it_writes():
    written = reply("UNA:+,? '" + unb(message()), "ORDRSP", segment("QTY", f"21{COMPONENT}1.5"), version="D:96A:UN")

    assert written.startswith(b"UNA:+.? '")
    assert b"QTY+21:1.5'" in written


@pytest.mark.parametrize(("kind", "asks"), [("ORDRSP", True), ("CONTRL", False)])
def test_an_edifact_document_asks_to_be_acknowledged_unless_it_is_a_contrl(kind, asks):
    [written] = documents_in(reply(unb(message(), rest="++++++1"), kind, "UNS", version="D:96A:UN"))

    assert (written.group.interchange.acknowledgement_requested, written.group.interchange.test) == (asks, True)


@pytest.mark.parametrize(
    ("text", "signs"), [("PLAIN", (b">", b"^")), ("A>B", (b"{", b"^")), ("A^B", (b">", b"{")), ("A>^{B", (b"}", b"`"))]
)
def test_an_x12_reply_takes_a_spare_separator_where_its_data_holds_the_partners(text, signs):
    order = isa(gs(transaction_set(), release="005010"), version="00501")
    row = ["REF", "ZZ", text, "", f"ZZ{COMPONENT}1"]

    [written] = documents_in(reply(order, "855", segment(*row), group_type="PR"))

    delimiters = written.group.interchange.delimiters
    assert (delimiters.component, delimiters.repetition) == signs
    assert written.segments()[1] == row


@pytest.mark.parametrize("version", ["00401000", "4", ""])
def test_a_garbled_isa12_is_not_repeated(version):
    [answer] = answers(isa(gs(transaction_set()), version=version))

    assert answer.index(b"~GS") == 105
    assert b"*00401*" in answer


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("MILL:ZZZ:NORTH2", "SHOP:ZZZ:PAYABLES"),
        ("MILL::NORTH2", "SHOP:ZZZ"),
        ("MILL", "SHOP:14:A?+B"),
        ("MILL:ZZZ:NORTH2:LINE4", "SHOP:ZZZ::DESK9"),
    ],
)
def test_an_edifact_reply_repeats_both_parties_routing_addresses(theirs, ours):
    order = f"UNB+UNOC:4+{theirs}+{ours}+20260115:1200+7'{message()}UNZ+1+7'"

    [contrl] = answers(order)

    for written in (contrl, reply(order, "ORDRSP", "UNS", version="D:96A:UN")):
        assert f"UNB+UNOC:4+{ours}+{theirs}+".encode() in written
    assert f"UCI+7+{theirs}+{ours}+".encode() in contrl


def test_a_contrl_names_a_group_by_its_parties_with_their_qualifiers():
    group = f"UNG+INVOIC+SALES:ZZZ+BUYING:14+260115:1200+3+UN+D:96A'{message()}UNE+1+3'"

    [contrl] = answers(f"UNB+UNOC:3+MILL:ZZZ:NORTH2+SHOP:ZZZ+260115:1200+7'{group}UNZ+1+7'")

    assert b"UCF+3+SALES:ZZZ+BUYING:14+" in contrl
