"""Services that stand outside the site's folder. With none of them named, a site is embedded."""

from typing import Annotated, Any

from pydantic import BeforeValidator, HttpUrl, model_validator

from crossdock.config.values import HostPort, Secret, Section, SitePath


class Tls(Section):
    ca: SitePath | None = None  # by default, the system's
    certificate: SitePath | None = None
    key: SitePath | None = None
    server_name: str | None = None

    @model_validator(mode="after")
    def _paired(self) -> Tls:
        if bool(self.certificate) != bool(self.key):
            raise ValueError("`certificate` and `key` go together")
        return self


def _switch(written: Any) -> Any:
    return {"true": {}, "false": None}.get(written.lower(), written) if isinstance(written, str) else written


OptionalTls = Annotated[Tls | None, BeforeValidator(_switch, json_schema_input_type=Tls | bool)]


class Temporal(Section):
    address: HostPort | None = None  # by default, the server that `crossdock up` starts at `listen.temporal`
    namespace: str = "default"
    tls: OptionalTls = None  # an API key implies it
    api_key: Secret | None = None
    ui: HttpUrl | None = None  # for the console's links


class Postgres(Section):
    address: HostPort
    database: str = "crossdock"
    username: str = "crossdock"
    password: Secret | None = None
    tls: OptionalTls = Tls.model_construct()

    @model_validator(mode="after")
    def _is_named_by_its_address(self) -> Postgres:
        if self.tls and self.tls.server_name:
            raise ValueError("`server_name` is for Temporal: PostgreSQL's certificate must name the host in `address`")
        return self


class Bucket(Section):
    url: HttpUrl
    bucket: str = "crossdock"
    region: str | None = None
    # Without these, the credentials of the machine's or the container's role are used.
    access_key: Secret | None = None
    secret_key: Secret | None = None
    ca: SitePath | None = None

    @model_validator(mode="after")
    def _paired(self) -> Bucket:
        if bool(self.access_key) != bool(self.secret_key):
            raise ValueError("`access_key` and `secret_key` go together")
        return self


class Stores(Section):
    records: Postgres | None = None
    raw: Bucket | None = None
