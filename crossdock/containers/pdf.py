"""The files that are embedded in a PDF. Another process reads it, under a cap on memory and time."""

import atexit
import os
import pickle
import re
import signal
import subprocess
import sys
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from crossdock.containers.allowance import SECONDS_FOR_EACH_PDF, Allowance, DamagedError, LimitError
from crossdock.containers.scratch import Member, Scratch, Span

_PROGRAM = Path(__file__).with_name("pdf_program.py")
_MAY_EMBED = re.compile(rb"/(?:EmbeddedFile|EF[\s<]|ObjStm)")  # an object stream can hide the other two
_END_WITHIN = 4096

type _Reader = subprocess.Popen[bytes]
# It takes twenty times as long to start as to read a PDF, so one is kept. A forked process has its own.
_idle: defaultdict[int, deque[_Reader]] = defaultdict(deque)


def in_pdf(span: Span, scratch: Scratch, allowance: Allowance) -> Iterator[Member]:
    if not any(_MAY_EMBED.search(chunk) for chunk in span.chunks(overlap=16)):
        if b"%%EOF" not in span.part(span.size - _END_WITHIN, _END_WITHIN).head(_END_WITHIN):
            raise DamagedError("the PDF is damaged: it is cut short")
        return
    allowance.pdf_seconds_used -= SECONDS_FOR_EACH_PDF
    outcome, files, seconds = _ask(span, allowance)
    allowance.pdf_seconds_used += seconds
    match outcome:
        case "too many":
            allowance.use_members(allowance.members + 1)
        case "too large":
            allowance.use_size(allowance.size + 1)
        case "no memory":
            raise LimitError("is past the limits on reading a PDF: 1 GB of memory, and 75 MB in one stream")
        case "encrypted":
            raise DamagedError("the PDF is encrypted: have it sent with no password")
        case "damaged":
            raise DamagedError("the PDF is damaged or cut short: what is embedded in it cannot be read")
    allowance.use_members(len(files))
    for name, data in files:
        allowance.use_size(len(data))
        yield Member(name, scratch.add([data]))


def _ask(span: Span, allowance: Allowance) -> tuple[str, list[tuple[str, bytes]], float]:
    seconds = allowance.pdf_seconds - allowance.pdf_seconds_used
    if seconds <= 0:
        raise allowance.out_of_time()
    room = (allowance.members - allowance.members_used, allowance.size - allowance.size_used)
    reader = _reader()
    assert reader.stdin
    assert reader.stdout
    try:
        pickle.dump((span.size, seconds, *room), reader.stdin)
        reader.stdin.writelines(span.chunks())
        reader.stdin.flush()
        answer: tuple[str, list[tuple[str, bytes]], float] = pickle.load(reader.stdout)
    except BrokenPipeError, EOFError, pickle.UnpicklingError:
        if (status := _end(reader)) == -signal.SIGPROF:
            raise allowance.out_of_time() from None
        raise LimitError(f"could not be opened, since the program that reads PDFs ended with status {status}") from None
    if answer[0] == "read" and not _idle[os.getpid()]:
        _idle[os.getpid()].append(reader)
    else:
        _end(reader)
    return answer


def _reader() -> _Reader:
    with suppress(IndexError):
        while (reader := _idle[os.getpid()].pop()).poll() is not None:
            _end(reader)
        return reader
    return subprocess.Popen([sys.executable, "-P", _PROGRAM], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def _end(reader: _Reader) -> int:
    reader.kill()
    with suppress(BrokenPipeError), reader:
        pass
    return reader.wait()


@atexit.register
def _end_idle() -> None:
    for reader in _idle.pop(os.getpid(), ()):
        _end(reader)
