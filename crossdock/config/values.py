"""The kinds of value that settings have."""

import os
import re
from collections.abc import Callable, Iterator
from datetime import timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    StringConstraints,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from crossdock.errors import CrossdockError


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, written: Any) -> Any:
        """A key with nothing after it says nothing."""
        if isinstance(written, dict):
            return {key: value for key, value in written.items() if value != "" or key not in cls.model_fields}
        return written


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def _address(written: Any) -> Any:
    if isinstance(written, Address):
        return written
    found = re.fullmatch(r"\[?(.+?)\]?:(\d{1,5})", str(written))
    if not found or not 0 < int(found[2]) < 65536:
        raise ValueError("write a host and port, such as 127.0.0.1:4080")
    return Address(found[1], int(found[2]))


def _measure(units: dict[str, int], example: str) -> Callable[[Any], Any]:
    def read(written: Any) -> Any:
        if not isinstance(written, str):
            return written
        found = re.fullmatch(r"(\d{1,12}(?:\.\d+)?) ?([a-z]*)", written.lower())
        if not found or found[2] not in units:
            raise ValueError(f"write a number and a unit, such as {example}")
        return float(found[1]) * units[found[2]]

    return read


def _in_site(path: Path, info: ValidationInfo) -> Path:
    return Path(info.context["root"], path.expanduser()) if info.context else path


def _listed(written: Any) -> Any:
    return (written,) if isinstance(written, str | dict) else written


class _OneOrMore(BeforeValidator):
    def __get_pydantic_json_schema__(self, core: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        several = handler(core)
        return {"anyOf": [several["items"], several]}


def _written_like(examples: str) -> WithJsonSchema:
    return WithJsonSchema({"type": "string", "description": f"Such as {examples}."})


NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$"
Name = Annotated[str, StringConstraints(pattern=NAME_PATTERN)]
HostPort = Annotated[Address, BeforeValidator(_address), _written_like("127.0.0.1:4080")]
Duration = Annotated[
    timedelta,
    BeforeValidator(_measure({"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}, "30s, 5m, 2h or 7d")),
    Field(gt=timedelta(0)),
    _written_like("30s, 5m, 2h or 7d"),
]
Size = Annotated[
    int,
    BeforeValidator(_measure({"": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9}, "256MB")),
    Field(gt=0),
    _written_like("256MB"),
]
SitePath = Annotated[Path, AfterValidator(_in_site)]
OneOrMore = _OneOrMore(_listed)


def sections_of(place: str, value: object) -> Iterator[tuple[str, Section]]:
    """Every section of the configuration, with the keys that lead to it."""
    inside: dict[object, object] = {}
    if isinstance(value, Section):
        yield place, value
        inside = {name: getattr(value, name) for name in type(value).model_fields}
    elif isinstance(value, dict | tuple):
        inside = value if isinstance(value, dict) else dict(enumerate(value))
    for key, item in inside.items():
        yield from sections_of(f"{place}.{key}".lstrip("."), item)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class SecretError(CrossdockError):
    pass


class Secret(Section):
    """Written as it is, or as `{env: NAME}` or `{file: PATH}`. It is read when used, so it can be rotated."""

    value: str | None = Field(default=None, repr=False, exclude=True)
    env: str | None = None
    file: SitePath | None = None

    @model_validator(mode="before")
    @classmethod
    def _literal(cls, written: Any) -> Any:
        if isinstance(written, dict) and len(written) != 1:
            raise ValueError("write the secret itself, {env: NAME} or {file: PATH}")
        return {"value": written} if isinstance(written, str) else written

    @classmethod
    def __get_pydantic_json_schema__(cls, core: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        return {"anyOf": [{"type": "string"}, handler(core)]}

    def reveal(self) -> str:
        try:
            secret = self.file.read_text("utf-8-sig").strip() if self.file else self.value
        except (OSError, UnicodeError) as error:
            raise SecretError(f"the secret in {self.file} cannot be read: {type(error).__name__}") from None
        secret = os.environ.get(self.env) if self.env else secret
        if not secret:
            where = f"the environment variable {self.env}" if self.env else self.file or "a secret"
            raise SecretError(f"{where} is not set, or is empty")
        return secret
