"""The program behind `pdf.py`. It takes one PDF after another, and ends when its input does."""

import logging
import pickle
import re
import resource
import signal
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import Any

from pypdf import PdfReader
from pypdf.errors import LimitReachedError

MOST_MEMORY = 1_000_000_000


def embedded(data: bytes, most_files: int, most_bytes: int) -> tuple[str, list[tuple[str, bytes]]]:
    reader = PdfReader(BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):  # one that only forbids printing or copying has no password
        return "encrypted", []
    files: dict[int, tuple[str, bytes]] = {}
    for specification in _specifications(reader):
        streams = _value(specification, "/EF")
        stream = _value(streams, "/F", "/UF")
        if stream is None or id(stream) in files:
            continue
        if len(files) == most_files:
            return "too many", []
        content = _content(stream, most_bytes)
        if (most_bytes := most_bytes - len(content)) < 0:
            return "too large", []
        files[id(stream)] = str(_value(specification, "/UF", "/F") or "embedded"), content
    if not files and re.search(rb"/EmbeddedFile\b", data):
        return "damaged", []
    return "read", list(files.values())


def _specifications(reader: PdfReader) -> Iterator[Any]:
    """Factur-X asks for the first two places, and some producers use only one."""
    yield from (file.pdf_object for file in reader.attachment_list)
    associated = _value(reader.root_object, "/AF")
    yield from (one.get_object() for one in associated) if isinstance(associated, list) else [associated]
    for page in reader.pages:
        annotations = _value(page, "/Annots")
        if isinstance(annotations, list):
            yield from (_value(one.get_object(), "/FS") for one in annotations)


def _value(holder: Any, *keys: str) -> Any:
    return next((holder[key] for key in keys if isinstance(holder, dict) and key in holder), None)


def _content(stream: Any, most_bytes: int) -> bytes:
    """pypdf makes what it can of a damaged stream, which for a bill could be another amount."""
    if _value(stream, "/Filter") in ("/FlateDecode", ["/FlateDecode"]):
        inflater = zlib.decompressobj()
        content = inflater.decompress(stream._data, most_bytes + 1)
        if len(content) <= most_bytes and not inflater.eof:
            raise EOFError
        if len(content) > most_bytes or "/DecodeParms" not in stream:
            return content
    return bytes(stream.get_data())


def serve() -> None:
    source, sink = sys.stdin.buffer, sys.stdout.buffer
    while True:
        size, seconds, *room = pickle.load(source)
        began = time.process_time()
        signal.setitimer(signal.ITIMER_PROF, seconds)  # processor time, so that a busy machine refuses no more
        try:
            answer = embedded(source.read(size), *room)
        except MemoryError, LimitReachedError:
            answer = "no memory", []
        except Exception:  # pypdf has no one error for a damaged file
            answer = "damaged", []
        signal.setitimer(signal.ITIMER_PROF, 0)
        pickle.dump((*answer, time.process_time() - began), sink)
        sink.flush()
        del answer


if __name__ == "__main__":
    logging.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    with suppress(EOFError):
        serve()
