"""The `crossdock` command, in a process of its own."""

import multiprocessing
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from console.cli import MODULES, main

SECONDS = 200

# Most of a command's time goes in imports, so commands are forked from a process that has made them once.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        __name__,
        "console.roles",
        "console.cli.show",
        "alembic.command",
        *(f"console.cli.commands.{name}" for name in MODULES),
    ]
)


def crossdock(*arguments, stdin=None, cwd=None, env=None, cold=False):
    """Its output is in bytes. With `cold` it starts in a new interpreter, as it does for a user."""
    words, environment = [*map(str, arguments)], os.environ | (env or {})
    if cold:
        command = [sys.executable, "-m", "console", *words]
        done = subprocess.run(command, input=stdin, capture_output=True, cwd=cwd, env=environment, timeout=SECONDS)
    else:
        done = _forked(words, stdin or b"", cwd or Path.cwd(), dict(environment))
    assert b"Traceback" not in done.stderr, done.stderr.decode()
    return done


def _forked(words, stdin, cwd, environment):
    with TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("in", "out", "err")]
        streams[0].write_bytes(stdin)
        process = _FORKS.Process(target=_run, args=(words, streams, cwd, environment))
        process.start()
        process.join(SECONDS)
        if process.is_alive():
            process.kill()
            raise subprocess.TimeoutExpired(words, SECONDS)
        return subprocess.CompletedProcess(words, process.exitcode, streams[1].read_bytes(), streams[2].read_bytes())


def _run(words, streams, cwd, environment):
    for number, (path, flags) in enumerate(zip(streams, (os.O_RDONLY, *[os.O_WRONLY | os.O_CREAT] * 2), strict=True)):
        os.dup2(os.open(path, flags), number)
    sys.stdin, sys.argv = os.fdopen(0), ["crossdock", *words]
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    main()
