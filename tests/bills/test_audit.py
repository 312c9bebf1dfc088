import csv
import json

import pytest

from crossdock.simulation.documents import interchange, purchase_order
from tests.bills.billing import bill
from tests.command import crossdock
from tests.harness import json_lines
from tests.syntax import bills


def listed(tmp_path, *some):
    (tmp_path / "bills.edi").write_bytes(interchange(some))
    done = crossdock("audit", tmp_path, "--json")
    assert done.returncode == bool(done.stdout)
    return [(one["number"], one["rule"], one["paid_twice"]) for one in json_lines(done)]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([bill()], [("1001", "same_content", "1000.00")]),
        ([bill("2002", LHS=1200, date="20261001")], [("2002", "shipment_and_charge", "1000.00")]),
        ([bill(says="CO", LHS=900)], [("1001", "correction", "1000.00")]),
        ([bill(says="PD")], [("1001", "reminder", "1000.00")]),
        ([bill("2002", DTL=75), bill("3003", says="BD", LFT=20), bill("C1", LHS=-5)], []),
        ([bill(says="CA", date="20260920"), bill("2002", date="20261001")], []),
        (
            [bill("2002", date="20260920"), bill("C1", of="2002", LHS=-400, date="20261001")],
            [("2002", "shipment_and_total", "600.00")],
        ),
    ],
)
def test_it_says_how_much_was_paid_twice_in_whatever_order_the_bills_are_kept(tmp_path, later, expected):
    assert listed(tmp_path, *later, bill()) == expected


def test_a_folder_as_people_keep_it(tmp_path):
    (tmp_path / "2026/march").mkdir(parents=True)
    for name in ("2026/march/a.edi", "2026/copy of a.edi"):
        (tmp_path / name).write_bytes(interchange([bill()]))
    (tmp_path / "b.txt").write_bytes(interchange([bill("=1001A", date="20261001")], control=2))
    (tmp_path / "order.edi").write_bytes(interchange([purchase_order("1")], kind="850"))
    (tmp_path / "test.edi").write_bytes(interchange([bill("3")], test=True))
    (tmp_path / ".DS_Store").write_bytes(b"\0\1")
    (tmp_path / "notes.docx").write_bytes(b"not a bill")

    table, as_csv = (crossdock("audit", ".", "b.txt", *form, cwd=tmp_path) for form in ((), ("--csv",)))

    assert (table.returncode, table.stderr.decode().partition(": not compared")[0]) == (1, "notes.docx")
    assert b"Bills compared: 2. Probably paid twice: 1, for 1,000.00 USD." in table.stdout
    assert b"1 saved twice" in table.stdout
    [row] = csv.DictReader(as_csv.stdout.decode().splitlines())
    assert (row["number"], row["earlier_number"], row["file"]) == ("'=1001A", "1001", "b.txt")
    assert not list(tmp_path.glob("data*"))


def test_bills_with_no_sender_are_told_apart_by_their_seller(tmp_path):
    (tmp_path / "a.xml").write_text(bills.ubl())
    (tmp_path / "b.xml").write_text(bills.ubl(seller="Other Haulage"))
    (tmp_path / "c.json").write_text(json.dumps(bills.bill("inv 007")))

    [line] = json_lines(crossdock("audit", tmp_path, "--json"))

    assert (line["partner"], line["number"], line["earlier_number"]) == ("Müller Fracht", "inv 007", "INV-7")
