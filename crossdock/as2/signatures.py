"""Detached CMS signatures, and the multipart/signed entity that carries one."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from asn1crypto import algos
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec, padding
from cryptography.hazmat.primitives.asymmetric.utils import Prehashed

from crossdock.as2 import ber, mime
from crossdock.as2.algorithms import DATA, DIGEST_NAMES, DIGESTS, RSA, RSA_PSS, SIGNED_DATA, digest_name
from crossdock.as2.buffers import Octets
from crossdock.as2.credentials import Certificate, Key, described
from crossdock.as2.errors import As2Error, Disposition, SignatureError
from crossdock.as2.evidence import Evidence, head_of
from crossdock.as2.mic import Mic
from crossdock.as2.mime import Entity

CONTENT_TYPE, MESSAGE_DIGEST, SIGNING_TIME = (f"1.2.840.113549.1.9.{number}" for number in (3, 4, 5))
UTC_TIME, GENERALIZED_TIME = 0x17, 0x18
MOST_SIGNERS = 4


class Verified(NamedTuple):
    content: Entity
    mic: Mic
    evidence: Evidence


def sign(entity: Entity, key: Key, micalg: str, at: datetime, *, attributes: bool = True) -> tuple[Entity, Mic]:
    """`micalg` names the digest, in the spelling that the partner wants."""
    content = bytes(entity)
    mic = Mic.of(content, digest_name(micalg))
    digest = DIGESTS[mic.digest]
    signed = _attributes(mic, at) if attributes else b""
    covered = Mic.of(ber.write(ber.SET, signed), mic.digest) if attributes else mic
    algorithm = ber.sequence(ber.oid(digest.oid), ber.NULL)
    signer = ber.sequence(
        ber.integer(1),
        key.certificate.issuer_and_serial,
        algorithm,
        signed and ber.write(ber.TAGGED_0, signed),
        ber.sequence(ber.oid(RSA), ber.NULL),
        ber.write(ber.OCTETS, key.private_key.sign(covered.value, padding.PKCS1v15(), Prehashed(digest.algorithm))),
    )
    signature = ber.write_content_info(
        SIGNED_DATA,
        ber.integer(1),
        ber.write(ber.SET, algorithm),
        ber.sequence(ber.oid(DATA)),
        ber.write(ber.TAGGED_0, key.certificate.der),
        ber.write(ber.SET, signer),
    )
    part = mime.leaf("application/pkcs7-signature; name=smime.p7s", signature, filename="smime.p7s", base64=True)
    content_type = f'multipart/signed; protocol="application/pkcs7-signature"; micalg={micalg}'
    return mime.multipart(content_type, content, bytes(part)), mic


def verify(entity: Entity, certificates: Sequence[Certificate], at: datetime, nesting: int) -> Verified:
    """What was signed, as it was received. A certificate inside the signature counts for nothing."""
    raw, signature_part = parts_of(entity)
    content, refusal = mime.parse(raw), SignatureError("the signature names no signer")
    with ber.reading("the signature", Disposition.AUTHENTICATION_FAILED, SignatureError):
        signature = signature_part.decoded()
        kind, signed_data = ber.content_info(signature, nesting)
        if kind != SIGNED_DATA:
            raise ValueError("it is not signed-data")
        for signer in signed_data.items[-1].items[:MOST_SIGNERS]:
            try:
                mic, certificate = _check(signer, raw, content, certificates, at)
                return Verified(
                    content, mic, Evidence(head_of(raw, content), content.body, bytes(signature), certificate)
                )
            except SignatureError as error:
                refusal = error
    raise refusal


def mic_with(digest: str, entity: Entity, verified: Verified) -> Mic:
    """The MIC of the bytes that verified, under another digest than the signature's."""
    raw, signed = parts_of(entity)[0], verified.mic
    twice = zip(forms(raw, verified.content), forms(raw, verified.content), strict=True)
    return next(Mic.of_pieces(again, digest) for form, again in twice if Mic.of_pieces(form, signed.digest) == signed)


def parts_of(entity: Entity) -> tuple[Octets, Entity]:
    """The exact bytes of the content, and the part that holds the signature."""
    parts = entity.parts()
    if len(parts) != 2:
        raise As2Error(f"a signed message has 2 parts, and this has {len(parts)}")
    return parts[0], mime.parse(parts[1])


def _attributes(mic: Mic, at: datetime) -> bytes:
    """The fewest that will do, since some products refuse any others. DER wants them sorted."""
    tag, form = (UTC_TIME, "%y%m%d%H%M%SZ") if at.year < 2050 else (GENERALIZED_TIME, "%Y%m%d%H%M%SZ")
    values = {
        CONTENT_TYPE: ber.oid(DATA),
        SIGNING_TIME: ber.write(tag, at.strftime(form).encode()),
        MESSAGE_DIGEST: ber.write(ber.OCTETS, mic.value),
    }
    return b"".join(sorted(ber.sequence(ber.oid(name), ber.write(ber.SET, value)) for name, value in values.items()))


def forms(raw: Octets, content: Entity) -> Iterator[Iterable[Octets]]:
    """The exact bytes first. Some senders sign CRLF and send LF, but a binary body is never rewritten."""
    yield [raw]
    if content.encoding != "binary":
        yield mime.pieces_with_crlf(raw)
    yield [*mime.pieces_with_crlf(raw[: len(raw) - len(content.body)]), content.body]


def _check(
    signer: ber.Node, raw: Octets, content: Entity, certificates: Sequence[Certificate], at: datetime
) -> tuple[Mic, Certificate]:
    _, identifier, digest_algorithm, *rest = signer.without(ber.TAGGED_1)
    *attributes, algorithm, signature = rest
    digest = DIGEST_NAMES.get(digest_algorithm.items[0].oid)
    if digest is None:
        raise SignatureError(
            f"the signature uses the digest {digest_algorithm.items[0].oid}, and we take SHA-1 or SHA-2"
        )

    def signers_of(covered: Mic) -> list[Certificate]:
        return [one for one in certificates if _holds(one, algorithm, signature.octets, covered)]

    mics = (Mic.of_pieces(form, digest) for form in forms(raw, content))
    if attributes:
        signers = signers_of(Mic.of(bytes([ber.SET]) + attributes[0].encoded[1:], digest))
        values = {attribute.items[0].oid: attribute.items[1].items[0] for attribute in attributes[0].items}
        stated = Mic(values[MESSAGE_DIGEST].octets, digest)
        if signers and stated not in mics:
            raise SignatureError("the content is not what was signed", Disposition.INTEGRITY_CHECK_FAILED)
    else:
        # The signed attributes of another message, passed off as content, would verify. They begin with SET.
        tried = () if raw[:1] == bytes([ber.SET]) else mics
        signers, stated = next(((found, mic) for mic in tried if (found := signers_of(mic))), ([], Mic(b"", digest)))
    if not signers:
        raise SignatureError(f"no certificate that is installed verifies the signature, by {described(identifier)}")
    valid = next((one for one in signers if one.is_valid(at)), None)
    if valid is None:
        window = f"{signers[0].not_before:%Y-%m-%d %H:%M} to {signers[0].not_after:%Y-%m-%d %H:%M} UTC"
        raise SignatureError(f"the signer's certificate {signers[0].fingerprint[:16]} is valid only from {window}")
    return stated, valid


def _holds(certificate: Certificate, algorithm: ber.Node, signature: bytes, covered: Mic) -> bool:
    """Products label a plain RSA signature in many ways, so the key decides, unless the label says PSS."""
    key, digest = certificate.public_key, Prehashed(DIGESTS[covered.digest].algorithm)
    try:
        if isinstance(key, ec.EllipticCurvePublicKey):
            key.verify(signature, covered.value, ec.ECDSA(digest))
        else:
            key.verify(signature, covered.value, _padding(algorithm), digest)
    except InvalidSignature:
        return False
    return True


def _padding(algorithm: ber.Node) -> padding.AsymmetricPadding:
    if algorithm.items[0].oid != RSA_PSS:
        return padding.PKCS1v15()
    parameters = algos.RSASSAPSSParams.load(bytes(algorithm.items[1].encoded))
    mask = DIGESTS[parameters["mask_gen_algorithm"]["parameters"]["algorithm"].native]
    return padding.PSS(padding.MGF1(mask.algorithm), padding.PSS.AUTO)
