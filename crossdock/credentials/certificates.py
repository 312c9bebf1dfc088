"""A site's AS2 keys and certificates, in their files. A file may hold several, and is read again when it changes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from crossdock.as2.credentials import Certificate, CredentialError, Key, make_key, read_certificates, read_keys
from crossdock.config.site import Config
from crossdock.files import durable


@dataclass(frozen=True)
class Installed:
    """A key or certificate that the configuration names. A file that yields none has a `problem` instead."""

    partner: str | None  # None: it is ours
    path: Path
    subject: str | None = None
    fingerprint: str | None = None
    not_before: datetime | None = None
    not_after: datetime | None = None
    problem: str | None = None

    def state(self, at: datetime) -> str:
        if not (self.not_before and self.not_after):
            return "unusable"
        return "not yet valid" if at < self.not_before else "expired" if at > self.not_after else "valid"


def inventory(config: Config) -> list[Installed]:
    """Ours first, and then each partner's, in the order of their use."""
    owners = (None, *config.partners)
    return [one for owner in owners for path in files_of(config, owner) for one in _installed(owner, path)]


def files_of(config: Config, partner: str | None) -> list[Path]:
    if partner is None:
        return list(config.organization.as2.keys) if config.organization.as2 else []
    ways = (config.partners[partner].inbound.as2, config.as2_outbound(partner))
    return list(dict.fromkeys(path for way in ways if way for path in way.certificates))


def our_keys(config: Config) -> list[Key]:
    paths = files_of(config, None)
    if keys := [key for path in paths for key in keys_in(path)]:
        return keys
    where = ", ".join(map(str, paths)) or "organization.as2.keys"
    raise CredentialError(f"there is no AS2 key in {where}: make one with `crossdock certs new`")


def signing_key(config: Config, at: datetime) -> Key:
    """The first that is valid, so that the next takes over when one expires."""
    for key in our_keys(config):
        if key.certificate.is_valid(at):
            return key
    raise CredentialError("none of our AS2 keys is valid now: make one with `crossdock certs new`")


def keys_in(path: Path) -> tuple[Key, ...]:
    return _current(path, read_keys)


def certificates_in(*paths: Path) -> tuple[Certificate, ...]:
    return tuple(certificate for path in paths for certificate in _current(path, read_certificates))


def create_key(path: Path, name: str, *, days: int = 1095, bits: int = 2048) -> Key:
    """Make a key with a self-signed certificate, and put it after any that the file holds."""
    key = make_key(name, datetime.now(UTC), days=days, bits=bits)
    save(path, [*keys_in(path), key])
    return key


def save(path: Path, contents: Sequence[Key | Certificate]) -> None:
    """As PEM, in one step, so that a running site never reads half a file. A new file is its owner's alone."""
    if contents:
        durable.replace(path, as_pem(contents), 0o600)
    else:
        path.resolve().unlink()


def as_pem(contents: Sequence[Key | Certificate]) -> bytes:
    return b"".join(one.pem for one in dict.fromkeys(contents))


def _installed(partner: str | None, path: Path) -> Iterator[Installed]:
    try:
        found = certificates_in(path) if partner else [key.certificate for key in keys_in(path)]
    except CredentialError as error:
        yield Installed(partner, path, problem=str(error))
        return
    if not found:
        yield Installed(partner, path, problem=f"{path} is not there")
    for one in found:
        yield Installed(partner, path, one.subject, one.fingerprint, one.not_before, one.not_after)


def _current[T: (Key, Certificate)](path: Path, read: Callable[[bytes], list[T]]) -> tuple[T, ...]:
    """A file that is not there holds nothing yet."""
    try:
        status = path.stat()
        return _parsed(path, (status.st_ino, status.st_ctime_ns, status.st_size), read)
    except FileNotFoundError:
        return ()
    except (OSError, CredentialError) as error:
        raise CredentialError(f"{path} cannot be used: {getattr(error, 'strerror', error)}") from None


@lru_cache(maxsize=8192)
def _parsed(path: Path, _version: object, read: Callable[[bytes], list[Any]]) -> tuple[Any, ...]:
    return tuple(read(path.read_bytes()))
