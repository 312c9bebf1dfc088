"""Starting workflows by name, so that the caller need not import them. Each start is safe to make twice."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from itertools import batched

from msgspec import Struct
from temporalio.client import Client
from temporalio.common import Priority, WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError

from crossdock.config.site import Config
from crossdock.intake.event import IntakeEvent
from crossdock.records import acts, deliveries, parking
from crossdock.records.acts import Act
from crossdock.records.deliveries import Delivery
from crossdock.records.schema import now
from crossdock.runtime import workflow_ids
from crossdock.runtime.workflow_ids import INTAKE_QUEUE
from crossdock.sending import waking
from crossdock.site import Site

LOOK = "look"
FEW_LINES = 20  # which are as quickly dealt with as a small delivery
NUDGES_AT_ONCE = 20
START_TIMEOUT = timedelta(seconds=5)


class StoredAct(Struct):
    id: str
    local: bool  # whether it is carried out as a local activity


async def start_delivery(temporal: Client, delivery: Delivery, config: Config, reuse: WorkflowIDReusePolicy) -> None:
    await temporal.start_workflow(
        "DeliveryWorkflow",
        IntakeEvent.of(delivery, config),
        id=delivery.workflow_id,
        task_queue=INTAKE_QUEUE,
        id_reuse_policy=reuse,
        priority=Priority(fairness_key=delivery.partner),
        request_eager_start=True,
        rpc_timeout=START_TIMEOUT,
    )


async def start_once(temporal: Client, delivery: Delivery, config: Config) -> None:
    """Unless Temporal knows of its workflow already."""
    with suppress(WorkflowAlreadyStartedError):
        await start_delivery(temporal, delivery, config, WorkflowIDReusePolicy.REJECT_DUPLICATE)


async def start_act(temporal: Client, site: Site, act: Act) -> None:
    lines = await site.records.read_inline(acts.lines_of, act.id, limit=FEW_LINES + 1)
    is_few = len(lines) <= FEW_LINES and all(line.target != line.subject for line in lines)  # a delivery may be large
    with suppress(WorkflowAlreadyStartedError):
        await temporal.start_workflow(
            "ActWorkflow",
            StoredAct(act.id, local=is_few),
            id=workflow_ids.act_workflow(act.id),
            task_queue=INTAKE_QUEUE,
            request_eager_start=True,
            rpc_timeout=START_TIMEOUT,
        )


async def open_review(temporal: Client, subject: str) -> None:
    """Something waits for a person."""
    name = workflow_ids.review_workflow(subject)
    await temporal.start_workflow(
        "ReviewWorkflow", subject, id=name, task_queue=INTAKE_QUEUE, start_signal=LOOK, rpc_timeout=START_TIMEOUT
    )


async def nudge(temporal: Client, workflow_id: str) -> None:
    """What a workflow waits for may have happened. It has a timer too, so this need not get through."""
    with suppress(RPCError):
        await temporal.get_workflow_handle(workflow_id).signal(LOOK, rpc_timeout=timedelta(seconds=2))


async def nudge_all(temporal: Client, drivers: Collection[str]) -> None:
    for some in batched(drivers, NUDGES_AT_ONCE, strict=False):
        await asyncio.gather(*(nudge(temporal, name) for name in some))


async def wake_lanes(temporal: Client, site: Site, endpoint: str | None = None) -> None:
    """Signal the workflows that wait for a turn which has come, or for a pause which has ended.

    Each is signalled once, however many ask, or a backlog would fill Temporal with signals. The sweeper repeats them.
    """
    if drivers := await site.records.read(waking.ready, await site.config(), now(), endpoint, untold=True):
        await nudge_all(temporal, await site.records.write(parking.note_signal, drivers, now()))


async def nudge_review(temporal: Client, subject: str) -> None:
    await nudge(temporal, workflow_ids.review_workflow(subject))


async def start_driver(temporal: Client, site: Site, driver: str) -> bool:
    """Run a delivery's or a send's workflow, even if it has run before. False if it is running now."""
    with suppress(WorkflowAlreadyStartedError):
        if workflow_ids.is_send_workflow(driver):
            await temporal.start_workflow(
                "SharedSendWorkflow" if workflow_ids.is_shared(driver) else "SendWorkflow",
                id=driver,
                task_queue=INTAKE_QUEUE,
                request_eager_start=True,
                rpc_timeout=START_TIMEOUT,
            )
        else:
            delivery = await site.records.read(deliveries.get, workflow_ids.delivery_id(driver))
            await start_delivery(temporal, delivery, await site.config(), WorkflowIDReusePolicy.ALLOW_DUPLICATE)
        return True
    return False
