"""Outboxes: the folders in which our own systems drop what is to be sent."""

from datetime import time, timedelta
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator, model_validator

from crossdock.config.endpoint import TransformPath
from crossdock.config.polls import FileNames, Interval, Scheduled
from crossdock.config.sftp import TEMPORARY_NAMES, Patterns, SftpAccount
from crossdock.config.values import Duration, Name, OneOrMore, SitePath
from crossdock.syntax.date_forms import date_pattern

# Outboxes run as polls do, and this stands where a poll has its partner. No partner can have it as its key.
OUTBOXES = "(outbox)"

CellType = Literal["text", "number", "date"]


class Outbox(Scheduled, FileNames):
    type: str
    temporary: Patterns = (*TEMPORARY_NAMES, "~$*", "Thumbs.db", "desktop.ini")  # which Office and Windows leave
    stable_for: Duration
    at: Annotated[tuple[time, ...], OneOrMore] = ()  # in place of `every`
    time_zone: ZoneInfo | None = None
    partner: Name | None = None
    spec: str | None = None
    transform: TransformPath | None = None
    group_by: Annotated[tuple[str, ...], OneOrMore] = ()
    columns: dict[str, CellType] = {}
    date_format: str | None = None
    decimal_mark: Literal[".", ","] | None = None
    test: bool = False
    batch: int = Field(default=1, ge=1, le=9999)  # the most documents in one interchange
    repeats: Literal["skip", "send"] = "skip"

    @field_validator("date_format")
    @classmethod
    def _is_a_date_format(cls, form: str) -> str:
        date_pattern(form)
        return form

    @model_validator(mode="after")
    def _has_one_schedule(self) -> Self:
        if self.at and "every" in self.model_fields_set:
            raise ValueError("give `at` or `every`, not both")
        if bool(self.at) != bool(self.time_zone) or any(one.tzinfo for one in self.at):
            raise ValueError('`at` and `time_zone` go together, as in at: "17:00" and time_zone: America/Chicago')
        return self


class FolderOutbox(Outbox):
    type: Literal["folder"]
    path: SitePath
    every: Interval = timedelta(seconds=10)
    stable_for: Duration = timedelta(seconds=5)


class SftpOutbox(Outbox, SftpAccount):
    type: Literal["sftp"]
    path: str
    every: Interval = timedelta(minutes=1)
    stable_for: Duration = timedelta(seconds=30)


AnyOutbox = Annotated[FolderOutbox | SftpOutbox, Field(discriminator="type")]
