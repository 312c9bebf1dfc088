"""SFTP settings: for our own server, and for other people's."""

from datetime import timedelta
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from crossdock.config.endpoint import Endpoint, PathTemplate
from crossdock.config.values import Duration, OneOrMore, Secret, Section

FINGERPRINT = "SHA256:"


def _key_or_file(written: str, info: ValidationInfo) -> str | Path:
    if written.startswith(FINGERPRINT) or " AAAA" in written:
        return written
    return Path(info.context["root"] if info.context else "", Path(written).expanduser())


# A fingerprint, a key as OpenSSH writes it, or a file of keys.
PublicKeys = Annotated[tuple[Annotated[str | Path, AfterValidator(_key_or_file)], ...], OneOrMore]
Patterns = Annotated[tuple[str, ...], OneOrMore]

# What clients call a file until it is whole.
TEMPORARY_NAMES = (".*", "*.tmp", "*.temp", "*.part", "*.partial", "*.filepart")


def matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns)


class HostedSftp(Section):
    username: str
    password: Secret | None = None
    public_keys: PublicKeys = ()
    temporary: Patterns = TEMPORARY_NAMES
    collected_when: Literal["removed", "downloaded"] = "removed"

    @model_validator(mode="after")
    def _can_sign_in(self) -> Self:
        if not (self.password or self.public_keys):
            raise ValueError("give a `password`, `public_keys` or both")
        return self


class SignInLimits(Section):
    sign_in_within: Duration = timedelta(seconds=30)
    refusals_per_connection: int = Field(default=10, ge=1)  # an agent offers each key that it holds
    wrong_passwords_per_name: int = Field(default=10, ge=1)  # from one address
    wrong_passwords_per_address: int = Field(default=100, ge=1)
    locked_for: Duration = timedelta(minutes=10)
    signing_in: int = Field(default=512, ge=1)  # connections that have not signed in yet
    signing_in_per_address: int = Field(default=64, ge=1)
    connections: int = Field(default=2048, ge=1)  # that have signed in
    connections_per_partner: int = Field(default=256, ge=1)
    sessions_per_connection: int = Field(default=10, ge=1)


class SftpAccount(Section):
    """Ours, on somebody else's server."""

    host: str
    port: int = Field(default=22, ge=1, le=65535)
    host_key: PublicKeys = ()  # with none, no connection is made, and the error shows the server's
    username: str
    password: Secret | None = None
    key: Secret | None = None
    passphrase: Secret | None = None

    @model_validator(mode="after")
    def _can_sign_in(self) -> Self:
        if not (self.password or self.key):
            raise ValueError("give a `password`, a `key` or both")
        return self


class Sftp(Endpoint, SftpAccount):
    type: Literal["sftp"]
    path: PathTemplate = "."
    rename: bool = True
