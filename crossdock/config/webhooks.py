"""Webhooks, in and out."""

import re
from datetime import timedelta
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, HttpUrl, StringConstraints, model_validator

from crossdock.config.endpoint import Endpoint
from crossdock.config.placeholders import check_header
from crossdock.config.values import Duration, OneOrMore, Secret, Section, SitePath

HeaderName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_.-]+$")]

SET_BY_US = ("host", "connection", "content-length", "content-encoding", "transfer-encoding", "idempotency-key")
BODY = "{body}"
SIGNED_PART = re.compile(r"\{([^{}]*)\}")


class Scheme(Section):
    """How a sender signs a request with an HMAC, and names its event."""

    header: HeaderName
    digest: Literal["sha1", "sha256", "sha384", "sha512"] = "sha256"
    encoding: Literal["hex", "base64"] = "hex"
    prefix: str = ""
    signed: str = BODY
    secret_encoding: Literal["text", "base64", "hex", "whsec"] = "text"
    timestamp_header: HeaderName | None = None
    timestamp_prefix: str = ""
    timestamp_format: Literal["seconds", "milliseconds", "iso8601"] = "seconds"
    id_header: HeaderName | None = None
    id_field: str | None = None  # with neither, the event's id is the hash of its body

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        parts = SIGNED_PART.findall(self.signed)
        for part in parts:
            if not re.fullmatch(r"body|id|timestamp|method|path|header:[\w.-]+", part):
                raise ValueError(f"`signed` takes body, id, timestamp, method, path and header:NAME, not {{{part}}}")
        if parts.count("body") != 1:
            raise ValueError(f"`signed` must hold {BODY}, once")
        if ("timestamp" in parts) != bool(self.timestamp_header):
            raise ValueError("`timestamp_header` and {timestamp} in `signed` go together")
        if "id" in parts and not self.id_header:
            raise ValueError("{id} in `signed` needs `id_header`")
        if self.id_header and self.id_field:
            raise ValueError("give `id_header` or `id_field`, not both")
        return self


def standard_webhooks() -> Scheme:
    return Scheme(
        header="webhook-signature",
        encoding="base64",
        prefix="v1,",
        signed="{id}.{timestamp}.{body}",
        secret_encoding="whsec",
        timestamp_header="webhook-timestamp",
        id_header="webhook-id",
    )


class InboundWebhook(Section):
    secrets: Annotated[tuple[Secret, ...], OneOrMore, Field(min_length=1)]
    tolerance: Duration = timedelta(minutes=5)
    scheme: Scheme = Field(default_factory=standard_webhooks)


class Basic(Section):
    type: Literal["basic"]
    header: HeaderName = "Authorization"
    username: Annotated[str, StringConstraints(pattern=r"^[^:]+$")]
    password: Secret


class ApiKey(Section):
    type: Literal["api_key"]
    header: HeaderName = "X-API-Key"
    key: Secret


class Bearer(Section):
    type: Literal["bearer"]
    header: HeaderName = "Authorization"
    token: Secret


class Signature(Section):
    type: Literal["signature"]
    header: HeaderName = "X-Signature"
    key: Secret
    passphrase: Secret | None = None


Auth = Annotated[Basic | ApiKey | Bearer | Signature, Field(discriminator="type")]


class Webhook(Endpoint):
    type: Literal["webhook"]
    url: HttpUrl
    auth: Auth | None = None
    ca_file: SitePath | None = None
    headers: dict[HeaderName, Annotated[str, AfterValidator(check_header)]] = {}

    @model_validator(mode="after")
    def _sets_its_own_headers(self) -> Self:
        taken = (*SET_BY_US, *([self.auth.header.lower()] if self.auth else []))
        for name in self.headers:
            if name.lower() in taken:
                raise ValueError(f"Crossdock sets the header {name} itself")
            if name.lower() == "authorization":
                raise ValueError("`headers` are stored with each send, so a credential goes in `auth`")
        if self.filename:
            raise ValueError("a webhook has no `filename`: name the file in a header, such as Content-Disposition")
        return self
