"""What every place that we send to has in common."""

from datetime import timedelta
from pathlib import PurePosixPath
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, field_validator, model_validator

from crossdock.config.placeholders import check_filename, check_template
from crossdock.config.values import Duration, Section
from crossdock.files.site_folder import TRANSFORMS

# The settings that shape a dispatch, each with the `format` that it needs.
SHAPING = {"columns": "csv", "delimiter": "csv", "header_row": "csv", "root": "xml"}
FOR_DESTINATIONS = ("transform", "transform_time", "format", "filename", "headers", *SHAPING)


def _in_transforms(written: str) -> str:
    """One folder holds them all, so that edits to them are noticed and backups have them."""
    path = PurePosixPath(written)
    if path.parts[:1] != (TRANSFORMS,) or ".." in path.parts or path.suffix != ".jsonata":
        raise ValueError(f"name a file in the site's {TRANSFORMS} folder, such as {TRANSFORMS}/tms.jsonata")
    return str(path)


PathTemplate = Annotated[str, AfterValidator(check_template)]
TransformPath = Annotated[str, AfterValidator(_in_transforms)]


class Endpoint(Section):
    is_safe_to_repeat: ClassVar[bool] = True  # False: a call that is cut off is left to a person

    type: str
    timeout: Duration = timedelta(seconds=60)
    attempts: int | None = Field(default=None, ge=1)  # by default 4 for a destination, a day's worth for a partner
    retry_every: Duration = timedelta(minutes=5)
    concurrency: int = Field(default=8, ge=1)
    # The rest shape a dispatch. What goes to a partner is one interchange at a time.
    per: Literal["file", "document"] = "file"
    content: Literal["json", "original", "both"] = "json"
    transform: TransformPath | None = None
    transform_time: Duration = timedelta(seconds=2)  # for one document
    format: Literal["json", "csv", "xml"] = "json"
    filename: Annotated[str, AfterValidator(check_filename)] | None = None
    columns: tuple[str, ...] = ()  # by default the keys that the transform writes
    delimiter: Literal[",", ";", "|", "\t"] = ","
    header_row: bool = True
    root: Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_.-]*$")] = "documents"  # with `per: file`

    @model_validator(mode="before")
    @classmethod
    def _a_body_for_each(cls, written: Any) -> Any:
        """A transform's result is a document's body, unless it is rows."""
        is_body = isinstance(written, dict) and written.get("transform") and written.get("format") != "csv"
        return written | {"per": "document"} if is_body and not written.get("per") else written

    @field_validator("delimiter", mode="before")
    @classmethod
    def _a_tab_however_quoted(cls, written: Any) -> Any:
        return "\t" if written == "\\t" else written

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        suffix = (self.filename or "").rpartition(".")[2].lower()
        if self.transform and suffix in ("csv", "xml") and "format" not in self.model_fields_set:
            raise ValueError(f"`filename` ends in .{suffix}, and the body would be JSON: add `format: {suffix}`")
        if self.transform and self.content != "json":
            raise ValueError("a `transform` makes the whole body, and this destination takes the original document")
        if self.format != "json" and not self.transform:
            raise ValueError(f"`format: {self.format}` needs a `transform`, which says what goes in it")
        for name in self.model_fields_set & SHAPING.keys():
            if self.format != SHAPING[name]:
                raise ValueError(f"`{name}` goes with `format: {SHAPING[name]}`")
        return self


class Folder(Endpoint):
    type: Literal["folder"]
    path: PathTemplate


class Mailbox(Endpoint):
    """The partner collects from /outbound on our SFTP server."""

    type: Literal["mailbox"]
