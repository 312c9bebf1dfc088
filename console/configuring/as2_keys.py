"""What `crossdock certs` does, as changes that can be checked, recorded and downloaded. `partner` is None for ours."""

from collections.abc import Sequence
from pathlib import Path

from console.configuring.changes import Change
from console.configuring.fields import MistakeError
from console.configuring.tree import Keys, listed
from console.keyring import Keyring, certificate_of
from crossdock.as2.credentials import Certificate, CredentialError, Key, make_key, read_certificates, read_keys
from crossdock.credentials import certificates
from crossdock.errors import CrossdockError
from crossdock.records.schema import now

_OURS = ("organization", "as2")


def make(change: Change) -> None:
    if not (name := change.at((*_OURS, "id"))):
        raise CrossdockError("first give our own AS2 id, under Configuration")
    _add(change, None, [make_key(name, now())])


def add(change: Change, partner: str | None, file: bytes, password: str) -> None:
    if not file:
        raise MistakeError({"file": "choose a file"})
    try:
        found = (read_certificates if partner else read_keys)(file, password.encode() or None)
    except CredentialError as error:
        raise MistakeError({"file": str(error)}) from None
    had = {one.fingerprint for one in certificates.inventory(change.before) if one.partner == partner}
    if not (new := [one for one in found if certificate_of(one).fingerprint not in had]):
        raise MistakeError({"file": "this one is here already"})
    _add(change, partner, new)


def put_first(change: Change, partner: str | None, fingerprint: str) -> None:
    chosen, _ = _keyring(change, partner).put_first(fingerprint)
    change.summary = _summary(partner, [chosen], "put first")


def remove(change: Change, partner: str | None, fingerprint: str) -> None:
    [(chosen, _), *_] = _keyring(change, partner).remove(fingerprint)
    change.summary = _summary(partner, [chosen], "removed")


def _add(change: Change, partner: str | None, found: Sequence[Key | Certificate]) -> None:
    """After those that are there, so that nothing changes until it is put first or they expire."""
    if not (settings := _settings(change, partner)):
        raise CrossdockError("first set up AS2 for this partner" if partner else "first give our own AS2 id")
    name = change.add_file(partner or "as2", ".crt" if partner else ".pem", certificates.as_pem(found))
    for keys in settings:
        # A partner's last file stays named once it is emptied, until this takes its place.
        kept = [
            one for one in listed(change.at(keys)) if not partner or (change.root / Path(one).expanduser()).exists()
        ]
        change.put(keys, [*kept, name])
    change.summary = _summary(partner, found, "added")


def _settings(change: Change, partner: str | None) -> list[Keys]:
    """Those that name the owner's files."""
    if partner is None:
        return [(*_OURS, "keys")] if change.at(_OURS) else []
    inbound, outbound = ("partners", partner, "inbound", "as2"), ("partners", partner, "outbound")
    ways: list[Keys] = [inbound] if change.at(inbound) else []
    if change.at((*outbound, "type")) == "as2" and (change.at((*outbound, "certificates")) or not ways):
        ways.append(outbound)
    return [(*way, "certificates") for way in ways]


def _keyring(change: Change, partner: str | None) -> Keyring:
    def save(path: Path, contents: Sequence[Key | Certificate]) -> None:
        change.replace_file(path, certificates.as_pem(contents) or None)
        for keys in () if contents else _settings(change, partner):
            # The last file stays named, so that a partner with no certificate is seen to lack one.
            if others := [name for name in listed(change.at(keys)) if change.root / name != path]:
                change.put(keys, others)

    change.watch(certificates.files_of(change.before, partner))
    return Keyring(change.before, partner, save)


def _summary(partner: str | None, found: Sequence[Key | Certificate], done: str) -> str:
    named = ", ".join(f"{one.subject} ({one.fingerprint[:16]})" for one in map(certificate_of, found))
    return f"{f'Certificate of {partner}' if partner else 'Our AS2 key'} {named}: {done}"
