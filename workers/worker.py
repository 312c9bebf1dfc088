"""The Temporal worker: one task queue for our own steps, and one for sends to other people's servers."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from datetime import timedelta
from typing import Any

from aiohttp import ClientSession, DummyCookieJar, TCPConnector
from temporalio.client import Client
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from activities.answers import Answers
from activities.intake import Intake
from activities.review import Review
from activities.sending import Sending
from activities.surroundings import Surroundings
from activities.workspace import Cores
from crossdock.site import Site
from crossdock.workflow_ids import INTAKE_QUEUE, SENDS_QUEUE
from workers import search_attributes
from workers.sweeper import Sweeper
from workflows.delivery import DeliveryWorkflow
from workflows.review import ReviewWorkflow
from workflows.send import SendWorkflow

WORKFLOWS = [DeliveryWorkflow, ReviewWorkflow, SendWorkflow]
GRACE = timedelta(seconds=5)


@asynccontextmanager
async def working(site: Site, temporal: Client) -> AsyncIterator[None]:
    # Each endpoint has its own cap, so the pool needs none.
    async with ClientSession(connector=TCPConnector(limit=0), cookie_jar=DummyCookieJar()) as http:
        http._retry_connection = False  # it would repeat a PUT by itself, and has no public switch
        with closing(Cores()) as cores:
            steps = Intake(site, cores)
            review = Review(site, steps, searchable=await search_attributes.register(temporal))
            intake = Worker(
                temporal,
                task_queue=INTAKE_QUEUE,
                workflows=WORKFLOWS,
                activities=_activities(steps, Answers(site), review),
                # The sandbox would import every module anew for each workflow. Import rules keep them pure.
                workflow_runner=UnsandboxedWorkflowRunner(),
                interceptors=[Surroundings()],
                max_concurrent_activities=8,
                # Local steps run within a workflow task. With many at once, a backlog makes each time out.
                max_concurrent_workflow_tasks=16,
                graceful_shutdown_timeout=GRACE,
            )
            sends = Worker(
                temporal,
                task_queue=SENDS_QUEUE,
                activities=_activities(Sending(site, http)),
                interceptors=[Surroundings()],
                max_concurrent_activities=2000,
                graceful_shutdown_timeout=GRACE,
            )
            async with intake, sends:
                sweeping = asyncio.create_task(Sweeper(site, temporal, http).run())
                try:
                    yield
                finally:
                    sweeping.cancel()


def _activities(*holders: object) -> list[Callable[..., Any]]:
    """The public methods of these objects."""
    members = (member for holder in holders for member in inspect.getmembers(holder, inspect.ismethod))
    return [method for name, method in members if not name.startswith("_")]
