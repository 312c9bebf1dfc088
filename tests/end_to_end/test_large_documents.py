from tests.harness import partner
from tests.syntax.bills import ubl


async def test_a_document_past_the_sites_limit_fails_its_own_delivery_and_no_other(start_site):
    site = await start_site(
        limits={"document_parts": 100, "document_bytes": "50kB"},
        partners={"abcd": partner(routes=[{"document": "*", "action": "audit"}])},
    )
    texts = ("<r>" + "<a/>" * 100 + "</r>", f"<r>{'a' * 50_000}</r>", ubl())

    posted = [await site.post(text.encode()) for text in texts]

    many, long, sound = [await site.finished(delivery) for delivery in posted]
    assert (many.status, long.status, sound.status) == ("failed", "failed", "done")
    assert "limits.document_parts" in many.error
    assert "limits.document_bytes" in long.error
