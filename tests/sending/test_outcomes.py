from crossdock.records import sends
from crossdock.records.schema import now
from crossdock.records.sends import Attempt
from crossdock.sending import outcomes
from crossdock.simulation.documents import freight_invoice, interchange


async def test_an_unanswered_attempt_leaves_doubt_though_another_workers_refusal_was_recorded_first(unattended):
    records = unattended.site.records
    await unattended.deliver(interchange([freight_invoice("INV-1")]))
    [(send, _, _)] = await unattended.attempt_sends(lambda *_: "it answered 400")

    await records.write(outcomes.record_attempts, [Attempt(send, now(), "it did not answer")])

    failed = await records.read(sends.find, send.id)
    assert (failed.state, failed.attempts, failed.in_doubt) == ("failed", 1, True)
