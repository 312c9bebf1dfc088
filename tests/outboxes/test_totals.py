"""No row, column or part of a cell is left out of a table without a word."""

import pytest

TABLE = "Customer,Load,Weight,Notes\nAcme,7001,900,\nTotal Wine,7002,900,\nBolt,7003,7600,\n"
TENDER = """{"shipmentId": Load, "purpose": "00", "carrier": "ABCD", "paymentMethod": "prepaid", "weight": Weight,
  "stops": [{"number": 1, "reason": "LD"}, {"number": 2, "reason": "UL"}]}"""


@pytest.mark.parametrize("group_by", [None, "Load", "Customer"])
async def test_a_customer_whose_name_begins_with_total_gets_its_tender(box, group_by):
    box.transform(TENDER, group_by=group_by)
    assert await box.take("a.csv", TABLE) == "3 queued"
    assert box.files() == ["sent/a.csv"]


@pytest.mark.parametrize("row", ["Total,,9400,", 'Total for January,3,"9,400.00",', "Subtotal,,9400,\nTotal,,9400,"])
async def test_a_row_whose_sums_agree_is_passed_over_and_the_note_says_so(box, row):
    box.transform(TENDER)
    assert await box.take("a.csv", f"{TABLE}{row}\n") == "3 queued"
    assert "row 5: passed over as a row of totals" in box.note("sent/a.csv")


@pytest.mark.parametrize("row", ["Total,4,9500,", "Total for January,,9500,"])
async def test_totals_that_do_not_agree_refuse_the_file(box, row):
    box.transform(TENDER)
    assert await box.take("a.csv", f"{TABLE}{row}\n") == "1 refused"
    assert "row 5 looks like a row of totals" in box.note("failed/a.csv")


async def test_the_note_names_a_remark(box):
    box.transform(TENDER)
    await box.take("a.csv", f"{TABLE}\nThank you\n")
    assert "row 6: passed over as the remark 'Thank you'" in box.note("sent/a.csv")


async def test_a_subtotal_within_a_load_is_no_stop(box):
    box.transform(TENDER, group_by="Load")
    assert await box.take("a.csv", "Load,Stop,Weight\n7001,LD,5\n7001,UL,6\n7001,Total,11\n") == "1 queued"
    assert "row 4: passed over" in box.note("sent/a.csv")


@pytest.mark.parametrize(
    ("table", "says"),
    [
        ("Load,Weight\n7001,8400\n7002,217", "no line end after '217'"),
        ("Load,Weight,City\n7001,8400,Dayton\n7002,2170,Day", "no line end after 'Day'"),
        ("Load,Pounds\n7001,8400\n", "no column 'Weight', which transforms/out.jsonata reads"),
    ],
)
async def test_a_table_that_is_cut_short_or_lacks_a_column_sends_nothing(box, table, says):
    box.transform(TENDER)
    assert await box.take("a.csv", table) == "1 refused"
    assert says in box.note("failed/a.csv")


async def test_a_transform_can_do_without_a_column_that_it_tests_for(box):
    box.transform(TENDER.replace("Weight", "Weight ?? Pounds"))
    box.drop("~$a.xlsx", "a lock")
    assert await box.take("a.csv", "Load,Pounds\n7001,8400\n7002,2170") == "2 queued"


async def test_check_shows_the_edi_and_the_refusals_offline(box):
    box.transform(TENDER)
    box.write("a.csv", "Load,Weight\n7001,8400\n7002,heavy\n")
    done = await box.site.command("check", box.site.root / "a.csv", "--outbox", "erp")
    assert (done.returncode, done.stdout.count(b"ST*204")) == (1, 1)
    assert b"row 3: it would be refused: weight" in done.stderr
    assert not await box.written()
