"""Changing one owner's AS2 keys or certificates, in the files that crossdock.yaml names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from crossdock.as2.credentials import Certificate, CredentialError, Key, read_certificates, read_keys
from crossdock.config.site import Config
from crossdock.credentials import certificates
from crossdock.errors import CrossdockError

SHORTEST_FINGERPRINT = 8


class Change(NamedTuple):
    certificate: Certificate
    path: Path


@dataclass(frozen=True)
class Keyring:
    config: Config
    partner: str | None  # None: our own keys
    save: Callable[[Path, Sequence[Key | Certificate]], None] = certificates.save

    def create(self, days: int, bits: int) -> Change:
        path = self._files()[0]
        assert self.config.organization.as2
        key = certificates.create_key(path, self.config.organization.as2.id, days=days, bits=bits)
        return Change(key.certificate, path)

    def install(self, file: Path, password: str | None) -> list[Change]:
        added = read_file(file, password, keys=self.partner is None)
        for path in self._first_files():
            self._save(path, [*self._contents(path), *added])
        return [Change(certificate_of(one), path) for path in self._first_files() for one in added]

    def put_first(self, fingerprint: str) -> Change:
        chosen, path = self.find(fingerprint), self._first_files()[-1]
        self._save(path, [chosen, *self._contents(path)])
        return Change(certificate_of(chosen), path)

    def remove(self, fingerprint: str) -> list[Change]:
        chosen = self.find(fingerprint)
        if self.partner is None and set(certificates.our_keys(self.config)) == {chosen}:
            raise CrossdockError("this is our only key: make its successor first, with `crossdock certs new`")
        paths = [path for path in self._files() if chosen in self._contents(path)]
        for path in paths:
            self._save(path, [one for one in self._contents(path) if one != chosen])
        return [Change(certificate_of(chosen), path) for path in paths]

    def find(self, fingerprint: str) -> Key | Certificate:
        digits = fingerprint.replace(":", "").lower()
        everything = (one for path in self._files() for one in self._contents(path))
        found = {one for one in everything if certificate_of(one).fingerprint.startswith(digits)}
        if len(found) != 1 or len(digits) < SHORTEST_FINGERPRINT:
            what = f"certificate of {self.partner}" if self.partner else "key of ours (for a partner's, add --partner)"
            raise CrossdockError(f"{fingerprint!r} does not pick out one {what}: see `crossdock certs list`")
        return found.pop()

    def _files(self) -> list[Path]:
        if paths := certificates.files_of(self.config, self.partner):
            return paths
        if self.partner:
            setting = f"partners.{self.partner}.inbound.as2.certificates: keys/{self.partner}.crt"
        else:
            setting = "organization.as2.keys: keys/as2.pem"
        raise CrossdockError(f"name a file for it in crossdock.yaml first, such as {setting}")

    def _first_files(self) -> list[Path]:
        """Where something new goes: for a partner, the first file of each direction."""
        outbound = self.config.as2_outbound(self.partner) if self.partner else None
        return list(dict.fromkeys([self._files()[0], *(outbound.certificates[:1] if outbound else ())]))

    def _contents(self, path: Path) -> Sequence[Key | Certificate]:
        return certificates.certificates_in(path) if self.partner else certificates.keys_in(path)

    def _save(self, path: Path, contents: list[Key | Certificate]) -> None:
        """A change that is meant for one partner must not reach another, or our own keys."""
        others = [other for other in (None, *self.config.partners) if self.partner and other != self.partner]
        for other in others:
            if path.resolve() in map(Path.resolve, certificates.files_of(self.config, other)):
                raise CrossdockError(f"{path} serves {other or 'us'} too: give {self.partner} a file of its own")
        self.save(path, contents)


def read_file(file: Path, password: str | None = None, *, keys: bool = False) -> Sequence[Key | Certificate]:
    try:
        return (read_keys if keys else read_certificates)(file.read_bytes(), password.encode() if password else None)
    except CredentialError as error:
        raise CrossdockError(f"{file} cannot be imported: {error}") from None


def certificate_of(one: Key | Certificate) -> Certificate:
    return one.certificate if isinstance(one, Key) else one
