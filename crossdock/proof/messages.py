"""One transmission as a bundle's folder: its files, the steps that check them, and what is missing."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from crossdock.as2 import ber, compression, mdn, mime, signatures
from crossdock.as2.algorithms import DIGESTS
from crossdock.as2.credentials import Certificate, CredentialError, read_certificates
from crossdock.as2.errors import As2Error
from crossdock.as2.mic import Mic
from crossdock.as2.mime import Entity
from crossdock.proof.steps import Step

# What is stored has passed the site's own limits already.
NESTING, MOST_BYTES = 1000, 1 << 40


@dataclass
class Folder:
    facts: list[str] = field(default_factory=list)
    lacks: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)


class Signed(NamedTuple):
    content: bytes  # in the form that the signature covers
    signature: bytes
    signer: Certificate
    mic: Mic


class Receipt(NamedTuple):
    entity: Entity
    signers: Sequence[Certificate]  # those that may have signed it


def signed_in(entity: Entity, certificates: Iterable[Certificate] = ()) -> Signed | None:
    """By one of these certificates, or else by the one inside the signature, whether or not it has since expired."""
    if entity.media_type != "multipart/signed":
        return None
    raw, part = signatures.parts_of(entity)
    signature, candidates = bytes(part.decoded()), list(certificates)
    with suppress(CredentialError):
        candidates += read_certificates(signature)
    for signer in candidates:
        with suppress(As2Error):
            mic = signatures.verify(entity, [signer], signer.not_before, NESTING).mic
            return Signed(form_with(mic, bytes(raw)) or b"", signature, signer, mic)
    return None


def form_with(mic: Mic, raw: bytes) -> bytes | None:
    """The form of an entity that has this digest: as it is, with CRLF line ends, or without its headers."""
    entity = mime.parse(raw)
    forms = (b"".join(form) for form in (*signatures.forms(raw, entity), [entity.body]))
    return next((form for form in forms if mic.digest in DIGESTS and Mic.of(form, mic.digest) == mic), None)


def described(certificate: Certificate) -> str:
    valid = f"valid from {certificate.not_before:%Y-%m-%d} to {certificate.not_after:%Y-%m-%d}"
    return f"{certificate.subject}, {valid}, SHA-256 fingerprint {certificate.fingerprint}"


def add_signature(folder: Folder, signature: bytes, signer: Certificate) -> None:
    folder.files |= {"signature.p7s": signature, "signer.pem": signer.pem}
    folder.facts.append(f"It is signed by {described(signer)}.")
    if "content" in folder.files:
        folder.steps.append(Step.SIGNATURE)


def add_receipts(folder: Folder, receipts: Sequence[Receipt]) -> None:
    """The first that is positive goes in `mdn`, or else the first."""
    ordered = sorted(receipts, key=lambda one: not mdn.as_claimed(one.entity).is_positive)
    for number, receipt in enumerate(ordered, 1):
        _add_receipt(folder, receipt, "mdn" if number == 1 else f"mdn-{number}")


def add_unpacking(folder: Folder) -> None:
    """The steps that show that the payload is what the content holds."""
    content, payload = folder.files.get("content"), folder.files.get("payload")
    if content is None or payload is None:
        return
    entity = mime.parse(content) if content != payload else Entity({}, content)
    steps = [Step.COPY if len(entity.body) == len(content) else Step.DROP_HEADERS]
    steps += [Step.DECODE] if entity.encoding == "base64" else []
    if entity.media_type == "application/pkcs7-mime":
        entity = mime.parse(compression.inflate(ber.content_info(entity.decoded(), NESTING)[1], MOST_BYTES))
        steps += [Step.INFLATE, Step.DECODE] if entity.encoding == "base64" else [Step.INFLATE]
    comparison = _comparison(bytes(entity.decoded() if entity.encoding == "base64" else entity.body), payload)
    if comparison and (entity.headers or Step.INFLATE not in steps):
        folder.steps += [*steps, comparison]
    else:
        folder.lacks.append("No step compares `content` with `payload`, which it holds in an unusual encoding.")


def _comparison(body: bytes, payload: bytes) -> Step | None:
    if body == payload:
        return Step.COMPARE
    if body == mime.parse(payload).body:
        return Step.COMPARE_ATTACHMENTS
    return Step.COMPARE_LINES if body.replace(b"\r", b"") == payload.replace(b"\r", b"") else None


def _add_receipt(folder: Folder, receipt: Receipt, place: str) -> None:
    said, signed = mdn.as_claimed(receipt.entity), signed_in(receipt.entity, receipt.signers)
    folder.files[f"{place}/whole.mime"] = bytes(receipt.entity)
    folder.files[f"{place}/content"] = signed.content if signed else bytes(receipt.entity)
    folder.facts.append(f"The MDN in {place}/ says: {said.disposition}.")
    if signed:
        folder.files |= {f"{place}/signature.p7s": signed.signature, f"{place}/signer.pem": signed.signer.pem}
        folder.facts.append(f"That MDN is signed by {described(signed.signer)}.")
        folder.steps += [Step.MDN_SIGNATURE] if place == "mdn" else []
    elif receipt.entity.media_type == "multipart/signed":
        folder.lacks.append(f"The certificate that signed the MDN in {place}/ was not kept, and is not installed now.")
    else:
        folder.lacks.append(f"The MDN in {place}/ was never signed.")
    if place == "mdn":
        _add_mic(folder, said)


def _add_mic(folder: Folder, said: mdn.Mdn) -> None:
    content, mic = folder.files.get("content"), said.mic
    if not said.is_positive:
        folder.lacks.append("The MDN refuses the message, so it is no proof of delivery.")
    elif mic is None:
        folder.lacks.append("The MDN has no MIC, so it does not show what was received.")
    elif content is None:
        folder.lacks.append("The MDN's MIC cannot be checked without the content that it covers.")
    elif (covered := form_with(mic, content)) is None or (covered != content and "signature.p7s" in folder.files):
        folder.lacks.append("The MDN's MIC is not that of this content, so it does not show that this was received.")
    else:
        folder.files |= {"content": covered, "digest": f"{mic.digest}\n".encode()}
        folder.facts.append(f"Its MIC is that of the content: {mic}.")
        if b64encode(mic.value).rstrip(b"=") in folder.files["mdn/content"]:
            folder.steps.append(Step.MIC)
        else:
            folder.lacks.append("No step checks the MIC, since the MDN's own text is encoded.")
