"""No row of a table is left out without a word."""

import pytest

TABLE = "Customer,Load,Weight,Notes\nAcme,7001,8400,\nTotal Wine,7002,900,\nBolt,7003,100,\n"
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
