"""What every place that we send to has in common."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from crossdock.config.placeholders import check_template
from crossdock.config.values import Duration, Section

PathTemplate = Annotated[str, AfterValidator(check_template)]


class Endpoint(Section):
    type: str
    timeout: Duration = timedelta(seconds=60)
    attempts: int | None = Field(default=None, ge=1)  # by default 4 for a destination, a day's worth for a partner
    retry_every: Duration = timedelta(minutes=5)
    concurrency: int = Field(default=8, ge=1)
    # These two shape a dispatch. What goes to a partner is one interchange at a time.
    per: Literal["file", "document"] = "file"
    content: Literal["json", "original", "both"] = "json"


class Folder(Endpoint):
    type: Literal["folder"]
    path: PathTemplate


class Mailbox(Endpoint):
    """The partner collects from /outbound on our SFTP server."""

    type: Literal["mailbox"]
