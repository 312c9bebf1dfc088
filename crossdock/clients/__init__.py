"""How other people's servers and the site's own programs are reached, for sends and pick-ups alike."""

from datetime import timedelta

from crossdock.errors import CrossdockError


class CallError(CrossdockError):
    """A call failed. The message goes on the record, so it holds no secret."""

    refused = False  # whether the other side plainly took nothing
    retry_after: timedelta | None = None  # for how long it asks not to be called


class NotTakenError(CallError):
    refused = True


class UncertainError(CallError):
    """The call may have had its effect all the same."""
