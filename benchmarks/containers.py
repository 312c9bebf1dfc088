"""`check` on each container, and on a file past each limit. Alone: `python -m benchmarks.containers`."""

import gzip
import json
import struct
import subprocess
import sys
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from crossdock.simulation.containers import deflated_zeros, pdf, related, tarred, written_pdf, zipped
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.simulation.other_syntaxes import ubl_invoice

INVOICES, PDFS = 1000, 200
MEMORY_KB, SECONDS = 1_000_000, 30
# Under the caps, it prints its seconds and the peak megabytes of its largest process. `check` may exit with 1.
_CAPPED = f'ulimit -v {MEMORY_KB}; ulimit -t {SECONDS}; "$@" 2>/dev/null; [ $? -le 1 ]'


def report(folder: Path) -> Iterator[str]:
    yield from ("| Container | Bills | Seconds | Peak MB |", "|---|---|---|---|")
    for name, data, count in _sound():
        seconds, peak, lines = _checked(folder, data)
        assert [line.get("conformant") for line in lines] == [True] * count, name
        yield f"| {name} | {count:,} | {seconds:.2f} | {peak} |"
    yield from ("", "| Refused | Bytes | Seconds | Peak MB | For |", "|---|---|---|---|---|")
    for name, data, cause in _refused():
        seconds, peak, [line] = _checked(folder, data)
        assert cause in line["error"], line
        yield f"| {name} | {len(data):,} | {seconds:.2f} | {peak} | {cause} |"


def _checked(folder: Path, data: bytes) -> tuple[float, int, list[dict[str, str]]]:
    source, output = folder / "container", folder / "checked"
    source.write_bytes(data)
    command = ["sh", "-c", _CAPPED, "sh", sys.executable, "-m", "console", "check", "--json", source]
    measure = [sys.executable, "-I", "-S", Path(__file__).with_name("stopwatch.py"), output, *command]
    seconds, peak = subprocess.run([*map(str, measure)], check=True, stdout=subprocess.PIPE).stdout.split()
    return float(seconds), int(peak), [json.loads(line) for line in output.read_bytes().splitlines()]


def _sound() -> Iterator[tuple[str, bytes, int]]:
    files = {f"{n}.edi": interchange([freight_invoice(f"F{n}")], control=n + 1) for n in range(INVOICES)}
    plain = b"".join(files.values())
    yield "None: the same interchanges in one file", plain, INVOICES
    yield "gzip", gzip.compress(plain), INVOICES
    yield "zip", zipped(files), INVOICES
    yield "tar", tarred(files), INVOICES
    yield "tar.gz", gzip.compress(tarred(files)), INVOICES
    yield "MIME, as from AS2", bytes(related(files)), INVOICES
    hybrids = {f"{n}.pdf": pdf({"factur-x.xml": ubl_invoice(f"U{n}", "10.00")}) for n in range(PDFS)}
    yield "PDF", hybrids["0.pdf"], 1
    yield "zip of PDFs", zipped(hybrids), PDFS


def _refused() -> Iterator[tuple[str, bytes, str]]:
    yield "gzip of 10 GB", deflated_zeros(10_000, wbits=31), "container_bytes"
    yield (
        "zip of 300 zips of 1 MB",
        zipped(dict.fromkeys(map(str, range(300)), zipped({"a": bytes(10**6)}))),
        "container_bytes",
    )
    one = zipped({"a": b""})
    start, end = one.index(b"PK\x01\x02"), one.index(b"PK\x05\x06")
    listing = one[start:end] * 2_000_000
    ending = b"PK\x05\x06" + struct.pack("<4xHHII2x", 1, 1, len(listing), start)
    yield "zip of 2,000,000 members", one[:start] + listing + ending, "container_members"
    yield "tar.gz of 200,000 members", gzip.compress(tarfile.TarInfo("a").tobuf() * 200_000, 1), "container_members"
    yield "gzip of 1,000,000 streams", gzip.compress(b"") * 1_000_000, "container_members"
    yield "MIME of 1,000,000 parts", b"--b\r\nContent-Type: text/plain\r\n\r\n.\r\n" * 1_000_000, "container_members"
    deep = b"."
    for _ in range(200):
        deep = zipped({"a": deep})
    yield "zip 200 deep", deep, "container_depth"
    yield "PDF that embeds 10 GB", written_pdf(deflated_zeros(10_000)), "container_bytes"
    twice = written_pdf(zlib.compress(deflated_zeros(10_000)), filters=b"[/FlateDecode/FlateDecode]")
    yield "PDF that embeds 10 GB, deflated twice", twice, "75 MB in one stream"
    yield "PDF of 20,000,000 names", written_pdf(b"", b"/Junk[%s]" % (b"[%s]" % (b"/a " * 1000) * 20_000)), "pdf_time"


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for row in report(Path(scratch)):
            sys.stdout.write(f"{row}\n")
