"""A received message, taken apart layer by layer down to its payload."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from crossdock.as2 import ber, compression, encryption, mime, signatures
from crossdock.as2.algorithms import AUTH_ENVELOPED_DATA, COMPRESSED_DATA, ENVELOPED_DATA, digest_name
from crossdock.as2.buffers import Octets
from crossdock.as2.credentials import Certificate, Key
from crossdock.as2.errors import As2Error, Disposition
from crossdock.as2.evidence import Evidence, head_of
from crossdock.as2.headers import MdnRequest
from crossdock.as2.mic import Mic
from crossdock.as2.mime import Entity

ENCRYPTED, SIGNED, COMPRESSED = "encrypted", "signed", "compressed"
_LAYERS = {ENVELOPED_DATA: ENCRYPTED, AUTH_ENVELOPED_DATA: ENCRYPTED, COMPRESSED_DATA: COMPRESSED}
WRAPPER_NAMES = ("smime.p7m", "smime.p7z", "smime.p7s")
UNOPENED = "it could not be decrypted, or what it holds could not be verified; our operators can see which"


@dataclass(frozen=True, kw_only=True)
class Policy:
    """What we can open, and what we demand of one partner."""

    keys: Sequence[Key] = ()
    certificates: Sequence[Certificate] = ()
    require_signature: bool = True
    require_encryption: bool = False
    mic_as_requested: bool = False  # RFC 4130 has the signature's digest win over `signed-receipt-micalg`
    most_bytes: int = 256_000_000
    nesting: int = 64


@dataclass(frozen=True)
class Opened:
    content: Octets
    content_type: str | None
    filename: str | None
    mic: Mic
    layers: tuple[str, ...]  # from the outside in
    evidence: Evidence

    @property
    def payload(self) -> bytes:
        return bytes(self.content)


def unwrap(message: Entity, policy: Policy, at: datetime) -> Opened:
    request = MdnRequest.of(message)
    if request.unmet:
        raise As2Error("it requires an MDN that is not PKCS #7 with SHA-1 or SHA-2", request.unmet)
    layers: list[str] = []
    try:
        return _peel(message, policy, at, request, layers)
    except As2Error as error:
        if ENCRYPTED in layers and SIGNED not in layers:
            # Errors that differ would let anyone decrypt a captured message, by altering it and watching them.
            error.disposition, error.public = Disposition.DECRYPTION_FAILED, UNOPENED
        raise


def unverified_payload(message: Entity, policy: Policy) -> Octets:
    """With no signature checked, so it is only what the sender claims: for filling in a form, and never to take in."""
    entity, layers = message, list[str]()
    while entity.media_type in ("multipart/signed", "application/pkcs7-mime"):
        if entity.is_multipart:
            _check_order(SIGNED, layers)
            layers.append(SIGNED)
        inner = signatures.parts_of(entity)[0] if entity.is_multipart else _open_cms(entity, policy, layers)
        entity = mime.parse(inner)
    return _with_its_boundary(entity) if entity.is_multipart else entity.decoded()


def _peel(message: Entity, policy: Policy, at: datetime, request: MdnRequest, layers: list[str]) -> Opened:
    raw = memoryview(message.body)
    entity, mic, evidence = Entity(message.headers, raw), None, None
    requested = digest_name(request.micalgs[0]) if request.micalgs else None
    while True:
        if entity.media_type == "multipart/signed":
            _check_order(SIGNED, layers)
            verified = signatures.verify(entity, policy.certificates, at, policy.nesting)
            if policy.mic_as_requested and requested and requested != verified.mic.digest:
                verified = verified._replace(mic=signatures.mic_with(requested, entity, verified))
            entity, mic, evidence = verified
            layers.append(SIGNED)
        elif entity.media_type == "application/pkcs7-mime":
            raw = memoryview(_open_cms(entity, policy, layers))
            entity = mime.parse(raw)
            # Noise from a wrong key has good padding one time in 256, and must not pass for a payload.
            if not entity.headers and not bytes(raw[3:35]).isascii():
                raise As2Error(f"what is {layers[-1]} is neither a MIME entity nor text")
        else:
            break
    for layer, required in ((SIGNED, policy.require_signature), (ENCRYPTED, policy.require_encryption)):
        if required and layer not in layers:
            raise As2Error(f"it is not {layer}, and this partner's must be", Disposition.INSUFFICIENT_SECURITY)
    payload = _with_its_boundary(entity) if entity.is_multipart else entity.decoded()
    if mic is None:
        # RFC 5402 counts the headers of a message that is only compressed. OpenAS2 refuses that value.
        mic = Mic.of(raw if ENCRYPTED in layers else entity.body, requested or "sha1")
    evidence = evidence or Evidence(head_of(raw, entity), entity.body)
    if evidence.body is payload:
        evidence = evidence._replace(body=None)
    return Opened(payload, entity.media_type or None, _filename(entity, message), mic, tuple(layers), evidence)


def _with_its_boundary(entity: Entity) -> bytes:
    """Several attachments are one delivery, kept as a MIME message that can be read with nothing else at hand."""
    return bytes(Entity({"Content-Type": entity.get("Content-Type")}, entity.decoded()))


def _open_cms(entity: Entity, policy: Policy, layers: list[str]) -> bytes:
    """The structure's own type decides what it is, since `smime-type` is often missing."""
    compressed = "compressed" in entity.get("Content-Type").lower()
    with ber.reading("the CMS data", Disposition.DECOMPRESSION_FAILED if compressed else Disposition.DECRYPTION_FAILED):
        kind, content = ber.content_info(entity.decoded(), policy.nesting)
    if kind not in _LAYERS:
        raise As2Error(f"it holds CMS content of type {kind}; AS2 signs with multipart/signed")
    _check_order(_LAYERS[kind], layers)
    layers.append(_LAYERS[kind])
    if kind == COMPRESSED_DATA:
        return compression.inflate(content, policy.most_bytes)
    return encryption.decrypt(content, policy.keys)


def _check_order(layer: str, outer: list[str]) -> None:
    if layer in outer or (layer == ENCRYPTED and outer):
        raise As2Error(f"it is {layer} inside a layer that is {outer[-1]}, which AS2 does not allow")


def _filename(innermost: Entity, message: Entity) -> str | None:
    places = (
        (innermost, "Content-Disposition", "filename"),
        (innermost, "Content-Type", "name"),
        (message, "Content-Disposition", "filename"),
    )
    names = (entity.parameter(header, parameter) for entity, header, parameter in places)
    return next((name for name in names if name and name.lower() not in WRAPPER_NAMES), None)
