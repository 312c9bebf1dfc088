from tests.harness import Unattended, partner

TABLE = b"Invoice #,Invoice Date,Total\nA,2026-01-15,100.00\nTotal,,150.00\n"


async def test_a_table_whose_totals_row_disagrees_is_held_and_once_approved_is_paid_once(tmp_path):
    routes = [{"document": "Invoice", "action": "audit"}]
    site = Unattended(tmp_path / "site", partners={"abcd": partner(currency="USD", routes=routes)})
    [held] = await site.deliver(TABLE)
    assert held.cause == "doubtful_table"
    assert held.note.startswith("its table may be misread: row 3 gives 150.00 as the sum")
    await site.act("approve", held)
    assert [one.status for one in await site.documents(delivery=held.delivery)] == ["approved"]
    [corrected] = await site.deliver(TABLE.replace(b"150", b"100"))
    assert corrected.status == "duplicate"
    site.site.close()
