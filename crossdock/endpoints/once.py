"""Calls that the other side would act on twice, if they were made twice."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from crossdock.clients import UncertainError
from crossdock.endpoints.transmission import FinalSendError, Transmission
from crossdock.errors import CrossdockError
from crossdock.records import intents
from crossdock.records.sends import BEGUN, DONE, Send


@asynccontextmanager
async def at_most_once(transmission: Transmission) -> AsyncIterator[bool]:
    """Around a call that must not be repeated. Gives whether it is still to be made.

    The intent stays on the record unless the call is known to have failed, so a crash leaves it to a person.
    """
    send, records = transmission.send, transmission.site.records
    before = await records.write(intents.declare, send.id, BEGUN)
    send.memo.update(before)
    require_no_doubt(send)
    if before.get("intent") != DONE and await records.read_inline(intents.are_lost, send.driver):
        raise may_have_been_delivered("it was under way when the backup that this site was restored from was taken")
    send.memo["intent"] = before.get("intent") or BEGUN
    try:
        yield before.get("intent") != DONE
    except UncertainError as error:
        raise may_have_been_delivered(str(error)) from None
    except CrossdockError:
        await transmission.remember(intent=None)
        raise
    await transmission.remember(intent=DONE)


def require_no_doubt(send: Send) -> None:
    """A worker may have died before it could put the send's failure on the record."""
    if send.may_have_acted:
        raise may_have_been_delivered("an earlier attempt began, and how it ended is not known")


def may_have_been_delivered(reason: str) -> FinalSendError:
    return FinalSendError(f"may have been delivered: {reason}. Check the other side before you retry")
