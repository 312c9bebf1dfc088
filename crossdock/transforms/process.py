"""The process in which transforms run. It answers requests from `running`, until its input is closed."""

import gc
import os
import pickle
import resource
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from msgspec.json import decode

from crossdock.errors import CrossdockError
from crossdock.runtime.processes import FEW_COLLECTIONS
from crossdock.transforms.failures import TransformError
from crossdock.transforms.running import MOST_MEMORY, Answer, Budget, Request
from crossdock.transforms.transform import Transform

GRACE_SECONDS = 1


class _OutOfTime(BaseException):
    """No `Exception`, which the library would catch."""


def serve() -> None:
    transforms, parent = dict[bytes, Transform](), os.getppid()
    while True:
        request: Request = pickle.load(sys.stdin.buffer)
        if program := request.program:
            transforms[request.key] = Transform(program.file, program.source, program.lookups)
        answers = []
        for one in request.inputs:
            if os.getppid() != parent:
                return
            answers.append(_answer(transforms[request.key], one, request.budget, request.encode))
        pickle.dump((answers, request.budget), sys.stdout.buffer)
        sys.stdout.buffer.flush()
        del request, answers


def _answer(transform: Transform, document: bytes, budget: Budget, encode: Callable[[Any], bytes]) -> Answer:
    try:
        value = decode(document)
        with _within(budget.for_the_next):
            result = encode(transform.evaluate(value))
    except _OutOfTime:
        return budget.overrun(transform.file)
    except MemoryError:
        return TransformError(f"{transform.file} needs more than {MOST_MEMORY >> 30} GB of memory")
    except RecursionError:
        return TransformError(f"{transform.file}: its input or its result is nested too deeply")
    except CrossdockError as error:
        return error if isinstance(error, TransformError) else TransformError(str(error))
    except Exception as error:  # it would come again on every retry, and hold up the document's neighbours
        return TransformError(f"{transform.file} gives what cannot be written ({type(error).__name__})")
    if len(result) > budget.room:
        return TransformError(f"{transform.file} gives {len(result):,} bytes, which is too much for its input")
    budget.room -= len(result)
    return result


@contextmanager
def _within(seconds: float) -> Iterator[None]:
    """The first timer interrupts the run. If it is in code that cannot be interrupted, the second ends the process."""
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds + GRACE_SECONDS)
    signal.setitimer(signal.ITIMER_PROF, max(seconds, 1e-6))
    try:
        yield
    finally:
        try:
            signal.setitimer(signal.ITIMER_PROF, 0)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _interrupt(*_: object) -> None:
    raise _OutOfTime


if __name__ == "__main__":
    signal.signal(signal.SIGPROF, _interrupt)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for stop in (signal.SIGINT, signal.SIGTERM):  # which are for the worker, and must hold no document
        signal.signal(stop, signal.SIG_IGN)
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    gc.freeze()
    gc.set_threshold(*FEW_COLLECTIONS)
    with suppress(EOFError, pickle.UnpicklingError):
        serve()
