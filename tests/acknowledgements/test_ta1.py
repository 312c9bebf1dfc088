import pytest

from crossdock.acknowledgements import ta1
from crossdock.syntax.issues import Fault, Issue
from tests.acknowledgements.inputs import answers, documents_in, gs, isa, said, transaction_set

GROUP = gs(transaction_set())


@pytest.mark.parametrize(
    ("trailer", "verdict"),
    [("IEA*1*000000042~", "A*000"), ("IEA*1*000000043~", "R*001"), ("IEA*2*000000042~", "R*021")],
)
def test_a_ta1_judges_the_isa_and_iea(trailer, verdict):
    assert said(isa(GROUP, asks="1", trailer=trailer))[0] == f"TA1*000000042*260105*1200*{verdict}"


def test_it_does_not_judge_what_is_inside():
    assert said(isa(gs(transaction_set(), trailer=""), asks="1"))[0].endswith("*A*000")


def test_it_travels_in_no_group():
    assert answers(isa(GROUP, asks="1"))[0].endswith(b"*>~TA1*000000042*260105*1200*A*000~IEA*0*000000001~")


def test_an_unpadded_control_number_is_padded():
    assert said(isa(GROUP, asks="1").replace("000000042", "42"))[0].startswith("TA1*000000042*")


@pytest.mark.parametrize(
    "file",
    [
        isa(GROUP, trailer="IEA*2*000000042~"),
        isa("TA1*000000009*260105*1200*A*000~", asks="1"),
        isa(GROUP, asks="1").replace("*260105*", "*JAN 05*"),
    ],
    ids=["not asked for", "a TA1 itself", "no date to repeat"],
)
def test_there_is_none(file):
    assert not [line for line in said(file) if line.startswith("TA1")]


def test_an_error_with_no_note_of_its_own_still_rejects():
    interchange = documents_in(isa(GROUP, asks="1"))[0].group.interchange
    interchange.issues.append(Issue("error", "interchange", Fault.STRAY_TEXT, ""))
    assert ta1(interchange).body[0].split("\x1d")[-2:] == ["R", "022"]
