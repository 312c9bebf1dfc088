"""Adds a recorded history of each path through the workflows: `python -m tests.workflows.record [NAME...]`.

Those that are there already stay, since users may have workflows running that began the same way.
"""

import asyncio
import json
import sys
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from sqlalchemy.exc import OperationalError
from temporalio.client import WorkflowExecutionStatus, WorkflowFailureError

from crossdock.acts.handler import ActHandler
from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.simulation.documents import freight_invoice, interchange, purchase_order
from tests.harness import ROUTE_210, base_config, eventually, partner, running
from workers.client import connect
from workers.polling import polling
from workers.temporal_server import TUNING, temporal_server

HISTORIES = Path(__file__).with_name("histories")
ROUTES = [
    ROUTE_210 | {"test_action": "review"},
    {"document": "850", "on_approve": "audit", "turnaround": "855", "acknowledge": True},
]


def bills(*numbers, **envelope):
    return interchange([freight_invoice(str(number)) for number in numbers], **envelope)


def configure(site, attempts=2, polls=None):
    audit = {"type": "webhook", "url": site.audit.url, "attempts": attempts, "retry_every": "1s"}
    abcd = partner(routes=ROUTES, outbound=audit | {"url": f"{site.audit.url}/answers"})
    abcd["inbound"]["polls"] = polls or {}
    site.reconfigure(destinations={"audit": audit}, partners={"abcd": abcd})


def workflow(site, workflow_id):
    return site.temporal.get_workflow_handle(workflow_id)


async def runs(site, kind, about=""):
    async def probe():
        found = site.temporal.list_workflows(f"WorkflowType = '{kind}'")
        return [run async for run in found if about in run.id and run.status != WorkflowExecutionStatus.RUNNING]

    return await eventually(probe)


async def delivered(site, data):
    delivery = await site.finished(await site.post(data))
    await workflow(site, delivery.workflow_id).result()
    return delivery


async def of_deliveries(site):
    configure(site)
    for name, size in (("at-the-limit", 32_000), ("past-the-limit", 32_001)):
        yield f"delivery-{name}", (await delivered(site, bills(name).ljust(size, b"\n"))).workflow_id
    with patch.object(site.site.raw, "is_intact", side_effect=[OSError("down"), OSError("down"), True]):
        yield "delivery-through-an-outage", (await delivered(site, bills("outage"))).workflow_id
    with patch.object(site.site.raw, "is_intact", return_value=False):
        await site.post(bills("damaged"))
        with suppress(WorkflowFailureError):
            await workflow(site, "webhook/abcd/event-4").result()
        yield "delivery-stopped", "webhook/abcd/event-4"
    site.audit.statuses["/answers"] = 500
    await site.post(bills("woken"))
    await eventually(lambda: any(call.status == 500 for call in site.audit.calls))
    await workflow(site, "webhook/abcd/event-5").signal("look")
    await workflow(site, "webhook/abcd/event-5").result()
    yield "delivery-failed-answer", "webhook/abcd/event-5"
    site.audit.statuses.clear()

    route = {"document": "850", "action": ["audit", "archive"], "turnaround": "855", "turnaround_after": "audit"}
    archive = {"archive": {"type": "folder", "path": "archive"}}
    site.reconfigure(destinations=site.settings["destinations"] | archive, partners={"abcd": partner(routes=[route])})
    order = interchange([purchase_order("PO-1")], kind="850")
    yield "delivery-unawaited-destination", (await delivered(site, order)).workflow_id


async def of_local_sends(site):
    configure(site)
    with patch("activities.shares.QUICK_CALL_SECONDS", 60):
        yield "delivery-local-sends", (await delivered(site, bills("local"))).workflow_id
        with patch("activities.shares.MOST_LOCAL_LANES", 0):
            yield "delivery-no-local-slot", (await delivered(site, bills("no-slot"))).workflow_id
        with patch(
            "crossdock.endpoints.deliver", side_effect=[OperationalError(None, None, OSError("down")), None, None]
        ):
            yield "delivery-local-send-failed", (await delivered(site, bills("outage"))).workflow_id
        site.audit.statuses["/"] = 500
        yield "delivery-local-send-refused", (await delivered(site, bills("refused"))).workflow_id


async def of_reviews(site):
    configure(site)
    held = await site.deliver(bills(*range(44), test=True))
    ids, review = [document.id for document in held], workflow(site, f"review/{held[0].delivery}")
    for request in ({"documents": ids[:20]}, {"documents": ids[20:41]}, {"documents": [held[0].delivery]}):
        await review.signal("approve", request)
    await site.becomes(ids[40], status="approved")
    with patch.object(ActHandler, "run", side_effect=CrossdockError("it failed")):
        await site.operate("reject", ids[41], id="abandoned")
    await site.operate("reject", ids[41], id="small")
    await site.operate("approve", held[0].delivery, all=True)
    await site.operate("replay", *ids, id="large")
    for name in ("abandoned", "small", "large"):
        await workflow(site, f"act/{name}").result()
        yield f"act-{name}", f"act/{name}"
    await review.result()
    yield "review-of-few-and-many", review.id

    with patch("workflows.review.LOOK_AGAIN", timedelta(seconds=1)):
        [order] = await site.deliver(interchange([purchase_order("PO-1")], kind="850"))
        await asyncio.sleep(2.5)
        review = workflow(site, f"review/{order.delivery}")
        await review.signal("approve")
        await site.becomes(order.id, dispatch="dispatched")
        yield "send-of-an-approval", (await runs(site, "SendWorkflow", order.delivery))[0].id
        site.audit.statuses["/answers"] = 500
        await review.signal("answer")
        await eventually(lambda: sum(call.status == 500 for call in site.audit.calls[-2:]) == 2)
        await asyncio.sleep(3)
        yield "send-of-a-failed-turnaround", (await runs(site, "SendWorkflow", order.delivery))[0].id
        site.audit.statuses.clear()
        await review.signal("retry")
        await review.result()
    yield "review-that-looks-again", review.id


async def of_an_act_on_many(site):
    async def approved(act):
        orders = (interchange([purchase_order(f"{act}-{n}")], kind="850") for n in (1, 2))
        await site.operate("approve", *[(await site.deliver(order))[0].id for order in orders], id=act)
        await workflow(site, f"send/abcd/{act}").result()
        return await workflow(site, f"send/abcd/{act}").describe()

    configure(site)
    site.audit.statuses["/"] = 500
    with patch("crossdock.records.shared_drivers.FEW_SUBJECTS", 1):
        yield "shared-send", (await approved("many")).id
        await workflow(site, "act/many").result()
        yield "act-on-many", "act/many"
        with patch("crossdock.sending.packing.pack", side_effect=CrossdockError("it failed")):
            last = await approved("failing")
        yield "shared-send-failed", last.id, last.raw_info.first_run_id
        yield "shared-send-handed-over", last.id, last.run_id


async def of_polls(site):
    configure(site, polls={"nightly": {"type": "script", "command": ["false"], "every": "1s"}})
    async with polling(site.gateway):
        yield "poll-failed", (await runs(site, "PollWorkflow"))[0].id


async def of_long_histories(site):
    """On a server that soon suggests continuing as new, for a worker that cannot set search attributes."""
    configure(site, attempts=8)
    site.audit.statuses["/"] = 500
    [failed] = await site.deliver(bills("long"))
    [order] = await site.deliver(interchange([purchase_order("PO-2")], kind="850"))
    await site.command("approve", order.id)
    await site.becomes(order.id, dispatch="failed")
    for _ in range(8):
        await workflow(site, f"review/{failed.delivery}").signal("approve")
        await asyncio.sleep(0.3)
    for kind in ("Delivery", "Send", "Review"):
        found = await runs(site, f"{kind}Workflow")
        run = next(run for run in found if run.status == WorkflowExecutionStatus.CONTINUED_AS_NEW)
        yield f"{kind.lower()}-continued", run.id, run.run_id


@asynccontextmanager
async def fresh_site():
    config = Config.model_validate(base_config())
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        async with temporal_server(config, folder), running(folder / "site", await connect(config)) as site:
            yield site


async def record(play, wanted):
    async with fresh_site() as site:
        async for name, workflow_id, *run in play(site):
            if wanted and name not in wanted:
                continue
            handle = site.temporal.get_workflow_handle(workflow_id, run_id=next(iter(run), None))
            text = (await handle.fetch_history()).to_json().replace(site.temporal.identity, "recorder")
            history = anonymous(json.loads(text)) | {"workflowId": workflow_id}
            number = len(list(HISTORIES.glob(f"{name}.*.json"))) + 1
            (HISTORIES / f"{name}.{number}.json").write_text(json.dumps(history, separators=(",", ":")) + "\n")


def anonymous(value):
    """Without the recording machine's name and paths."""
    if isinstance(value, dict):
        return {key: anonymous(its) for key, its in value.items() if key not in ("identity", "stackTrace")}
    return [*map(anonymous, value)] if isinstance(value, list) else value


async def main(wanted):
    for play in (of_deliveries, of_local_sends, of_reviews, of_an_act_on_many, of_polls):
        await record(play, wanted)
    short = patch.dict(TUNING, {"limit.historyCount.suggestContinueAsNew": 30})
    with short, patch("workers.search_attributes.register", return_value=False):
        await record(of_long_histories, wanted)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
