"""`check --outbox`: files to the EDI that an outbox would send for them. All else goes to standard error."""

import sys
from collections.abc import Sequence
from pathlib import Path

from msgspec.json import Encoder
from msgspec.structs import asdict

from console.cli import output
from crossdock.errors import CrossdockError
from crossdock.sending.outboxes.preview import preview
from crossdock.site import Settings

_JSON = Encoder(decimal_format="number")


def report(files: Sequence[Path], site: Path, name: str, as_json: bool) -> bool:
    """Print it, and say whether no document would be refused."""
    settings, clean = Settings.of_site(site), True
    if name not in (outboxes := settings.config.outboxes):
        raise CrossdockError(f"there is no outbox {name!r}: the site has {', '.join(outboxes) or 'none'}")
    settings.transforms.check([outboxes[name]])
    for file in files:
        for one in preview(settings, outboxes[name], _content_of(file)):
            clean = clean and not one.findings
            if as_json:
                output.write(_JSON.encode({"file": str(file), **asdict(one)}) + b"\n")
                continue
            if not one.findings:
                output.say(*one.text.splitlines())
            for finding in one.findings:
                output.complain(f"{file}: {one.place or 'the file'}: it would be refused: {finding.message}")
    return clean


def _content_of(file: Path) -> bytes:
    try:
        return sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
    except OSError as error:
        raise CrossdockError(f"{file} cannot be opened: {error.strerror}") from None
