"""What a transform to CSV adds to a large file's time. Alone: `python -m benchmarks.transforms [INVOICES]`."""

import asyncio
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.stack import up
from crossdock.simulation.documents import freight_invoice, interchange

INVOICES, ROUNDS, MOST_ADDED = 10_000, 3, 0.5
ACCOUNTS = "code,account\n400,5010\nFUE,5020\n" + "".join(f"X{n},{6000 + n}\n" for n in range(500))
TRANSFORM = """(
  $bill := data;
  $charges := $append($bill.lines.charges, $bill.charges);
  $assert($sum($charges.amount) = $number($bill.total), "the charges do not add up to the total");
  $pro := $bill.references[code = "CN"].value;
  $charges.{
    "Id": $$.id, "Carrier": $uppercase($$.partner), "Invoice": $$.number, "Date": $bill.invoiceDate,
    "Shipment": $bill.shipmentId, "PRO": $pro, "Order": $bill.purchaseOrder, "Code": code,
    "Account": $table("accounts", code), "Amount": $money(amount), "Effect": $$.effect
  }
)"""


async def seconds_for(folder: Path, invoices: int, *, shaped: bool) -> float:
    """From the post of one file until its delivery has finished, with every body in a folder."""
    destination: dict[str, Any] = {"type": "folder", "path": "tms"}
    async with up(folder, dispatch=True) as site:
        for name, text in (("transforms/tms.jsonata", TRANSFORM), ("lookups/accounts.csv", ACCOUNTS)):
            (site.root / name).parent.mkdir(exist_ok=True)
            (site.root / name).write_text(text)
        shaping = {"transform": "transforms/tms.jsonata", "format": "csv"} if shaped else {}
        site.config["destinations"]["audit"] = destination | shaping
        site.reconfigure()
        for control, count in enumerate((500, invoices), 1):  # the first starts the worker's other processes
            bills = [freight_invoice(f"F{control}-{n}", cents=10_000 + n) for n in range(count)]
            payload, began = interchange(bills, control=control), time.perf_counter()
            await site.carrier.post(f"event-{control}", payload)
            await site.drained()
        seconds = time.perf_counter() - began
        assert site.count("documents WHERE dispatch = 'dispatched'") == 500 + invoices
        assert {file.suffix for file in (site.root / "tms").iterdir()} == {".csv" if shaped else ".json"}
    return seconds


async def report(folder: Path, invoices: int = INVOICES) -> str:
    times = [[await seconds_for(folder, invoices, shaped=shaped) for shaped in (False, True)] for _ in range(ROUNDS)]
    plain, shaped = map(median, zip(*times, strict=True))
    added = shaped / plain - 1
    return (
        "| Invoices | Crossdock's JSON | A transform to CSV | Added | Target |\n|---|---|---|---|---|\n"
        f"| {invoices:,} | {plain:.2f} s | {shaped:.2f} s | {added:.0%} | {MOST_ADDED:.0%}"
        f"{'' if added <= MOST_ADDED else ', missed'} |\n"
    )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        sys.stdout.write(asyncio.run(report(Path(scratch), *map(int, sys.argv[1:2]))))
