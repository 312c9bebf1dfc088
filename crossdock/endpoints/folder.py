"""A file in a folder on this machine."""

import asyncio
import errno
from io import BytesIO

from crossdock.config.endpoint import Folder
from crossdock.endpoints.transmission import SendError, Transmission
from crossdock.files import durable

NOTHING_WRITTEN = (errno.EACCES, errno.EEXIST, errno.ENOENT, errno.ENOTDIR, errno.EROFS)


async def deliver(endpoint: Folder, transmission: Transmission) -> None:
    while not await asyncio.to_thread(_place, transmission):
        await transmission.step_aside()


def _place(transmission: Transmission) -> bool:
    """Whether the path now holds this body, from this attempt or an earlier one."""
    path, body = transmission.site.root / transmission.path, transmission.body
    try:
        return durable.create(path, BytesIO(body)) or (transmission.may_have_written and path.read_bytes() == body)
    except OSError as error:
        raise SendError(f"cannot write {path}: {error.strerror}", refused=error.errno in NOTHING_WRITTEN) from None
