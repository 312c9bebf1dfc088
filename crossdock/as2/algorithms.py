"""The algorithms and content types that we know, by name and by object identifier."""

from typing import NamedTuple

from cryptography.hazmat.primitives import hashes

DATA = "1.2.840.113549.1.7.1"
SIGNED_DATA = "1.2.840.113549.1.7.2"
ENVELOPED_DATA = "1.2.840.113549.1.7.3"
COMPRESSED_DATA = "1.2.840.113549.1.9.16.1.9"
AUTH_ENVELOPED_DATA = "1.2.840.113549.1.9.16.1.23"
ZLIB = "1.2.840.113549.1.9.16.3.8"
RSA = "1.2.840.113549.1.1.1"
RSA_OAEP = "1.2.840.113549.1.1.7"
RSA_PSS = "1.2.840.113549.1.1.10"


class Digest(NamedTuple):
    oid: str
    with_rsa: str  # some products give this where the digest's own identifier belongs
    algorithm: hashes.HashAlgorithm


class Cipher(NamedTuple):
    oid: str
    key_bytes: int
    iv_bytes: int
    gcm: bool = False


DIGESTS = {
    "sha1": Digest("1.3.14.3.2.26", "1.2.840.113549.1.1.5", hashes.SHA1()),
    "sha224": Digest("2.16.840.1.101.3.4.2.4", "1.2.840.113549.1.1.14", hashes.SHA224()),
    "sha256": Digest("2.16.840.1.101.3.4.2.1", "1.2.840.113549.1.1.11", hashes.SHA256()),
    "sha384": Digest("2.16.840.1.101.3.4.2.2", "1.2.840.113549.1.1.12", hashes.SHA384()),
    "sha512": Digest("2.16.840.1.101.3.4.2.3", "1.2.840.113549.1.1.13", hashes.SHA512()),
}
CIPHERS = {
    "3des": Cipher("1.2.840.113549.3.7", 24, 8),
    "aes128-cbc": Cipher("2.16.840.1.101.3.4.1.2", 16, 16),
    "aes192-cbc": Cipher("2.16.840.1.101.3.4.1.22", 24, 16),
    "aes256-cbc": Cipher("2.16.840.1.101.3.4.1.42", 32, 16),
    "aes128-gcm": Cipher("2.16.840.1.101.3.4.1.6", 16, 12, gcm=True),
    "aes192-gcm": Cipher("2.16.840.1.101.3.4.1.26", 24, 12, gcm=True),
    "aes256-gcm": Cipher("2.16.840.1.101.3.4.1.46", 32, 12, gcm=True),
}
DIGEST_NAMES = {oid: name for name, digest in DIGESTS.items() for oid in (digest.oid, digest.with_rsa)}
CIPHERS_BY_OID = {cipher.oid: cipher for cipher in CIPHERS.values()}


def digest_name(spelling: str) -> str:
    """`SHA-256`, `sha_256`, `sha256` and `rsa-sha256` are one digest."""
    return spelling.strip().lower().replace("-", "").replace("_", "").removeprefix("rsa")
