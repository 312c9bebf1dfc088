"""The offline commands, timed whole, with their start-up. BerryWave is timed without its own, once it is warm."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import median

from benchmarks import environments, inputs
from benchmarks.environments import SCRIPTS, python_with
from benchmarks.results import Row

INVOICES, FOR_BOTS, RUNS = 50_000, 10_000, 3
WARM_UPS = 5
CROSSDOCK = (sys.executable, "-m", "console")


def timed(command: Sequence[object], output: Path, env: dict[str, str] | None = None) -> tuple[float, int]:
    """The median seconds, and the peak megabytes of its largest process."""
    measure = [sys.executable, "-I", "-S", Path(__file__).with_name("stopwatch.py"), output, *command]
    options = {"env": os.environ | (env or {}), "cwd": output.parent, "check": True, "stdout": subprocess.PIPE}
    runs = [subprocess.run([*map(str, measure)], **options).stdout.split() for _ in range(RUNS)]
    return median(float(seconds) for seconds, _ in runs), max(int(peak) for _, peak in runs)


def warm_seconds(command: Sequence[object], java: Path) -> float:
    """The median of BerryWave's last runs in one process, as a service would have it."""
    environment = os.environ | {"JAVA_HOME": str(java)}
    printed = subprocess.check_output([*map(str, command), str(WARM_UPS + RUNS)], env=environment)
    return median(map(float, printed.split()[-RUNS:]))


def against_berrywave(folder: Path, java: Path) -> Iterator[Row]:
    for name, make in (("x12.edi", inputs.x12), ("edifact.edi", inputs.edifact)):
        (folder / name).write_bytes(make(INVOICES))
        (folder / f"one-{name}").write_bytes(make(1))
    berrywave = (python_with(environments.BERRYWAVE), "-I", SCRIPTS / "run_berrywave.py")
    jobs = (
        ("X12 to JSON (`parse`)", "x12.edi", ["parse"], b'"F0', 5),
        ("EDIFACT to JSON (`parse`)", "edifact.edi", ["parse"], b'"E0', 3),
        ("A 997 on the envelope (`ack --no-conformance`)", "x12.edi", ["ack", "--no-conformance"], b"AK5*A", 2.5),
    )
    for job, name, arguments, once_for_each, target in jobs:
        source, ours, theirs = folder / name, folder / "ours.out", folder / "theirs.out"
        start_up, _ = timed([*CROSSDOCK, *arguments, folder / f"one-{name}"], ours)
        seconds, peak = timed([*CROSSDOCK, *arguments, source], ours)
        peer = [*berrywave, arguments[0], source, theirs]
        cold, peer_peak = timed([*peer, 1], folder / "log", {"JAVA_HOME": str(java)})
        warm = warm_seconds(peer, java)
        assert ours.read_bytes().count(once_for_each) == theirs.read_bytes().count(once_for_each) == INVOICES
        megabytes = source.stat().st_size / 1e6
        notes = (
            f"{warm / (seconds - start_up):.1f}x without our start-up of {start_up:.2f} s; "
            f"{cold / seconds:.1f}x against a cold JVM; peak {peak} MB, against {peer_peak} MB"
        )
        yield Row(job, "MB/s", megabytes / seconds, "BerryWave, warm", megabytes / warm, target, notes)


@cache
def bots_rate(folder: Path) -> float:
    (folder / "bots.edi").write_bytes(inputs.x12(FOR_BOTS))
    seconds, _ = timed(
        [python_with(environments.BOTS), "-I", SCRIPTS / "run_bots.py", folder / "bots.edi"], folder / "count"
    )
    assert int((folder / "count").read_text()) == FOR_BOTS
    return FOR_BOTS / seconds


def against_bots(folder: Path) -> Iterator[Row]:
    peer = bots_rate(folder)
    seconds, peak = timed([*CROSSDOCK, "check", "--json", folder / "bots.edi"], folder / "checked")
    checked = [json.loads(line) for line in (folder / "checked").read_bytes().splitlines()]
    assert [one["data"]["invoiceNumber"] for one in checked if one["conformant"]] == [
        f"F{n + 1:08}" for n in range(FOR_BOTS)
    ]
    job = "Parse, conformance and mapping (`check`)"
    yield Row(job, "documents/s", FOR_BOTS / seconds, "Bots, parsing alone", peer, 10, f"peak {peak} MB")
