"""What needs a person, found from the records."""

from datetime import timedelta

from crossdock.monitoring import conditions
from crossdock.records import sends
from crossdock.records.schema import now
from crossdock.records.sends import Attempt
from crossdock.sending import outcomes
from crossdock.simulation.containers import pdf, zipped
from crossdock.simulation.documents import freight_invoice, interchange
from tests.harness import ROUTE_210, partner


async def test_an_acknowledgement_that_keeps_failing_is_told_long_before_its_last_attempt(unattended):
    async def after(minutes):
        found = await records.read(conditions.current, config, now() + timedelta(minutes=minutes))
        return [(alert.kind, alert.partner, alert.text.rpartition(": ")[2]) for alert in found]

    settings = partner(outbound={"type": "script", "command": "false"}, routes=[ROUTE_210 | {"action": "accept"}])
    unattended.reconfigure(partners={"abcd": settings})
    await unattended.deliver(interchange([freight_invoice("INV-1")]))
    records, config = unattended.site.records, await unattended.site.config()
    [send] = await records.read(sends.where)
    await records.write(
        outcomes.record_attempts, [Attempt(send, now(), "it was refused", again_at=now() + timedelta(minutes=20))]
    )

    assert await after(14) == []
    assert await after(16) == [("send to partner delayed", "abcd", "it was refused")]

    await records.write(outcomes.record_attempts, [Attempt(send, now())])
    assert await after(16) == []


async def test_a_bill_that_is_only_a_pdf_beside_a_readable_one_is_told(unattended):
    files = {"a.edi": interchange([freight_invoice("4711")]), "POD_4711.pdf": pdf({}), "4712.pdf": pdf({})}
    [bill] = await unattended.deliver(zipped(files))

    [alert] = await unattended.site.records.read(conditions.current, await unattended.site.config(), now())

    assert (alert.kind, alert.partner, alert.subject) == ("attachment may be a bill", "abcd", bill.delivery)
    assert ": '4712.pdf';" in alert.text
