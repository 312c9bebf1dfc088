"""The message integrity check: the digest by which a receipt shows what was received."""

import hashlib
from base64 import b64decode, b64encode
from collections.abc import Iterable
from typing import NamedTuple

from crossdock.as2.algorithms import digest_name
from crossdock.as2.buffers import Octets
from crossdock.as2.errors import As2Error, shown


class Mic(NamedTuple):
    value: bytes
    digest: str

    @classmethod
    def of(cls, data: Octets, digest: str) -> Mic:
        return cls.of_pieces([data], digest)

    @classmethod
    def of_pieces(cls, pieces: Iterable[Octets], digest: str) -> Mic:
        hashed = hashlib.new(digest)
        for piece in pieces:
            hashed.update(piece)
        return cls(hashed.digest(), digest)

    @classmethod
    def parse(cls, field: str) -> Mic:
        value, _, spelling = field.partition(",")
        try:
            return cls(b64decode(value + "=="), digest_name(spelling))
        except ValueError:
            raise As2Error(f"the MIC {shown(field)} is not base64") from None

    def spelt(self, spelling: str) -> str:
        return f"{b64encode(self.value).decode()}, {spelling}"

    def __str__(self) -> str:
        return self.spelt(self.digest)
