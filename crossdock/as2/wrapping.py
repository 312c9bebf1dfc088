"""A payload, compressed, signed and encrypted into a message."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from crossdock.as2 import compression, encryption, mime, signatures
from crossdock.as2.algorithms import CIPHERS, digest_name
from crossdock.as2.credentials import Certificate, Key
from crossdock.as2.evidence import Evidence
from crossdock.as2.headers import Addressing, MdnRequest
from crossdock.as2.mic import Mic
from crossdock.as2.mime import Entity
from crossdock.as2.unwrapping import COMPRESSED, ENCRYPTED, SIGNED


@dataclass(frozen=True, kw_only=True)
class Wrapping:
    signer: Key | None = None
    micalg: str = "sha-256"
    signed_attributes: bool = True
    recipient: Certificate | None = None
    cipher: str = "aes256-cbc"
    oaep: bool = False
    gcm_enveloped: bool = False
    mime_headers: bool = True  # False: the payload alone is encrypted, neither signed nor compressed
    compress: bool = False
    base64: bool = False
    mdn: MdnRequest = field(default_factory=MdnRequest)

    @property
    def layers(self) -> list[str]:
        """From the outside in."""
        used = {ENCRYPTED: self.recipient, SIGNED: self.signer, COMPRESSED: self.compress}
        return [layer for layer, is_used in used.items() if is_used]


class Wrapped(NamedTuple):
    message: Entity
    mics: list[Mic]  # a true receipt carries one of these


def wrap(payload: bytes, content_type: str, filename: str, to: Addressing, how: Wrapping, at: datetime) -> Wrapped:
    return wrap_with_evidence(payload, content_type, filename, to, how, at)[0]


def wrap_with_evidence(
    payload: bytes, content_type: str, filename: str, to: Addressing, how: Wrapping, at: datetime
) -> tuple[Wrapped, Evidence]:
    """Once it is encrypted, only the partner can get at its signature."""
    entity = content = mime.leaf(content_type, payload, filename=filename, base64=how.base64)
    if how.compress:
        entity = compressed(entity)
    covered = entity if how.signer else content
    head = bytes(Entity(covered.headers, b"")) if how.mime_headers else b""
    evidence = Evidence(head, None if covered.body is payload else covered.body)
    if how.signer:
        entity, mic = signatures.sign(entity, how.signer, how.micalg, at, attributes=how.signed_attributes)
        signature = bytes(signatures.parts_of(entity)[1].decoded())
        mics, evidence = [mic], evidence._replace(signature=signature, signer=how.signer.certificate)
    else:
        # With no signature to settle it, products differ on the digest, and on whether the headers count.
        digests = dict.fromkeys((digest_name(how.micalg), "sha256", "sha1"))
        mics = [Mic.of(form, digest) for form in (head + content.body, content.body) for digest in digests]
    if how.recipient:
        clear = bytes(entity) if how.mime_headers else payload
        sealed = encryption.encrypt(clear, how.recipient, how.cipher, oaep=how.oaep, gcm_enveloped=how.gcm_enveloped)
        has_own_type = CIPHERS[how.cipher].gcm and not how.gcm_enveloped
        entity = _cms("authEnveloped-data" if has_own_type else "enveloped-data", "smime.p7m", sealed)
    headers = {**to.headers(at), "Subject": "EDI", **how.mdn.headers(to.sender), **entity.headers}
    return Wrapped(Entity(headers, entity.body), mics), evidence


def compressed(entity: Entity) -> Entity:
    return _cms("compressed-data", "smime.p7z", compression.compress(bytes(entity)))


def _cms(kind: str, name: str, data: bytes) -> Entity:
    return mime.leaf(f"application/pkcs7-mime; smime-type={kind}; name={name}", data, filename=name)
