"""A change that would break a running workflow fails here."""

import json
import sys

import pytest
from temporalio.client import WorkflowHistory
from temporalio.worker import Replayer, UnsandboxedWorkflowRunner

from crossdock.simulation.documents import freight_invoice, interchange
from tests.workflows.record import HISTORIES
from workers.client import CONVERTER
from workers.worker import WORKFLOWS
from workflows.poll import PollWorkflow

EVERY_WORKFLOW = [*WORKFLOWS, PollWorkflow]
RECORDED = {path.name: json.loads(path.read_text()) for path in sorted(HISTORIES.glob("*.json"))}


def history_of(recorded):
    return WorkflowHistory.from_json(recorded["workflowId"], {"events": recorded["events"]})


@pytest.mark.parametrize("name", RECORDED)
async def test_a_recorded_history_replays(name):
    replayer = Replayer(workflows=EVERY_WORKFLOW, data_converter=CONVERTER, workflow_runner=UnsandboxedWorkflowRunner())

    assert (await replayer.replay_workflow(history_of(RECORDED[name]))).replay_failure is None


@pytest.mark.parametrize("limit", [0, 10**9])
async def test_no_history_depends_on_a_limit_that_may_change(monkeypatch, limit):
    for name, module in list(sys.modules.items()):
        if name.split(".")[0] in ("activities", "crossdock", "workflows"):
            for constant in {"SMALL_BYTES", "FEW_LINES"} & vars(module).keys():
                monkeypatch.setattr(module, constant, limit)

    for name in RECORDED:
        if "limit" in name or "few" in name or name.startswith("act-"):
            await test_a_recorded_history_replays(name)


def test_every_workflow_has_a_recorded_history():
    started = (
        history_of(recorded).events[0].workflow_execution_started_event_attributes for recorded in RECORDED.values()
    )

    assert {event.workflow_type.name for event in started} == {kind.__name__ for kind in EVERY_WORKFLOW}


@pytest.mark.parametrize("size", ["clean", "large"])
async def test_each_step_shows_by_name_in_the_history(site, size):
    invoices = [freight_invoice(f"INV-{number}") for number in range(80 if size == "large" else 1)]
    delivery = await site.finished(await site.post(interchange(invoices)))
    handle = site.temporal.get_workflow_handle(delivery.workflow_id)
    await handle.result()

    steps = []
    for event in (await handle.fetch_history()).events:
        if event.HasField("marker_recorded_event_attributes"):
            steps.append(
                json.loads(event.marker_recorded_event_attributes.details["data"].payloads[0].data)["activity_type"]
            )
        elif event.HasField("activity_task_scheduled_event_attributes"):
            steps.append(event.activity_task_scheduled_event_attributes.activity_type.name)

    assert " ".join(steps) == "persist parse map conformance record acknowledge dispatch turnaround finish"
