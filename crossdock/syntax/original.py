"""Documents given back in the form that they came in."""

from collections.abc import Iterable
from io import BytesIO
from itertools import groupby

from crossdock.syntax import charsets
from crossdock.syntax.envelope import Document, Interchange
from crossdock.syntax.reader import CHUNK_BYTES, chunks_of
from crossdock.syntax.writer import write_interchange


def rewrap(documents: Iterable[Document]) -> bytes:
    """Just these documents, in the envelopes that they came in."""
    written = []
    for _, together in groupby(documents, lambda document: document.group.interchange.position):
        runs = [list(run) for _, run in groupby(together, lambda document: document.group.position)]
        groups = [(run[0].group, [document.text for document in run]) for run in runs]
        written.append(write_interchange(runs[0][0].group.interchange, groups))
    return b"".join(written)


def as_text(data: bytes, interchange: Interchange) -> str:
    """A file as the reader understood its characters."""
    return charsets.text_of(b"".join(chunks_of(BytesIO(data), CHUNK_BYTES)), interchange).removeprefix("\ufeff")
