"""The Temporal worker: one task queue for our own steps, and one for sends to other people's servers."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from functools import partial
from typing import Any

from temporalio.client import Client
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from activities.acts import Acts
from activities.answers import Answers
from activities.intake import Intake
from activities.interceptor import BEAT, GRACE, ActivityInterceptor
from activities.review import Review
from activities.sending import Sending
from activities.shared_sends import SharedSends
from activities.shares import Shares
from activities.workspace import Cores
from crossdock.clients.http import session
from crossdock.runtime.workflow_ids import INTAKE_QUEUE, SENDS_QUEUE
from crossdock.site import Site
from workers import search_attributes
from workers.client import require_namespace
from workers.sweeper import Sweeper
from workers.watchdog import Watchdog
from workflows.act import ActWorkflow
from workflows.delivery import DeliveryWorkflow
from workflows.review import ReviewWorkflow
from workflows.send import SendWorkflow
from workflows.shared_send import SharedSendWorkflow

LAST_LOOK_SECONDS = 2
WORKFLOWS = [ActWorkflow, DeliveryWorkflow, ReviewWorkflow, SendWorkflow, SharedSendWorkflow]

# For every worker of ours.
new_worker = partial(
    Worker,
    # The sandbox would import every module anew for each workflow. Import rules keep them pure.
    workflow_runner=UnsandboxedWorkflowRunner(),
    interceptors=[ActivityInterceptor()],
    # Workflow code then runs on the event loop. A thread for each of its few lines costs more than they do, and on a
    # busy machine the SDK would take the wait for that thread for a deadlock.
    debug_mode=True,
    build_id="crossdock",  # or the SDK would hash every module before it starts
    # Left to itself, the SDK holds a heartbeat back until four fifths of its time limit have gone.
    max_heartbeat_throttle_interval=BEAT,
    graceful_shutdown_timeout=GRACE,
)


@asynccontextmanager
async def working(site: Site, temporal: Client) -> AsyncIterator[None]:
    site.begin_serving()
    await require_namespace(temporal)
    async with session() as http:
        with closing(Cores()) as cores:
            steps = Intake(site, cores)
            review = Review(site, searchable=await search_attributes.register(temporal))
            shares = Shares()
            answers, sending = Answers(site, shares), Sending(site, http, shares)
            intake = new_worker(
                temporal,
                task_queue=INTAKE_QUEUE,
                workflows=WORKFLOWS,
                activities=_activities(steps, answers, review, Acts(site, steps, review, cores), sending),
                max_concurrent_activities=8,
                # A new workflow that finds a free slot skips the queue. With many slots, a backlog makes each time out.
                max_concurrent_workflow_tasks=32,
                max_concurrent_local_activities=100,
            )
            sends = new_worker(
                temporal,
                task_queue=SENDS_QUEUE,
                activities=_activities(sending, SharedSends(site, review)),
                max_concurrent_activities=2000,
            )
            sweeper = Sweeper(site, temporal, http)
            async with intake, sends:
                sweeping = asyncio.create_task(sweeper.run())
                watching = asyncio.create_task(Watchdog(site, http).run())
                try:
                    yield
                finally:
                    sweeping.cancel()
                    watching.cancel()
                    with suppress(TimeoutError):
                        await asyncio.wait_for(sweeper.record_terminations(), LAST_LOOK_SECONDS)


def _activities(*holders: object) -> list[Callable[..., Any]]:
    """The methods of these objects that are marked as activities."""
    members = (member for holder in holders for member in inspect.getmembers(holder, inspect.ismethod))
    return [method for _, method in members if hasattr(method, "__temporal_activity_definition")]
