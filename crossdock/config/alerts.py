"""Who is told when something needs a person, and how."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from crossdock.config.values import Duration, OneOrMore, Secret, Section

MailAddress = Annotated[str, StringConstraints(pattern=r"^[^\s@<>,;]+@[^\s@<>,;]+$")]
MailAddresses = Annotated[tuple[MailAddress, ...], OneOrMore]


class Email(Section):
    host: str
    port: int = 587
    security: Literal["starttls", "tls", "none"] = "starttls"
    username: str | None = None
    password: Secret | None = None
    sender: MailAddress = Field(alias="from")
    to: MailAddresses = Field(min_length=1)


class AlertWebhook(Section):
    url: Secret  # a chat service's URL is its password


class Alerts(Section):
    email: Email | None = None
    webhook: AlertWebhook | None = None
    every: Duration = timedelta(minutes=1)
    stuck_after: Duration = timedelta(minutes=15)
    poll_failures: int = Field(default=3, ge=1)
    certificate_expiry: Duration = timedelta(days=30)
