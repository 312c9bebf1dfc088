import pytest

from crossdock.simulation.documents import freight_invoice, interchange
from tests.acknowledgements.inputs import BILL, body_of, gs, isa, message, transaction_set, unb
from tests.command import crossdock
from tests.harness import ROUTE_210, partner

MISDATED = isa(gs(transaction_set(body=BILL.replace("20260105", "20260231"))))


@pytest.mark.parametrize(
    ("file", "options", "status", "shown"),
    [
        (MISDATED, [], 1, b"~AK4*6**8*20260231~AK5*R*5~"),
        (MISDATED, ["--no-conformance"], 0, b"~AK9*A*1*1*1~"),
        (unb(message()), [], 0, b"'UCM+1+INVOIC:D:96A:UN+7'"),
        (isa(gs(transaction_set()), asks="1", trailer=""), [], 1, b"*R*023~IEA*0*"),
    ],
    ids=["not conformant", "the envelope alone", "EDIFACT", "truncated"],
)
def test_ack_prints_the_answer_and_exits_by_its_verdict(tmp_path, file, options, status, shown):
    done = crossdock("ack", "-", *options, stdin=file.encode(), cwd=tmp_path)
    assert (done.returncode, done.stdout.count(b"\n")) == (status, 1)
    assert shown in done.stdout


def test_ack_fails_a_bad_interchange_that_has_nothing_to_answer(tmp_path):
    done = crossdock("ack", "-", stdin=isa(trailer="IEA*3*000000042~").encode(), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"nothing here can be acknowledged" in done.stderr


BILLS = [freight_invoice("INV-1"), freight_invoice("INV-2", date="20260231")]


@pytest.mark.parametrize(
    ("data", "route", "why"),
    [
        (interchange(BILLS, wants_ta1=True), {}, None),
        (interchange(BILLS[:1]) + interchange(BILLS[:1], control=2), {}, b"the same content"),
        (interchange(BILLS, sender="02/WHO", wants_ta1=True), {}, b"no trading partner"),
        (interchange(BILLS, receiver="ZZ/OTHER", wants_ta1=True), {}, b"not one of our ids"),
        (interchange(BILLS, wants_ta1=True), {"document": "810"}, b"no route"),
        (interchange(BILLS), {"acknowledge": False}, b"`acknowledge: true`"),
        (interchange(BILLS), {"check_conformance": False}, None),
    ],
    ids=["known", "twice", "unknown sender", "wrong receiver", "no route", "not asked for", "not checked"],
)
async def test_with_a_site_it_prints_just_what_intake_sends(unattended, data, route, why):
    unattended.reconfigure(partners={"abcd": partner(routes=[ROUTE_210 | route])})

    printed, checked = [await unattended.command(name, "-", stdin=data) for name in ("ack", "check")]
    first, *_ = await unattended.deliver(data)

    assert list(map(body_of, printed.stdout.splitlines())) == list(map(body_of, await unattended.mailbox()))
    assert why in printed.stderr if why else printed.stderr == b""
    assert first.status == "accepted" or f"would hold it: {first.note}".encode() in checked.stdout
