"""What the clients of several endpoints do alike within one attempt."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from crossdock.clients import UncertainError
from crossdock.endpoints.transmission import FinalSendError, SendError, Transmission
from crossdock.errors import CrossdockError
from crossdock.records import intents

BEGUN, DONE = "begun", "done"


@contextmanager
def as_send_errors() -> Iterator[None]:
    try:
        yield
    except SendError:
        raise
    except CrossdockError as error:
        raise SendError(str(error)) from None


@asynccontextmanager
async def at_most_once(transmission: Transmission) -> AsyncIterator[bool]:
    """Around a call that must not be repeated. Gives whether it is still to be made.

    The intent stays on the record unless the call is known to have failed, so a crash leaves it to a person.
    """
    before = await transmission.site.records.write(intents.declare, transmission.send.id, BEGUN)
    transmission.send.memo.update(before)
    if before.get("intent") == BEGUN:
        raise _in_doubt("an earlier attempt began, and how it ended is not known")
    transmission.send.memo["intent"] = before.get("intent") or BEGUN
    try:
        yield before.get("intent") != DONE
    except UncertainError as error:
        raise _in_doubt(str(error)) from None
    except CrossdockError:
        await transmission.remember(intent=None)
        raise
    await transmission.remember(intent=DONE)


def _in_doubt(reason: str) -> FinalSendError:
    return FinalSendError(f"may have been delivered: {reason}. Check the other side before you retry")
