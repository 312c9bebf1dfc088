"""`check` by the supplier example's guide, beside the built-in one. Alone: `python -m benchmarks.guides`."""

import json
import random
import resource
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from crossdock.mapping.guide.value_tests import check_digit

SITE, RUNS = Path(__file__).parent.parent / "examples/supplier", 5


def report(folder: Path) -> Iterator[str]:
    bare, own = folder / "bare", folder / "own"  # sites that differ only in their specs
    (bare / "specs").mkdir(parents=True)
    shutil.copytree(SITE / "specs", own / "specs")
    yield from ("| File | Built-in guide, CPU seconds | The example's guide | Slower by |", "|---|---|---|---|")
    for count, lines in ((1, 5), (5_000, 5), (50, 500)):
        (source := folder / "orders.edi").write_text(orders(count, lines))
        runs = [(_checked(source, "x12/850", bare), _checked(source, "larkmoor/850", own)) for _ in range(RUNS)]
        plain, guided = map(min, zip(*runs, strict=True))
        yield f"| {count:,} 850s of {lines:,} lines | {plain:.2f} | {guided:.2f} | {guided / plain - 1:.0%} |"


def orders(count: int, lines: int) -> str:
    """In the example's envelope. Numbers, stores and products vary, so that remembering values gains little."""
    chance, (isa, gs, *_) = random.Random(1), (SITE / "documents/850.edi").read_text().split("~\n")
    segments = [isa, gs]
    for number in range(1, count + 1):
        body = [f"ST*850*{number:04}", f"BEG*00*SA*LM{number:07}**20270104", f"REF*DP*{chance.randrange(1000):03}"]
        body += ["DTM*010*20270111", "DTM*001*20270118", f"N1*ST*Larkmoor*92*{chance.randrange(10_000):04}"]
        for line in range(1, lines + 1):
            upc, price = f"614141{chance.randrange(100_000):05}", chance.randrange(100, 9_000) / 100
            ids = f"UP*{upc}{check_digit(upc)}*VN*T{upc[6:]}"
            body += [f"PO1*{line}*{chance.randint(1, 99)}*CA*{price:.2f}**{ids}", "PID*F****Green tea"]
        segments += [*body, f"CTT*{lines}", f"SE*{len(body) + 2}*{number:04}"]
    return "~\n".join([*segments, f"GE*{count}*101", "IEA*1*000000101", ""])


def _checked(source: Path, spec: str, site: Path) -> float:
    """With the time of every process that it starts."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "console", "check", "--json", "--spec", spec, "--site", site, source]
    done = subprocess.run(command, capture_output=True, check=True)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    assert not any(json.loads(line)["issues"] for line in done.stdout.splitlines())
    return seconds


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for line in report(Path(scratch)):
            sys.stdout.write(f"{line}\n")
