"""The HTTP headers of AS2: who a message is from and to, and what receipt it asks for."""

import re
from dataclasses import dataclass
from datetime import datetime
from email.utils import format_datetime, quote
from typing import NamedTuple

from crossdock.as2.algorithms import DIGESTS, digest_name
from crossdock.as2.errors import As2Error, Disposition
from crossdock.as2.mime import Entity

SIGNATURE_PROTOCOL = "pkcs7-signature"


class Addressing(NamedTuple):
    sender: str
    receiver: str
    message_id: str  # exactly as it was written, for that is how an MDN must give it back

    @classmethod
    def of(cls, message: Entity) -> Addressing:
        """Without these a message cannot even be refused by MDN."""
        names = ("AS2-From", "AS2-To", "Message-ID")
        for name in names:
            if not re.fullmatch(r"[ -~]{1,998}", message.get(name)) or not bare(message.get(name)):
                raise As2Error(f"the header {name} is missing, or is not printable ASCII")
        sender, receiver, message_id = map(message.get, names)
        return cls(unquoted(sender), unquoted(receiver), message_id)

    def headers(self, at: datetime) -> dict[str, str]:
        return {
            "AS2-Version": "1.1",
            "AS2-From": quoted(self.sender),
            "AS2-To": quoted(self.receiver),
            "Message-ID": self.message_id,
            "Date": format_datetime(at, usegmt=True),
            "MIME-Version": "1.0",
        }


@dataclass(frozen=True)
class MdnRequest:
    wanted: bool = False
    signed: bool = False
    micalgs: tuple[str, ...] = ()  # those that we support, best first, in the sender's spelling
    url: str = ""  # makes it asynchronous
    unmet: Disposition | None = None  # it requires something that we cannot do

    @classmethod
    def of(cls, message: Entity) -> MdnRequest:
        options = {}
        for option in message.get("Disposition-Notification-Options").split(";"):
            name, _, values = option.partition("=")
            options[name.strip().lower()] = [value.strip(' \t"') for value in values.split(",")]
        protocols = [value.lower() for value in options.get("signed-receipt-protocol", ())]
        digests = options.get("signed-receipt-micalg", [])
        micalgs = tuple(value for value in digests if value.isascii() and digest_name(value) in DIGESTS)
        signed, unmet = SIGNATURE_PROTOCOL in protocols, None
        if "required" in protocols and not signed:
            unmet = Disposition.UNSUPPORTED_FORMAT
        elif "required" in map(str.lower, digests) and not micalgs:
            unmet = Disposition.UNSUPPORTED_MIC
        url = message.get("Receipt-Delivery-Option")
        wanted = bool(message.get("Disposition-Notification-To") or signed or url)
        return cls(wanted, signed, micalgs, url, unmet)

    def headers(self, sender: str) -> dict[str, str]:
        options = f"signed-receipt-protocol=optional, {SIGNATURE_PROTOCOL}; signed-receipt-micalg=optional, "
        headers = {
            "Disposition-Notification-To": quoted(sender) if self.wanted else "",
            "Disposition-Notification-Options": options + ", ".join(self.micalgs) if self.signed else "",
            "Receipt-Delivery-Option": self.url,
        }
        return {name: value for name, value in headers.items() if value}

    def spelling(self, digest: str) -> str:
        return next((micalg for micalg in self.micalgs if digest_name(micalg) == digest), digest)


def bare(message_id: str) -> str:
    """Products add and drop the brackets, so they play no part in matching."""
    return message_id.strip("<> ")


def quoted(name: str) -> str:
    return f'"{quote(name)}"' if re.search(r'[ "\\]', name) else name


def unquoted(name: str) -> str:
    return re.sub(r"\\(.)", r"\1", name[1:-1]) if len(name) > 2 and name[0] == name[-1] == '"' else name
