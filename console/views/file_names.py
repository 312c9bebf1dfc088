"""What a download is called."""

import re
from urllib.parse import quote

from crossdock.containers.detection import kind_of

LONGEST = 100
_ENDINGS = {"zip": "zip", "gzip": "gz", "tar": "tar", "PDF": "pdf", "MIME message": "eml", None: "txt"}
# No system runs these when they are opened. A sender's other endings get one of ours after them.
_HARMLESS = re.compile(r"(?i).+\.(?:edi|x12|edf|edifact|dat|txt|xml|json|csv|tsv|xlsx|zip|gz|tgz|tar|pdf|eml|\d+)")


def after_number(number: str, ending: str) -> str:
    return f"{re.sub(r'[^\w-]+', '_', number).strip('_')[:LONGEST] or 'document'}.{ending}"


def after_senders(name: str, head: bytes) -> str:
    """The last step of a sender's name for a file that begins with `head`."""
    own = re.split(r"[/\\]", name)[-1].lstrip(".")[-LONGEST:] or "file"
    return own if _HARMLESS.fullmatch(own) else f"{own}.{_ENDINGS[kind_of(head)]}"


def disposition(name: str) -> str:
    """The Content-Disposition header, which has the name in ASCII too."""
    whole = re.sub(r"[^\w. -]", "_", name)
    plain = re.sub(r"[^A-Za-z0-9_.-]", "_", whole)
    return f'attachment; filename="{plain}"' + (f"; filename*=UTF-8''{quote(whole)}" if whole != plain else "")


def saved_as(name: str, kind: str = "application/octet-stream") -> dict[str, str]:
    """The headers of a download."""
    return {"Content-Type": kind, "Content-Disposition": disposition(name)}
