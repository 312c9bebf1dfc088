"""`check` on a table beside as many 210s, and on an XLSX past a limit. Alone: `python -m benchmarks.tables`."""

import csv
import json
import random
import resource
import subprocess
import sys
from collections.abc import Iterator
from io import BytesIO, StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import xlsxwriter

from benchmarks import inputs

ROWS, RUNS = 10_000, 3
COLUMNS = ["Invoice #", "Invoice Date", "PRO", "PO", "BOL", "Weight", "Charge Code", "Description", "Amount", "Total"]


def report(folder: Path) -> Iterator[str]:
    yield from ("| File | Bills | CPU seconds |", "|---|---|---|")
    for name, data in (
        ("10,000 210s", inputs.x12(ROWS)),
        ("CSV, a bill in each row", as_csv(rows(ROWS, 1))),
        ("CSV, up to four charges to a bill", as_csv(rows(ROWS, 4))),
        ("CSV, a bill in each row, with $1,245.00 and 1/15/2026", as_csv(rows(ROWS, 1), formatted=True)),
        ("XLSX, a bill in each row", as_xlsx(rows(ROWS, 1))),
    ):
        seconds, lines = _checked(folder, data)
        assert all(line["conformant"] and line["data"] and not line["issues"] for line in lines), name
        yield f"| {name} | {len(lines):,} | {seconds:.2f} |"
    for name, filler, megabytes, cause in (
        ("XLSX that inflates to 1 GB", b" ", 1000, "container_bytes"),
        ("XLSX of 50,000,000 empty cells", b"<c/>", 200, "document_parts"),
    ):
        seconds, [line] = _checked(folder, _inflating(filler, megabytes))
        assert cause in line["error"], line
        yield f"| {name} | refused | {seconds:.2f} |"


def rows(count: int, most_charges: int) -> list[list]:
    chance, found = random.Random(1), []
    while len(found) < count:
        number, day = len(found) + 1, f"2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
        head = [f"F{number:08}", day, f"S{number:07}", f"P{chance.randrange(10**9)}", f"B{chance.randrange(10**9)}"]
        head.append(chance.randrange(100, 40_000))
        cents = [
            chance.randrange(1_000, 400_000) for _ in range(min(chance.randint(1, most_charges), count - len(found)))
        ]
        for code, amount in zip(("400", "FUE", "DET", "LUM"), cents, strict=False):
            found.append([*head, code, " ".join(chance.choices(inputs.WORDS, k=3)), amount / 100, sum(cents) / 100])
    return found


def as_csv(found: list[list], *, formatted: bool = False) -> bytes:
    text, money = StringIO(), "${:,.2f}" if formatted else "{:.2f}"
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for number, day, *rest, amount, total in found:
        shown = f"{int(day[5:7])}/{int(day[8:])}/{day[:4]}" if formatted else day
        writer.writerow([number, shown, *rest, money.format(amount), money.format(total)])
    return text.getvalue().encode()


def as_xlsx(found: list[list]) -> bytes:
    file = BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([COLUMNS, *found]):
            sheet.write_row(at, 0, row)
    return file.getvalue()


def _inflating(filler: bytes, megabytes: int) -> bytes:
    file = BytesIO(as_xlsx([]))
    with ZipFile(file, "a", ZIP_DEFLATED, compresslevel=1) as book, book.open("xl/worksheets/sheet2.xml", "w") as part:
        for _ in range(megabytes):
            part.write(filler * (1_000_000 // len(filler)))
    return file.getvalue()


def _checked(folder: Path, data: bytes) -> tuple[float, list[dict]]:
    """The least of several runs, with the time of every process that it starts."""
    (source := folder / "file").write_bytes(data)
    times = []
    for _ in range(RUNS):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run([sys.executable, "-m", "console", "check", "--json", source], capture_output=True)
        times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    return min(times), [json.loads(line) for line in done.stdout.splitlines()]


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for line in report(Path(scratch)):
            sys.stdout.write(f"{line}\n")
