"""One attempt at a send: what a client is given, and how it says that it did not succeed."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import PurePosixPath
from typing import Any

from aiohttp import ClientSession

from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.records import sends
from crossdock.records.sends import Send
from crossdock.site import Site


class SendError(CrossdockError):
    """The attempt failed, and another may succeed. The message goes on the record, so it holds no secret."""

    def __init__(self, message: str, *, refused: bool = False, retry_after: timedelta | None = None) -> None:
        super().__init__(message)
        self.refused = refused  # the other side plainly took nothing
        self.retry_after = retry_after


class FinalSendError(SendError):
    """Another attempt would not help, or could do the thing twice. A person must decide."""


class UnconfirmedError(SendError):
    """The body went out, and word that it arrived is to come by another way (`outcomes.confirm`)."""

    def __init__(self, message: str, wait: timedelta) -> None:
        super().__init__(message)
        self.wait = wait


@dataclass(frozen=True)
class Transmission:
    send: Send
    body: bytes
    site: Site
    config: Config
    http: ClientSession

    async def remember(self, **facts: Any) -> None:
        """Put something in the send's `memo`, durably, for any later attempt to find."""
        self.send.memo.update(facts)
        await self.site.records.write(sends.remember, self.send.id, self.send.memo)

    @property
    def path(self) -> str:
        """Where an upload goes."""
        return str(self.send.memo.get("path", self.send.path))

    @property
    def may_have_written(self) -> bool:
        """Whether a file that holds this body is this send's own. Two sends can have one body, if it has no key."""
        memo = self.send.memo
        return not memo.get("keyless") or self.send.in_doubt or any(map(memo.get, ("opened", "written", "path")))

    async def step_aside(self) -> None:
        """Other content has the path, since partners reuse file names. Take one that is this send's alone."""
        if "path" in self.send.memo:
            raise FinalSendError(f"{self.path} is there already, with other content")
        usual = PurePosixPath(self.send.path)
        await self.remember(path=str(usual.with_stem(f"{usual.stem}.{self.send.id}")))
