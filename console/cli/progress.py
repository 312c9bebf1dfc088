"""How far a long command has got, on a terminal's standard error. A quick command, or a piped one, shows nothing."""

import os
import stat
import sys
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from threading import Event, Lock, Thread
from typing import NamedTuple

lazy from rich.console import Console
lazy from rich.live import Live
lazy from rich.progress_bar import ProgressBar
lazy from rich.table import Table
lazy from rich.text import Text

QUIET_SECONDS = 0.5
FRAME_SECONDS = 0.1

# `check` forks, and its children must not start life in the middle of a drawing.
_DRAWING = Lock()
os.register_at_fork(before=_DRAWING.acquire, after_in_parent=_DRAWING.release, after_in_child=_DRAWING.release)


class Stage(NamedTuple):
    what: str
    done: int
    total: int  # 0: not known


class _Meter(Thread):
    def __init__(self, stage: Stage) -> None:
        super().__init__(daemon=True)
        self.stage, self.over = stage, Event()

    def run(self) -> None:
        if self.over.wait(QUIET_SECONDS):
            return
        with _DRAWING:
            screen = Console(stderr=True)
            live = Live(
                console=screen, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=False
            )
            live.start()
        while not self.over.is_set():
            with _DRAWING:
                live.update(_line(self.stage), refresh=True)
            self.over.wait(FRAME_SECONDS)
        live.stop()


_meter: _Meter | None = None


def note(what: str, done: int = 0, total: int = 0) -> None:
    """It stands until the next note, or until something is printed on the terminal."""
    global _meter
    if _meter:
        _meter.stage = Stage(what, done, total)
    elif _is_watched():
        _meter = _Meter(Stage(what, done, total))
        _meter.start()


def through[T](items: Iterable[T], what: str) -> Iterator[T]:
    total = len(items) if isinstance(items, Collection) else 0
    for done, item in enumerate(items):
        note(what, done, total)
        yield item


def end() -> None:
    """Take it off the screen."""
    global _meter
    if _meter:
        _meter.over.set()
        _meter.join()
        _meter = None


@cache
def _is_watched() -> bool:
    """A program further down a pipe may be printing on the same terminal."""
    return sys.stderr.isatty() and not stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)


def _line(stage: Stage) -> Table:
    what, done, total = stage
    figure = f"{done / total:.0%}" if total else f"{done:,}" if done else ""
    line = Table.grid(padding=(0, 1))
    line.add_row(Text(what, no_wrap=True), ProgressBar(total or None, done, width=30), figure)
    return line
