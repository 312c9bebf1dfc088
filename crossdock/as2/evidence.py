"""What must be kept of a message, beside its payload, to check its signature and MIC years later."""

from typing import NamedTuple

from crossdock.as2.buffers import Octets
from crossdock.as2.credentials import Certificate
from crossdock.as2.mime import Entity

# Any other header may be a proxy's, or hold a credential.
_OF_AS2 = ("as2-", "content-", "disposition-notification-", "message-id", "date", "subject", "mime-version")


class Evidence(NamedTuple):
    """The MIME entity that is signed, or else the one that holds the payload."""

    head: bytes  # its header lines, exactly, with the empty line after them
    body: Octets | None  # None: it is the payload, byte for byte
    signature: bytes | None = None
    signer: Certificate | None = None


def head_of(raw: Octets, entity: Entity) -> bytes:
    return bytes(raw[: len(raw) - len(entity.body)])


def as2_headers(message: Entity) -> dict[str, str]:
    return {name: value for name, value in message.headers.items() if name.lower().startswith(_OF_AS2)}
