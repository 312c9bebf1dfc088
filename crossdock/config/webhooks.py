"""Webhooks, in and out."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field, HttpUrl

from crossdock.config.endpoint import Endpoint
from crossdock.config.values import Duration, OneOrMore, Secret, Section


class InboundWebhook(Section):
    secrets: Annotated[tuple[Secret, ...], OneOrMore, Field(min_length=1)]
    tolerance: Duration = timedelta(minutes=5)


class Webhook(Endpoint):
    type: Literal["webhook"]
    url: HttpUrl
