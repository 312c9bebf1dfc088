"""Adds a recorded history of each path through the workflows: `python -m tests.workflows.record`.

Those that are there already stay, since users may have workflows running that began the same way.
"""

import asyncio
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from temporalio.client import WorkflowExecutionStatus

from console import operating
from crossdock.config.site import Config
from crossdock.review.commands import Request
from crossdock.simulation.documents import freight_invoice, interchange, purchase_order
from tests.harness import ROUTE_210, base_config, eventually, partner, running
from workers.client import connect
from workers.polling import polling
from workers.temporal_server import temporal_server

HISTORIES = Path(__file__).with_name("histories")


async def play(site):
    """Gives a name for each workflow that should be kept."""
    audit = {"type": "webhook", "url": site.audit.url, "attempts": 2, "retry_every": "1s"}
    routes = [ROUTE_210 | {"test_action": "review"}, ROUTE_210 | {"document": "850", "turnaround": "855"}]
    abcd = partner(routes=routes, outbound=audit | {"url": f"{site.audit.url}/answers"})
    abcd["inbound"]["polls"] = {"nightly": {"type": "script", "command": ["true"], "every": "1s"}}
    site.reconfigure(destinations={"audit": audit}, partners={"abcd": abcd})

    await site.deliver(interchange([freight_invoice("INV-1")]))
    await site.deliver(interchange([freight_invoice(f"BIG-{number}") for number in range(80)]))
    await site.deliver(interchange([purchase_order("PO-1")], kind="850"))
    await site.deliver(b"unreadable")
    [held] = await site.deliver(interchange([freight_invoice("INV-2")], test=True))
    review = site.temporal.get_workflow_handle(f"review/{held.delivery}")
    await review.signal("aprove")
    await review.signal("approve")
    site.audit.statuses["/"] = 500
    [failed] = await site.deliver(interchange([freight_invoice("INV-3")]))
    site.audit.statuses.clear()
    [retry] = await site.site.records.read(operating.by_ids, "retry", [failed.id], Request())
    assert [event.done async for event in operating.perform(site.site, site.temporal, [retry])] == [True]
    await site.becomes(failed.id, dispatch="dispatched")

    async def polled():
        runs = site.temporal.list_workflows("WorkflowType = 'PollWorkflow'")
        return [run.id async for run in runs if run.status == WorkflowExecutionStatus.COMPLETED]

    kinds = ("clean", "large", "turnaround", "unreadable", "held", "failed-dispatch")
    return {
        **{f"delivery-{kind}": f"webhook/abcd/event-{number}" for number, kind in enumerate(kinds, 1)},
        "review-by-signal": review.id,
        "review-by-update": f"review/{failed.delivery}",
        "send": f"send/{failed.delivery}.{retry.id}",
        "poll": (await eventually(polled))[0],
    }


async def main(folder):
    config = Config.model_validate(base_config())
    async with temporal_server(config, folder):
        client = await connect(config)
        async with running(folder / "site", client) as site, polling(site.gateway):
            for name, workflow_id in (await play(site)).items():
                handle = client.get_workflow_handle(workflow_id)
                await handle.result()
                history = json.loads((await handle.fetch_history()).to_json().replace(client.identity, "recorder")) | {
                    "workflowId": workflow_id
                }
                number = len(list(HISTORIES.glob(f"{name}.*.json"))) + 1
                (HISTORIES / f"{name}.{number}.json").write_text(json.dumps(history, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
