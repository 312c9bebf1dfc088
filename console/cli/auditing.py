"""`audit`: files to a list of what was probably paid twice. They are mapped a batch at a time, on every core."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Literal

from msgspec.structs import astuple

from console.cli import output, progress
from crossdock.assessment.batches import batched
from crossdock.assessment.plan import Plan, with_plans
from crossdock.intake.auditing import OldBill, PaidTwice, old_bill, paid_twice, without_copies
from crossdock.intake.offline import Examiner
from crossdock.runtime.processes import on_every_core
from crossdock.syntax.envelope import Document, Received, UnreadableError

Form = Literal["table", "json", "csv"]
Item = tuple[str, Plan, Document]

_FAULTY = "unreadable"
_HEADINGS = ("partner", "number", "date", "total", "paid twice", "earlier", "dated", "its total", "why", "file")


def report(files: Iterable[tuple[str, Iterable[Received | UnreadableError]]], examiner: Examiner, form: Form) -> bool:
    """Print it, and say whether everything could be read."""
    left_out: Counter[str] = Counter()
    bills: list[OldBill] = []
    for some in on_every_core(_map, batched(_items(files, examiner, left_out), lambda item: len(item[2].text))):
        for one in some:
            if isinstance(one, str):
                output.complain(one)
                left_out[_FAULTY] += 1
            else:
                bills.append(one)
    distinct = without_copies(bills)
    left_out["saved twice"] = len(bills) - len(distinct)
    progress.note(f"Comparing {len(distinct):,} bills")
    found = paid_twice(distinct)
    _print(found, form)
    for line in _summary(found, len(distinct), left_out):
        (output.say if form == "table" else output.complain)(line)
    return bool(distinct) and not left_out[_FAULTY]


def _items(
    files: Iterable[tuple[str, Iterable[Received | UnreadableError]]], examiner: Examiner, left_out: Counter[str]
) -> Iterator[Item]:
    for file, contents in files:
        for found in contents:
            if isinstance(found, UnreadableError):
                output.complain(f"{file}: not compared: {found}")
                left_out[_FAULTY] += 1
                continue
            for plan, document in with_plans(found.documents, examiner.plan):
                if not (plan.spec and plan.spec.file.shape):
                    left_out["not bills"] += 1
                elif found.interchange.test:
                    left_out["test traffic"] += 1
                else:
                    yield file, plan, document


def _map(batch: list[Item]) -> list[OldBill | str]:
    results = ((file, document, old_bill(file, plan, document)) for file, plan, document in batch)
    return [
        f"{file}: {document.type} {document.control}: not compared: {result}" if isinstance(result, str) else result
        for file, document, result in results
    ]


def _print(found: list[PaidTwice], form: Form) -> None:
    if form == "json":
        output.json_lines(found)
    elif form == "csv":
        from console.views.spreadsheet import as_csv  # which is slow to import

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
    yield f"Bills compared: {compared:,}. Probably paid twice: " + (
        f"{len(found):,}, for {amounts}." if found else "none."
    )
    if reasons := [f"{count:,} {why}" for why, count in left_out.items() if count]:
        yield f"Left out: {', '.join(reasons)}."
