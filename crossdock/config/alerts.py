"""Who is told when something needs a person, and how."""

from datetime import timedelta
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from crossdock.config.values import Duration, OneOrMore, Secret, Section, SitePath, Size

MailAddress = Annotated[str, StringConstraints(pattern=r"^[^\s@<>,;]+@[^\s@<>,;]+$")]
MailAddresses = Annotated[tuple[MailAddress, ...], OneOrMore]


class Email(Section):
    host: str
    port: int | None = Field(default=None, ge=1, le=65535)  # by default 465 for `tls`, and otherwise 587
    security: Literal["starttls", "tls", "none"] = "starttls"
    ca_file: SitePath | None = None
    username: str | None = None
    password: Secret | None = None
    sender: MailAddress = Field(alias="from")
    to: MailAddresses = Field(min_length=1)

    @model_validator(mode="after")
    def _signs_in_safely(self) -> Self:
        if bool(self.username) != bool(self.password):
            raise ValueError("`username` and `password` go together")
        if self.password and self.security == "none":
            raise ValueError("with `security: none` the password would go in the clear: use `starttls` or `tls`")
        return self


class AlertWebhook(Section):
    url: Secret  # a chat service's URL is its password


class Alerts(Section):
    email: Email | None = None
    webhook: AlertWebhook | None = None
    every: Duration = timedelta(minutes=1)
    stuck_after: Duration = timedelta(minutes=15)
    poll_failures: int = Field(default=3, ge=1)
    certificate_expiry: Duration = timedelta(days=30)
    disk_free: Size | None = None  # by default a tenth of the disk, up to 2GB
