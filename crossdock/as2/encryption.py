"""CMS enveloped data: a content key sent under RSA, and the content under AES or 3DES."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from secrets import token_bytes

from asn1crypto import algos
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
from cryptography.hazmat.primitives import ciphers
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.ciphers.modes import CBC, GCM
from cryptography.hazmat.primitives.padding import PKCS7, PaddingContext

from crossdock.as2 import ber
from crossdock.as2.algorithms import (
    AUTH_ENVELOPED_DATA,
    CIPHERS,
    CIPHERS_BY_OID,
    DATA,
    DIGESTS,
    ENVELOPED_DATA,
    RSA,
    RSA_OAEP,
    Cipher,
)
from crossdock.as2.buffers import Octets, gathered, pieces
from crossdock.as2.credentials import Certificate, CredentialError, Key, described
from crossdock.as2.errors import As2Error, Disposition

SHORTEST_GCM_TAG = 12

_PKCS1 = ber.sequence(ber.oid(RSA), ber.NULL)
_SHA256 = {"algorithm": "sha256"}
_OAEP_PARAMETERS = {"hash_algorithm": _SHA256, "mask_gen_algorithm": {"algorithm": "mgf1", "parameters": _SHA256}}
_OAEP = ber.sequence(ber.oid(RSA_OAEP), algos.RSAESOAEPParams(_OAEP_PARAMETERS).dump())


def encrypt(
    content: bytes, recipient: Certificate, cipher_name: str, *, oaep: bool = False, gcm_enveloped: bool = False
) -> bytes:
    """`gcm_enveloped` puts GCM in plain EnvelopedData, with the tag after the ciphertext, as Bouncy Castle can."""
    if not isinstance(recipient.public_key, rsa.RSAPublicKey):
        raise CredentialError(f"the certificate {recipient.fingerprint[:16]} has no RSA key to encrypt to")
    cipher, transport = CIPHERS[cipher_name], _OAEP if oaep else _PKCS1
    secret, iv = token_bytes(cipher.key_bytes), token_bytes(cipher.iv_bytes)
    parameters, mac = ber.write(ber.OCTETS, iv), b""
    if cipher.gcm:
        sealer = ciphers.Cipher(ciphers.algorithms.AES(secret), GCM(iv)).encryptor()
        sealed = sealer.update(content) + sealer.finalize()
        parameters = ber.sequence(parameters, ber.integer(len(sealer.tag)))
        if gcm_enveloped:
            sealed += sealer.tag
        else:
            mac = ber.write(ber.OCTETS, sealer.tag)
    else:
        if cipher_name == "3des":
            secret = bytes(byte ^ (byte.bit_count() + 1) % 2 for byte in secret)  # DES keys have odd parity
        padder, encryptor = PKCS7(len(iv) * 8).padder(), _cbc(cipher, secret, iv).encryptor()
        sealed = encryptor.update(padder.update(content) + padder.finalize()) + encryptor.finalize()
    wrapped = recipient.public_key.encrypt(secret, _padding(ber.read(transport, nesting=8)))
    info = ber.sequence(ber.integer(0), recipient.issuer_and_serial, transport, ber.write(ber.OCTETS, wrapped))
    return ber.write_content_info(
        AUTH_ENVELOPED_DATA if mac else ENVELOPED_DATA,
        ber.integer(0),
        ber.write(ber.SET, info),
        ber.sequence(ber.oid(DATA), ber.sequence(ber.oid(cipher.oid), parameters), ber.write(ber.IMPLICIT_0, sealed)),
        mac,
    )


def decrypt(envelope: ber.Node, keys: Sequence[Key]) -> bytes:
    with ber.reading("the encrypted data", Disposition.DECRYPTION_FAILED):
        _, recipients, encrypted, *trailer = envelope.without(ber.TAGGED_0)
        _, algorithm, content = encrypted.items
        cipher, parameters = CIPHERS_BY_OID.get(algorithm.items[0].oid), algorithm.items[1]
        if cipher is None:
            raise _failed(f"it uses the cipher {algorithm.items[0].oid}, and we take AES or 3DES")
        secret = _content_key(recipients, keys, cipher.key_bytes)
        if cipher.gcm:
            with suppress(InvalidTag):
                return _open_gcm(secret, parameters, content, trailer)
        else:
            decryptor = _cbc(cipher, secret, parameters.octets).decryptor()
            unpadder = PKCS7(cipher.iv_bytes * 8).unpadder()
            with suppress(ValueError):
                return gathered(_through(unpadder, _through(decryptor, content.pieces())))
    raise _failed("it does not decrypt with the key that it names, so it was damaged or altered")


def _open_gcm(secret: bytes, parameters: ber.Node, content: ber.Node, trailer: Sequence[ber.Node]) -> bytes:
    nonce, *stated = parameters.items
    tag = next((item.octets for item in trailer if item.tag == ber.OCTETS), None)
    sealed, attributes = content.pieces(), b""
    if tag is None:  # plain EnvelopedData has no field for it, so it ends the ciphertext
        length = int.from_bytes(stated[0].content) if stated else SHORTEST_GCM_TAG
        whole = memoryview(gathered(sealed))
        sealed, tag = pieces(whole[:-length]), bytes(whole[-length:])
    elif trailer[0].tag == ber.TAGGED_1:
        attributes = bytes([ber.SET]) + trailer[0].encoded[1:]
    opener = ciphers.Cipher(ciphers.algorithms.AES(secret), GCM(nonce.octets, tag, SHORTEST_GCM_TAG)).decryptor()
    opener.authenticate_additional_data(attributes)
    return gathered(_through(opener, sealed))


def _through(context: ciphers.CipherContext | PaddingContext, pieces: Iterable[Octets]) -> Iterator[bytes]:
    yield from map(context.update, pieces)
    yield context.finalize()


def _content_key(recipients: ber.Node, keys: Sequence[Key], size: int) -> bytes:
    by_key_transport = [recipient.items for recipient in recipients.items if recipient.tag == ber.SEQUENCE]
    for _, identifier, transport, wrapped in by_key_transport:
        if key := _key_named(identifier, keys):
            # A bad key goes on as a random one, so that the sender learns nothing of its RSA padding.
            scheme, secret, decoy = _padding(transport), b"", token_bytes(size)
            with suppress(ValueError):
                secret = key.private_key.decrypt(wrapped.octets, scheme)
            return secret if len(secret) == size else decoy
    named = "; ".join(described(items[1]) for items in by_key_transport[:3]) or "no RSA key"
    raise _failed(f"it is encrypted to {named}, which is not among organization.as2.keys")


def _key_named(identifier: ber.Node, keys: Sequence[Key]) -> Key | None:
    if identifier.tag != ber.SEQUENCE:
        return next((key for key in keys if key.certificate.key_identifier == identifier.octets), None)
    # A sender may re-encode the issuer's name, so the serial number will do where nothing matches exactly.
    serial = int.from_bytes(identifier.items[1].content, signed=True)
    candidates = (key for key in keys if key.certificate.serial == serial)
    return max(candidates, key=lambda key: key.certificate.issuer_and_serial == identifier.encoded, default=None)


def _padding(transport: ber.Node) -> padding.AsymmetricPadding:
    kind, *given = transport.items
    if kind.oid == RSA:
        return padding.PKCS1v15()
    if kind.oid != RSA_OAEP:
        raise _failed(f"it uses the key transport {kind.oid}, and we take RSA PKCS #1 v1.5 or OAEP")
    stated = given and given[0].tag == ber.SEQUENCE
    parameters = algos.RSAESOAEPParams.load(bytes(given[0].encoded) if stated else ber.sequence())
    mask = DIGESTS[parameters["mask_gen_algorithm"]["parameters"]["algorithm"].native]
    digest = DIGESTS[parameters["hash_algorithm"]["algorithm"].native]
    label = parameters["p_source_algorithm"]["parameters"].native
    return padding.OAEP(padding.MGF1(mask.algorithm), digest.algorithm, label or None)


def _cbc(cipher: Cipher, secret: bytes, iv: bytes) -> ciphers.Cipher[CBC]:
    return ciphers.Cipher(TripleDES(secret) if cipher is CIPHERS["3des"] else ciphers.algorithms.AES(secret), CBC(iv))


def _failed(reason: str) -> As2Error:
    return As2Error(reason, Disposition.DECRYPTION_FAILED)
