"""What waits for a second person, for the API."""

from console.views import approvals
from console.web.calls import Call
from console.web.queries import Asked


async def list_approvals(call: Call, _: Asked) -> list[approvals.Approval]:
    """What one person has asked for, and a second must approve by the same act, or decline."""
    return await call.records.read(approvals.waiting)
