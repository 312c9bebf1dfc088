"""An HTTP POST."""

import asyncio
from base64 import b64encode
from functools import lru_cache
from io import BytesIO

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from crossdock.clients.http import basic, request
from crossdock.config.webhooks import ApiKey, Auth, Basic, Bearer, Signature, Webhook
from crossdock.endpoints.transmission import SendError, Transmission


async def deliver(endpoint: Webhook, transmission: Transmission) -> None:
    send, body = transmission.send, transmission.body
    headers = {"Content-Type": send.content_type, "Idempotency-Key": send.id, **send.memo.get("headers", {})}
    if endpoint.auth:
        headers[endpoint.auth.header] = await _credential(endpoint.auth, body)
    async with request(
        transmission.http,
        "POST",
        str(endpoint.url),
        within=endpoint.timeout,
        ca_file=endpoint.ca_file,
        data=BytesIO(body),
        headers=headers,
    ):
        pass


async def _credential(auth: Auth, body: bytes) -> str:
    match auth:
        case Basic():
            return basic(auth.username, auth.password.reveal())
        case ApiKey():
            return auth.key.reveal()
        case Bearer():
            return f"Bearer {auth.token.reveal()}"
        case Signature():
            return b64encode(await asyncio.to_thread(_sign, auth, body)).decode()


def _sign(auth: Signature, body: bytes) -> bytes:
    match _private_key(auth.key.reveal(), auth.passphrase and auth.passphrase.reveal()):
        case rsa.RSAPrivateKey() as key:
            return key.sign(body, padding.PKCS1v15(), SHA256())
        case ec.EllipticCurvePrivateKey() as key:
            return key.sign(body, ec.ECDSA(SHA256()))
        case ed25519.Ed25519PrivateKey() as key:
            return key.sign(body)
    raise SendError("`auth.key` must be an RSA, ECDSA or Ed25519 key")


@lru_cache(64)
def _private_key(pem: str, passphrase: str | None) -> object:
    """Cached, since checking an RSA key takes far longer than signing with it."""
    try:
        return load_pem_private_key(pem.encode(), passphrase.encode() if passphrase else None)
    except ValueError, TypeError, UnsupportedAlgorithm:
        raise SendError("`auth.key` is not a private key in PEM, or `auth.passphrase` does not fit it") from None
