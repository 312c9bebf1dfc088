"""The message integrity check: the digest by which a receipt shows what was received."""

import hashlib
from base64 import b64decode, b64encode
from typing import NamedTuple

from crossdock.as2.algorithms import digest_name
from crossdock.as2.errors import As2Error, shown


class Mic(NamedTuple):
    value: bytes
    digest: str

    @classmethod
    def of(cls, data: bytes, digest: str) -> "Mic":
        return cls(hashlib.new(digest, data).digest(), digest)

    @classmethod
    def parse(cls, field: str) -> "Mic":
        value, _, spelling = field.partition(",")
        try:
            return cls(b64decode(value + "=="), digest_name(spelling))
        except ValueError:
            raise As2Error(f"the MIC {shown(field)} is not base64") from None

    def spelt(self, spelling: str) -> str:
        return f"{b64encode(self.value).decode()}, {spelling}"

    def __str__(self) -> str:
        return self.spelt(self.digest)
