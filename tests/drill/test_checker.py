"""The checker passes a true account, and fails each kind of false one."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

from crossdock.simulation.documents import interchange
from drill.checker import DOUBLED, LOST, MISLED, MISNUMBERED, REORDERED, TENDERED, UNTRUE, check
from drill.evidence import Bill, Call, Evidence, Told
from drill.traffic import file_of, plan

PAID, BAD, OTHER = Bill("A", 1000), Bill("B", 2000, sound=False), Bill("C", 3000)
REBILLED = replace(PAID, cents=1500)
FILES = [file_of("HOOK", 1, PAID, BAD), file_of("HOOK", 2, PAID, REBILLED, OTHER)]


def call(key, *bills):
    documents = [
        {"id": bill.number, "data": {"invoiceNumber": bill.number, "total": f"{bill.cents / 100:.2f}"}}
        for bill in bills
    ]
    return Call("ledger", key, json.dumps({"documents": documents}).encode())


def answer(control, group, codes, summary, group_control=None):
    sets = "".join(f"AK2*210*{group}{position:04}~AK5*{code}~" for position, code in enumerate(codes, 1))
    head = f"ISA*00*{'':10}*00*{'':10}*ZZ*{'SHIPPER':15}*02*{'HOOK':15}*260916*0830*U*00401*{control:09}*0*P*>~"
    return (
        "HOOK",
        f"{head}GS*FA*S*H*20260916*0830*{group_control or control}~AK1*IM*{group}~{sets}AK9*{summary}~".encode(),
    )


def tenders(control, *loads):
    return interchange([[f"B2**TRUK**{load}"] for load in loads], kind="204", control=control)


def orders(*versions):
    """Of one order, each in a call of its own."""
    bodies = ({"documents": [{"data": {"purchaseOrder": "P", "lines": [{"quantity": str(one)}]}}]} for one in versions)
    return [Call("ledger", f"o{one}", json.dumps(body).encode()) for one, body in zip(versions, bodies, strict=True)]


def ordered(arrived, answered):
    replies = [interchange([["BAK*00*AD*P", f"PO1*1*{one}"]], kind="850", control=one) for one in answered]
    return {"ordered": [("P", 1), ("P", 2)], "calls": [*CALLS, *orders(*arrived)], "replies": replies}


CALLS = [call("k1", PAID), call("k2", OTHER)]
FIRST, SECOND = answer(1, 1, "AR", "P*2*2*1"), answer(2, 2, "AAA", "A*3*3*3")
TRUE = Evidence(("ledger",), sent=FILES, receipted=FILES, calls=CALLS, answers=[FIRST, SECOND])


@pytest.mark.parametrize(
    ("changes", "broken"),
    [
        ({}, set()),
        (ordered([1, 1, 2], [1, 2, 2]), set()),
        (ordered([2, 1], [1, 2]), {REORDERED}),
        (ordered([1, 2], [2, 1]), {REORDERED}),
        (ordered([2], [1, 2]), {REORDERED}),
        ({"tendered": ["A", "B"], "tenders": [tenders(1, "A", "B")] * 2}, set()),
        ({"tendered": ["A", "B"], "tenders": [tenders(1, "A")]}, {TENDERED}),
        ({"tendered": ["A"], "tenders": [tenders(1, "A"), tenders(2, "A")]}, {TENDERED}),
        ({"tendered": ["A"], "tenders": [tenders(2, "A")]}, {MISNUMBERED}),
        ({"left_in_outbox": ["a.json"]}, {TENDERED}),
        ({"calls": CALLS * 2, "answers": [FIRST, SECOND] * 2}, set()),
        ({"calls": [call("k", REBILLED, OTHER)]}, set()),
        ({"calls": CALLS[:1]}, {LOST, UNTRUE}),
        ({"calls": CALLS[:1], "answers": [FIRST]}, {LOST, UNTRUE}),
        ({"destinations": ("ledger", "audit")}, {LOST, UNTRUE}),
        ({"calls": [*CALLS, call("k3", PAID)]}, {DOUBLED}),
        ({"calls": [*CALLS, call("k3", REBILLED)]}, {DOUBLED}),
        ({"calls": [call("k", PAID, PAID, OTHER)]}, {DOUBLED}),
        ({"calls": [*CALLS, call("k3", BAD)]}, {UNTRUE}),
        ({"calls": [call("k", replace(PAID, cents=1), OTHER)]}, {UNTRUE}),
        ({"answers": [answer(1, 1, "AA", "A*2*2*2"), SECOND]}, {UNTRUE}),
        ({"answers": [answer(1, 1, "RR", "R*2*2*0"), SECOND]}, {UNTRUE}),
        ({"answers": [answer(1, 1, "AR", "A*2*2*2"), SECOND]}, {UNTRUE}),
        ({"answers": [answer(1, 1, "A", "A*1*1*1"), SECOND]}, {UNTRUE}),
        ({"answers": [FIRST]}, {UNTRUE}),
        ({"answers": [FIRST, SECOND, answer(3, 2, "AAA", "A*3*3*3")]}, {UNTRUE}),
        ({"answers": [FIRST, SECOND, answer(3, 9, "A", "A*1*1*1")]}, {UNTRUE}),
        ({"refused": [(FILES[0], "HTTP 409")]}, {UNTRUE}),
        ({"answers": [FIRST, answer(3, 2, "AAA", "A*3*3*3")]}, {MISNUMBERED}),
        ({"answers": [FIRST, answer(1, 2, "AAA", "A*3*3*3")]}, {MISNUMBERED}),
        ({"answers": [FIRST, answer(2, 2, "AAA", "A*3*3*3", group_control=1)]}, {MISNUMBERED}),
    ],
)
def test_it_names_the_promises_that_an_account_breaks(changes, broken):
    assert {finding.promise for finding in check(replace(TRUE, **changes))} == broken


def test_it_loads_nothing_of_the_product():
    program = "import sys; before = {*sys.modules}; import drill.checker; print(*sys.modules.keys() - before)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()

    assert {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names == {"drill"}


def test_a_seed_fixes_the_traffic_which_has_every_kind_of_bill():
    files = plan(1, 500)
    bills = [bill for file in files for bill in file.bills]
    sound = [bill for bill in bills if bill.sound]

    assert files == plan(1, 500) != plan(2, 500)
    assert len(bills) >= 500 > len(sound) > len(set(sound)) > len({bill.number for bill in sound})


APPROVED = Told("first", "approve", "A", True, "approved, and released to ledger")
TOO_LATE = Told("second", "approve", "A", False, "it is approved already")


@pytest.mark.parametrize(
    ("results", "is_true"),
    [
        ([(APPROVED,), (APPROVED,), (TOO_LATE,)], True),
        ([(APPROVED,), (replace(TOO_LATE, act="first"),)], False),
        ([(APPROVED,), (replace(APPROVED, act="second"),)], False),
        ([(APPROVED, replace(APPROVED, document="B"))], False),
        ([(APPROVED, Told("first", "reject", "C", True, "rejected"))], False),
        ([(TOO_LATE,)], False),
    ],
    ids=["true", "two results", "two approvals", "never arrived", "rejected and paid", "nobody released it"],
)
def test_what_operators_were_told_is_checked(results, is_true):
    findings = check(replace(TRUE, results=results, reviewed={"A"}))

    assert {finding.promise for finding in findings} == (set() if is_true else {MISLED})
