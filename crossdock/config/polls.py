"""Pick-ups: the places that we fetch a partner's files from, on a schedule."""

import posixpath
from collections.abc import Container
from datetime import timedelta
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from crossdock.config.plex import PlexMailbox
from crossdock.config.scripts import Program
from crossdock.config.sftp import TEMPORARY_NAMES, Patterns, SftpAccount, matches
from crossdock.config.values import Duration, OneOrMore, Section


def _whole_seconds(every: timedelta) -> timedelta:
    if every.microseconds:
        raise ValueError("a schedule counts in whole seconds")
    return every


Interval = Annotated[Duration, AfterValidator(_whole_seconds)]


class Scheduled(Section):
    every: Interval = timedelta(minutes=5)
    timeout: Duration = timedelta(minutes=10)


class FileNames(Section):
    """Which files in a folder are to be taken, and what shows that one is whole."""

    files: Patterns = ("*",)
    temporary: Patterns = TEMPORARY_NAMES
    ready: Literal["stable", "renamed", "marker"] = "stable"
    marker: str = ".done"

    def wants(self, name: str) -> bool:
        is_marker = self.ready == "marker" and name.endswith(self.marker)
        return matches(name, self.files) and not (is_marker or matches(name, self.temporary))

    def marker_of(self, name: bytes, listing: Container[bytes]) -> bytes | None:
        """Beside a.edi, either a.edi.done or a.done."""
        candidates = (stem + self.marker.encode() for stem in (name, posixpath.splitext(name)[0]))
        return next((one for one in candidates if self.ready == "marker" and one in listing), None)


class SftpPoll(Scheduled, FileNames, SftpAccount):
    type: Literal["sftp"]
    path: str = "."
    stable_polls: int = Field(default=2, ge=2)
    stable_for: Duration | None = None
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
