"""Pick-ups: the places that we fetch a partner's files from, on a schedule."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from crossdock.config.plex import PlexMailbox
from crossdock.config.scripts import Program
from crossdock.config.sftp import TEMPORARY_NAMES, Patterns, SftpAccount
from crossdock.config.values import Duration, OneOrMore, Section


def _whole_seconds(every: timedelta) -> timedelta:
    if every.microseconds:
        raise ValueError("a schedule counts in whole seconds")
    return every


class Scheduled(Section):
    every: Annotated[Duration, AfterValidator(_whole_seconds)] = timedelta(minutes=5)
    timeout: Duration = timedelta(minutes=10)


class SftpPoll(Scheduled, SftpAccount):
    type: Literal["sftp"]
    path: str = "."
    files: Patterns = ("*",)
    temporary: Patterns = TEMPORARY_NAMES
    ready: Literal["stable", "renamed", "marker"] = "stable"
    stable_polls: int = Field(default=2, ge=2)
    stable_for: Duration | None = None
    marker: str = ".done"
    after: Literal["leave", "archive", "delete"] = "leave"
    archive: str = "archive"

    @property
    def quiet_time(self) -> timedelta:
        """Two polls that happen to come together say nothing of a file."""
        return self.stable_for or min(self.every / 2, timedelta(seconds=30))


class PlexPoll(Scheduled, PlexMailbox):
    type: Literal["plex"]
    action: Literal["Receive", "Send"] = "Receive"
    status: Annotated[tuple[str, ...], OneOrMore] = ()
    document_name: str | None = None
    look_back: Duration = timedelta(days=1)


class ScriptPoll(Scheduled, Program):
    type: Literal["script"]


Poll = Annotated[SftpPoll | PlexPoll | ScriptPoll, Field(discriminator="type")]
