"""Keys and certificates: reading the forms that people hand over, and making our own."""

import binascii
import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from asn1crypto import cms, pem
from asn1crypto import x509 as asn1_x509
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, pkcs12

from crossdock.as2 import ber
from crossdock.errors import CrossdockError

_PEM_BLOCK = re.compile(rb"-----BEGIN ([A-Z0-9 #]+)-----(.*?)-----END \1-----", re.DOTALL)
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, UnsupportedAlgorithm)


class CredentialError(CrossdockError):
    """A key or certificate of this site cannot be used. The fault is ours, not a message's."""


@dataclass(frozen=True)
class Certificate:
    """All that is needed for each message, worked out once."""

    der: bytes = field(repr=False)
    subject: str = field(compare=False)
    fingerprint: str  # SHA-256
    not_before: datetime
    not_after: datetime
    serial: int
    issuer_and_serial: bytes = field(repr=False)
    key_identifier: bytes = field(repr=False)
    encrypts: bool
    public_key: rsa.RSAPublicKey | ec.EllipticCurvePublicKey = field(repr=False, compare=False)

    def is_valid(self, at: datetime) -> bool:
        return self.not_before <= at <= self.not_after

    @property
    def pem(self) -> bytes:
        return bytes(pem.armor("CERTIFICATE", self.der))


@dataclass(frozen=True)
class Key:
    private_key: rsa.RSAPrivateKey = field(repr=False, compare=False)
    certificate: Certificate

    @property
    def pem(self) -> bytes:
        form = (Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        return self.private_key.private_bytes(*form) + self.certificate.pem


def read_certificates(data: bytes, password: bytes | None = None) -> list[Certificate]:
    """From PEM, DER, PKCS #7 or PKCS #12. The authorities of a chain are left out: they are not the partner."""
    try:
        found = [one for der in _encodings(data) for one in _certificates_in(der, password)]
        issuers = {one.issuer.hashable for one in found if not one.self_issued}
        certificates = [_certificate(one) for one in found if not (one.ca and one.subject.hashable in issuers)]
    except _MALFORMED:
        certificates = []
    if not certificates:
        raise CredentialError("it holds no certificate as PEM, DER, .p7b or .p12, or it needs the right password")
    return list(dict.fromkeys(certificates))


def read_keys(data: bytes, password: bytes | None = None) -> list[Key]:
    """From PEM or PKCS #12, each with its certificate."""
    certificates = read_certificates(data, password)
    blocks = [block[0] for block in _PEM_BLOCK.finditer(_as_ascii(data)) if block[1].endswith(b"PRIVATE KEY")]
    try:
        private: list[object] = [serialization.load_pem_private_key(block, password) for block in blocks]
        secrets = private or [pkcs12.load_key_and_certificates(data, password)[0]]
    except _MALFORMED:
        raise CredentialError("it holds no private key as PEM or .p12, or it needs the right password") from None
    keys = [
        Key(secret, certificate)
        for certificate in certificates
        for secret in secrets
        if isinstance(secret, rsa.RSAPrivateKey) and secret.public_key() == certificate.public_key
    ]
    if not keys:
        raise CredentialError("it holds no RSA private key together with that key's certificate")
    return list(dict.fromkeys(keys))


def make_key(name: str, at: datetime, *, days: int = 1095, bits: int = 2048) -> Key:
    """Self-signed, as is usual in AS2, where partners trust the very certificate that they were given."""
    secret = rsa.generate_private_key(65537, bits)
    common_name = name.encode()[:64].decode(errors="ignore")
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, common_name)])
    usage = x509.KeyUsage(True, True, True, True, False, False, False, False, False)  # signing and encipherment
    certificate = (
        x509.CertificateBuilder(subject, subject, secret.public_key(), x509.random_serial_number())
        .not_valid_before(at - timedelta(days=1))  # a partner's clock may be behind
        .not_valid_after(at + timedelta(days=days))
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(secret.public_key()), critical=False)
        .sign(secret, hashes.SHA256())
    )
    return Key(secret, read_certificates(certificate.public_bytes(Encoding.DER))[0])


def _as_ascii(data: bytes) -> bytes:
    """Windows saves text as UTF-16."""
    return data.decode("utf-16", "ignore").encode() if data.startswith(codecs.BOM_UTF16_LE) else data


def _encodings(data: bytes) -> list[bytes]:
    text = _as_ascii(data)
    if blocks := _PEM_BLOCK.findall(text):
        return [binascii.a2b_base64(body) for label, body in blocks if b"CERTIFICATE" in label or b"7" in label]
    return [data if data[0] == ber.SEQUENCE else binascii.a2b_base64(text)]


def _certificates_in(der: bytes, password: bytes | None) -> Iterator[asn1_x509.Certificate]:
    # asn1crypto takes the negative serial numbers and other slips that old self-signed certificates have.
    first = ber.read(der, nesting=64).items[0].tag
    if first == ber.OID:
        yield from (choice.chosen for choice in cms.ContentInfo.load(der)["content"]["certificates"])
    elif first == ber.INTEGER:
        _, own, others = pkcs12.load_key_and_certificates(der, password)
        yield from (asn1_x509.Certificate.load(one.public_bytes(Encoding.DER)) for one in (own, *others) if one)
    else:
        yield asn1_x509.Certificate.load(der)


def _certificate(parsed: asn1_x509.Certificate) -> Certificate:
    der, body = parsed.dump(), parsed["tbs_certificate"]
    issuer_and_serial = ber.sequence(body["issuer"].dump(), body["serial_number"].dump())
    public_key = serialization.load_der_public_key(parsed.public_key.dump())
    if not isinstance(public_key, rsa.RSAPublicKey | ec.EllipticCurvePublicKey):
        raise CredentialError("its key is neither RSA nor elliptic-curve")
    usage = parsed.key_usage_value
    return Certificate(
        der=der,
        subject=parsed.subject.human_friendly,
        fingerprint=parsed.sha256.hex(),
        not_before=parsed.not_valid_before,
        not_after=parsed.not_valid_after,
        serial=parsed.serial_number,
        issuer_and_serial=issuer_and_serial,
        key_identifier=parsed.key_identifier or parsed.public_key.sha1,
        encrypts=usage is None or "key_encipherment" in usage.native,
        public_key=public_key,
    )


def described(identifier: ber.Node) -> str:
    """How a message names its signer or recipient, for a person who must find that certificate."""
    if identifier.tag != ber.SEQUENCE:
        return f"key identifier {identifier.octets[:32].hex()}"
    issuer, serial = identifier.items
    name = ""
    with suppress(*_MALFORMED):
        name = asn1_x509.Name.load(bytes(issuer.encoded[:2000])).human_friendly
    return f"serial {serial.octets[:32].hex()} from {name[:200]!a}"
