"""`audit`: files to a list of what was probably paid twice. They are mapped a batch at a time, on every core."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import partial
from operator import call
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import astuple

from console.cli import output, progress
from console.cli.folders import files_within
from console.cli.reading import examiner_at, read_file
from crossdock.assessment.batches import MOST_CHARACTERS, batched
from crossdock.assessment.plan import Plan, with_plans
from crossdock.intake.auditing import OldBill, PaidTwice, old_bill, paid_twice, without_copies
from crossdock.runtime.processes import on_every_core
from crossdock.syntax.envelope import Document, UnreadableError
lazy from console.views.spreadsheet import as_csv

Form = Literal["table", "json", "csv"]

_FAULTY = "unreadable"
_HEADINGS = ("partner", "number", "date", "total", "paid twice", "earlier", "dated", "its total", "why", "file")


class Unmapped(NamedTuple):
    file: str
    plan: Plan
    document: Document


class LeftOut(NamedTuple):
    kind: str
    complaint: str = ""


def report(paths: list[Path], site: Path, partner: str | None, form: Form) -> bool:
    """Print it, and say whether all is well: there were bills, all could be read, and none was paid twice."""
    examiner_at(site, partner)  # before the other processes start, which then have it too
    left_out: Counter[str] = Counter()
    bills = []
    for some in on_every_core(call, _jobs(_files_in(paths), site, partner)):
        for one in some:
            if isinstance(one, OldBill):
                bills.append(one)
                continue
            left_out[one.kind] += 1
            if one.complaint:
                output.complain(one.complaint)
    distinct = without_copies(bills)
    left_out["saved twice"] = len(bills) - len(distinct)
    progress.note(f"Comparing {len(distinct):,} bills")
    found = paid_twice(distinct)
    _print(found, form)
    for line in _summary(found, len(distinct), left_out):
        (output.say if form == "table" else output.complain)(line)
    return bool(distinct) and not (found or left_out[_FAULTY])


def _files_in(paths: list[Path]) -> dict[str, int]:
    """Each once, with its size. Of a folder, all that are not hidden, at any depth."""
    found: dict[object, tuple[str, int]] = {}
    for path in paths:
        for file in files_within(str(path)) if path.is_dir() else [str(path)]:
            try:
                status = os.stat(file)  # noqa: PTH116 (a Path for each of 100,000 files takes seconds)
                found.setdefault((status.st_dev, status.st_ino), (file, status.st_size or MOST_CHARACTERS))
            except OSError:  # standard input, or else it is reported when it is read
                found[file] = file, MOST_CHARACTERS
    return dict(found.values())


def _jobs(files: dict[str, int], site: Path, partner: str | None) -> Iterator[Callable[[], list[OldBill | LeftOut]]]:
    """Small files are read by the process that maps them. A large one is read here, and shared out."""
    small = [file for file, size in files.items() if size < MOST_CHARACTERS]
    for position, some in enumerate(batches := list(batched(small, files.__getitem__))):
        progress.note("Reading", position, len(batches))
        yield partial(_read_and_map, some, site, partner)
    large = _read([file for file, size in files.items() if size >= MOST_CHARACTERS], site, partner)
    for batch in batched(large, lambda one: len(one.document.text) if isinstance(one, Unmapped) else 0):
        yield partial(_map, batch)


def _read_and_map(files: list[str], site: Path, partner: str | None) -> list[OldBill | LeftOut]:
    return _map(_read(files, site, partner))


def _read(files: list[str], site: Path, partner: str | None) -> Iterator[Unmapped | LeftOut]:
    examiner = examiner_at(site, partner)
    for file in files:
        name = output.plain(file)
        for found in read_file(Path(file), examiner.read_options):
            if isinstance(found, UnreadableError):
                yield LeftOut(_FAULTY, f"{name}: not compared: {found}")
                continue
            inner = f"{name}/{found.interchange.member}" if found.interchange.member else name
            for plan, document in with_plans(found.documents, examiner.plan):
                if not (plan.spec and plan.spec.file.shape):
                    yield LeftOut("not bills")
                else:
                    yield LeftOut("test traffic") if found.interchange.test else Unmapped(inner, plan, document)


def _map(found: Iterable[Unmapped | LeftOut]) -> list[OldBill | LeftOut]:
    return [_mapped(one) if isinstance(one, Unmapped) else one for one in found]


def _mapped(one: Unmapped) -> OldBill | LeftOut:
    bill = old_bill(*one)
    if not isinstance(bill, str):
        return bill or LeftOut("not bills")
    return LeftOut(_FAULTY, f"{one.file}: {one.document.type} {one.document.control}: not compared: {bill}")


def _print(found: list[PaidTwice], form: Form) -> None:
    if form == "json":
        output.json_lines(found)
    elif form == "csv":
        output.write(as_csv([PaidTwice.__struct_fields__, *map(astuple, found)]).encode())
    elif found:
        output.table(_HEADINGS, map(_row, found), "")
        output.say("")


def _row(one: PaidTwice) -> tuple[str | None, ...]:
    earlier = (
        one.earlier_number if one.earlier_partner == one.partner else f"{one.earlier_partner} {one.earlier_number}"
    )
    amount = f"{one.paid_twice} {one.currency or ''}".strip()
    return (
        one.partner,
        one.number,
        one.date,
        one.total,
        amount,
        earlier,
        one.earlier_date,
        one.earlier_total,
        one.why,
        one.file,
    )


def _summary(found: list[PaidTwice], compared: int, left_out: Counter[str]) -> Iterator[str]:
    sums: defaultdict[str, Decimal] = defaultdict(Decimal)
    for one in found:
        sums[one.currency or "with no currency stated"] += Decimal(one.paid_twice)
    amounts = "; ".join(f"{amount:,f} {currency}" for currency, amount in sums.items())
    verdict = f"{len(found):,}, for {amounts}" if found else "none"
    yield f"Bills compared: {compared:,}. Probably paid twice: {verdict}." if compared else "No bill was found."
    if reasons := [f"{count:,} {why}" for why, count in left_out.items() if count]:
        yield f"Left out: {', '.join(reasons)}."
