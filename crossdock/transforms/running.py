"""Transforms run in another process, under caps on time and memory, so that none can stall or end a worker."""

import atexit
import os
import pickle
import signal
import subprocess
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple

from msgspec.json import Decoder, Encoder

from crossdock.mapping.lookups import Lookups
from crossdock.transforms.failures import SECONDS, TooSlowError, TransformError

type Answer = bytes | TransformError

MOST_MEMORY = 1 << 30
MOST_SLOW_RUNS = 2
# The results of a batch come back to the worker, so together they may be only this much larger than its documents.
SPARE_BYTES, MOST_GROWTH = 32_000_000, 20
MOST_PROGRAMS_IN_A_PROCESS = 16

_JSON = Encoder(decimal_format="number")
from_json = Decoder(float_hook=Decimal).decode


def to_json(result: Any) -> bytes:
    return _JSON.encode(result)


@dataclass(frozen=True)
class Program:
    """All that another process needs to compile a transform."""

    file: str
    source: str
    lookups: Lookups

    @cached_property
    def key(self) -> bytes:
        return sha256(pickle.dumps((self.file, self.source, self.lookups))).digest()


@dataclass
class Budget:
    """For one batch."""

    seconds: float = SECONDS  # of processor time, so that a busy machine holds no more documents than an idle one
    slow_runs: int = 0
    room: int = SPARE_BYTES

    @property
    def for_the_next(self) -> float:
        """A transform that keeps running too long would take that long for every document."""
        return self.seconds if self.slow_runs < MOST_SLOW_RUNS else self.seconds / 100

    def overrun(self, file: str) -> TooSlowError:
        error = TooSlowError(f"{file} ran for more than {self.for_the_next:g} s")
        self.slow_runs += 1
        return error


class Request(NamedTuple):
    key: bytes
    program: Program | None  # only the first time
    inputs: Sequence[bytes]
    budget: Budget
    encode: Callable[[Any], bytes]


def run_all(
    program: Program, inputs: Sequence[bytes], budget: Budget, encode: Callable[[Any], bytes] = to_json
) -> list[Answer]:
    """Each input is JSON. Each result goes through `encode`, in the other process and under the same caps."""
    budget.room += MOST_GROWTH * sum(map(len, inputs))
    return _answers(program, inputs, budget, encode) if inputs else []


def _answers(program: Program, inputs: Sequence[bytes], budget: Budget, encode: Callable[[Any], bytes]) -> list[Answer]:
    process = _Process.idle_or_new()
    try:
        answers, left = process.ask(program, inputs, budget, encode)
    except BrokenPipeError, EOFError, pickle.UnpicklingError:
        status = process.end()
    except BaseException:
        process.end()
        raise
    else:
        budget.slow_runs, budget.room = left.slow_runs, left.room
        process.keep()
        return answers
    if len(inputs) > 1:  # to find which of them it ends on
        return [answer for one in inputs for answer in _answers(program, [one], budget, encode)]
    if status == -signal.SIGVTALRM:
        return [budget.overrun(program.file)]
    return [TransformError(f"the process that ran {program.file} ended with status {status}")]


class _Process:
    def __init__(self) -> None:
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        self._known: set[bytes] = set()

    @classmethod
    def idle_or_new(cls) -> _Process:
        with suppress(IndexError):
            while (process := _idle[os.getpid()].pop())._child.poll() is not None:
                process.end()
            return process
        return cls()

    def ask(
        self, program: Program, inputs: Sequence[bytes], budget: Budget, encode: Callable[[Any], bytes]
    ) -> tuple[list[Answer], Budget]:
        assert self._child.stdin
        assert self._child.stdout
        request = Request(program.key, None if program.key in self._known else program, inputs, budget, encode)
        self._known.add(program.key)
        self._child.stdin.write(pickle.dumps(request))
        self._child.stdin.flush()
        reply: tuple[list[Answer], Budget] = pickle.load(self._child.stdout)
        return reply

    def keep(self) -> None:
        if len(self._known) < MOST_PROGRAMS_IN_A_PROCESS and len(_idle[os.getpid()]) < 2:
            _idle[os.getpid()].append(self)
        else:
            self.end()

    def end(self) -> int:
        self._child.kill()
        with suppress(BrokenPipeError), self._child:
            pass
        return self._child.wait()


# One takes as long to start as a thousand documents to run, so they are kept. A forked process has its own.
_idle: defaultdict[int, deque[_Process]] = defaultdict(deque)


@atexit.register
def _end_idle() -> None:
    for process in _idle.pop(os.getpid(), ()):
        process.end()
