import os
import pty
import select
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from console.cli import progress
from crossdock.simulation.documents import freight_invoice, interchange

INVOICE = interchange([freight_invoice("INV-1")])
SHOW_CURSOR = b"\x1b[?25h"


def start(command, stdout, stderr):
    """It reads from a pipe, so it lasts as long as the test wants."""
    arguments, environment = [sys.executable, "-m", "console", command, "-"], os.environ | {"TERM": "xterm"}
    return subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=stdout, stderr=stderr, env=environment)


def watch(screen, until=None):
    seen = b""
    with suppress(OSError):  # how Linux says that the other end has closed
        while not (until and until in seen) and select.select([screen], [], [], 60)[0]:
            if not (more := os.read(screen, 4096)):
                break
            seen += more
    return seen


@pytest.mark.parametrize(("command", "result"), [("check", b"conformant"), ("ack", b"AK9"), ("parse", b"INV-1")])
def test_a_slow_command_shows_progress_on_a_terminal_and_takes_it_away_before_printing(command, result):
    screen, terminal = pty.openpty()
    with start(command, terminal, terminal) as process:
        os.close(terminal)
        seen = watch(screen, until=b"Reading")
        process.communicate(INVOICE)
        seen += watch(screen)
    os.close(screen)

    assert seen.rindex(b"Reading") < seen.rindex(SHOW_CURSOR) < seen.index(result)


def test_nothing_is_shown_when_either_output_is_piped(tmp_path):
    screen, terminal = pty.openpty()
    with (
        (tmp_path / "out").open("wb") as file,
        start("check", subprocess.PIPE, terminal) as into_a_program,
        start("check", file, subprocess.PIPE) as into_a_log,
    ):
        os.close(terminal)
        time.sleep(4 * progress.QUIET_SECONDS)
        assert b"conformant" in into_a_program.communicate(INVOICE)[0]
        assert into_a_log.communicate(INVOICE)[1] == b""

    assert watch(screen) == b""
    os.close(screen)
