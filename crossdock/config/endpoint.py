"""What every place that we send to has in common."""

from datetime import timedelta
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from crossdock.config.placeholders import check_template
from crossdock.config.values import Duration, Section
from crossdock.files.site_folder import TRANSFORMS


def _in_transforms(written: str) -> str:
    """One folder holds them all, so that edits to them are noticed and backups have them."""
    path = PurePosixPath(written)
    if path.parts[:1] != (TRANSFORMS,) or ".." in path.parts or path.suffix != ".jsonata":
        raise ValueError(f"name a file in the site's {TRANSFORMS} folder, such as {TRANSFORMS}/tms.jsonata")
    return str(path)


PathTemplate = Annotated[str, AfterValidator(check_template)]
TransformPath = Annotated[str, AfterValidator(_in_transforms)]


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
