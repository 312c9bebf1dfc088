"""Test mapping for an outbox: from its file to the EDI, with drafts of its spec and its transform."""

import re
from base64 import b64decode
from pathlib import Path

from msgspec import Raw
from msgspec.json import Encoder

from console.workbench.onward import with_draft
from console.workbench.results import Written
from console.workbench.segments import a_segment_a_line
from crossdock.config.loading import load_config
from crossdock.mapping.catalog import Catalog
from crossdock.sending.outboxes.preview import preview
from crossdock.site import Settings
from crossdock.syntax.envelope import Received
from crossdock.syntax.reader import read

# How the page holds a file that is not UTF-8 text, such as a workbook.
_ENCODED = re.compile(r'\{"payload":"((?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?)"\}')
_JSON = Encoder(decimal_format="number")


def written(root: Path, specs: Catalog, name: str, draft: str | None, payload: str) -> list[Written]:
    """Raises only for a mistake in the transform."""
    config = load_config(root)
    outbox = config.outboxes[name]
    transforms = with_draft(root, specs, outbox.transform, draft)
    transforms.check([outbox])
    content = b64decode(found[1]) if (found := _ENCODED.fullmatch(payload)) else payload.encode()
    return [
        Written(
            one.place,
            one.partner,
            one.spec,
            Raw(_JSON.encode(one.data)),
            _by_segment(one.text),
            [it.message for it in one.findings],
        )
        for one in (preview(Settings(config, specs, transforms), outbox, content) if payload.strip() else ())
    ]


def _by_segment(text: str) -> str:
    found = next(read(text.encode()), None) if text else None
    if not isinstance(found, Received):
        return text
    return a_segment_a_line(text.encode(), found.interchange.delimiters).decode(errors="replace")
