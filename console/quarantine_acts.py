"""Reprocess and dismiss as stored acts. The console carries them out itself, as an edge takes a message in."""

import asyncio

from sqlalchemy import Connection

from console.limited_site import whole_gateway
from crossdock.acts.requests import ActRequest, first_with_id
from crossdock.errors import CrossdockError
from crossdock.records import acts, quarantine
from crossdock.records.acts import Act, Line
from edge import as2_quarantine
from edge.gateway import Gateway

VERBS = ("reprocess", "dismiss")

_under_way: dict[str, asyncio.Task[None]] = {}


async def begin(gateway: Gateway, request: ActRequest) -> asyncio.Task[None]:
    """The task goes on when its caller has gone. The same id again starts nothing."""
    lines = await gateway.site.records.write(_open, request)
    if lines:
        _under_way[request.id] = asyncio.create_task(_carry_out(whole_gateway(gateway), request.new_act(), lines))
        _under_way[request.id].add_done_callback(lambda _: _under_way.pop(request.id))
    return _under_way.get(request.id) or asyncio.create_task(asyncio.sleep(0))


def _open(connection: Connection, request: ActRequest) -> list[Line]:
    if first_with_id(connection, request):
        return []
    lines = [Line(subject=name, target=name, named=True) for name in dict.fromkeys(request.ids)]
    acts.add(connection, request.new_act(), lines)
    return lines


async def _carry_out(gateway: Gateway, act: Act, lines: list[Line]) -> None:
    records = gateway.site.records
    for line in lines:
        try:
            if act.verb == "dismiss":
                done = await records.write(quarantine.dismiss, line.target, act.actor, act.note)
                line.end(done, "dismissed" if done else "it does not wait")
            else:
                [outcome] = await as2_quarantine.reprocess(gateway, [line.target], act.actor, act.note)
                line.end(outcome.accepted, outcome.detail)
        except CrossdockError as error:
            line.end(False, str(error))
        await records.write(acts.save_results, act, [line], as_events=False)  # the quarantine writes its own
    await records.write(acts.finish, act.id)
