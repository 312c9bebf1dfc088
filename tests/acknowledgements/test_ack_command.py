import pytest

from tests.acknowledgements.inputs import BILL, gs, isa, message, transaction_set, unb
from tests.harness import crossdock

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
