"""A document's entry for searching: how its numbers, amount and dates are written there."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Table, select

from crossdock.bills.numbers import LONGEST, plain, without_leading_zeros
from crossdock.records.bulk import among, insert_all
from crossdock.records.outbound import Outgoing
from crossdock.records.schema import documents, outbound, search_entries
from crossdock.records.totals import AMOUNT
from crossdock.syntax.envelope import SEGMENT
from crossdock.syntax.outgoing import OutboundDocument
from crossdock.syntax.references import references_in
from crossdock.ties import Numbers

type Entry = dict[str, Any]

AMOUNT_DECIMALS = 4
LARGEST = 2**63 - 1  # that a column holds
# In `terms`, what follows this is found only whole. A part of a control number would match every large file.
ONLY_WHOLE = "|"

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_PUNCTUATION = re.compile(r"[^\w\0]|_")
_PADDED = re.compile(r"( [^\d ]*+)0+(\d\S*)")  # as `without_leading_zeros` reads one
_DIGITS = re.compile(r"0*([0-9]+)")
_SERIALS = {one: select(*one.c["id", "serial"]).where(among(one.c.id, "ids")) for one in (documents, outbound)}
_REMOVE = search_entries.delete().where(among(search_entries.c.place, "places"))


def of_received(row: Any, numbers: Numbers, text: str, controls: Iterable[str]) -> Entry:
    """`row` has the document's columns by name. The entry has no `place` yet."""
    own = {name: row[name] for name in ("partner", "type", "test")} | {"currency": _currency(row["currency"])}
    own |= {"at": microseconds(row["received_at"]), "amount": _amount(row["total"]), "total": None}
    return own | _found_by(row["number"], numbers, references_in(row["standard"], text), controls)


def of_sent(written: Outgoing, numbers: Numbers, text: str) -> Entry:
    stated = numbers.particulars
    own = {
        "partner": written.partner,
        "type": written.type,
        "test": written.test,
        "currency": _currency(stated.currency),
    }
    own |= {"at": microseconds(written.created_at), "amount": _amount(stated.total), "total": stated.total}
    controls = (str(control) for control in (written.interchange_control, written.group_control) if control)
    return own | _found_by(numbers.number, numbers, references_in(written.standard, text), controls)


def add(connection: Connection, records: Table, entries: dict[str, Entry], *, replacing: bool = False) -> None:
    """By the id that each has in `records`, which is `documents` or `outbound`."""
    if not entries:
        return
    sign = -1 if records is outbound else 1
    serials = connection.execute(_SERIALS[records], {"ids": list(entries)}).all()
    # SQLite's trigram index is quickest to write in ascending order.
    placed = sorted((sign * serial, name) for name, serial in serials)
    if replacing:
        connection.execute(_REMOVE, {"places": [place for place, _ in placed]})
    insert_all(connection, search_entries, [entries[name] | {"place": place} for place, name in placed])


def add_sent(connection: Connection, sent: Sequence[tuple[Outgoing, OutboundDocument]]) -> None:
    """For documents that have their rows in `outbound`. Acknowledgements are not searched."""
    entries = {
        written.id: of_sent(written, unsealed.numbers, SEGMENT.join(["", *unsealed.body]))
        for written, unsealed in sent
        if written.purpose != "acknowledgement"
    }
    add(connection, outbound, entries)


def microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def scaled(amount: Decimal) -> int:
    """As the column `amount` has it."""
    return max(-LARGEST, min(LARGEST, round(amount.scaleb(AMOUNT_DECIMALS))))


@lru_cache(maxsize=256)
def day_number(written: str | None) -> int | None:
    """As the column `invoice_date` has it."""
    try:
        day = date.fromisoformat((written or "")[: len("2026-09-30")])
    except ValueError:
        return None
    return day.year * 10_000 + day.month * 100 + day.day


def _currency(stated: str | None) -> str | None:
    """A partner may write anything there, and PostgreSQL refuses a row that is too long for its index."""
    return stated and stated[:LONGEST]


def _amount(total: str | None) -> int | None:
    return scaled(Decimal(total)) if total and AMOUNT.fullmatch(total) else None


def _found_by(number: str | None, numbers: Numbers, in_segments: list[str], controls: Iterable[str]) -> Entry:
    stated = numbers.particulars
    written = {number or "", *numbers.identifiers, *stated.references, *in_segments}
    written.update([tie.text for tie in numbers.ties])
    # All at once, since this is done for every document that arrives.
    terms = _PUNCTUATION.sub("", "\0".join(sorted(written)).upper()).replace("\0", " ").strip()
    unpadded = "".join(map("".join, _PADDED.findall(f" {terms}")))
    return {
        "invoice_date": day_number(stated.invoice_date),
        "number": _DIGITS.sub(_with_length, plain(number)) if number else None,
        "terms": f" {terms} {ONLY_WHOLE}{unpadded}{''.join(map(_whole_control, controls))} ",
        "purchase_order": stated.purchase_order,
        "pro_number": stated.pro_number,
        "bill_of_lading": stated.bill_of_lading,
    }


@lru_cache(maxsize=16)
def _whole_control(control: str) -> str:
    return f" {without_leading_zeros(plain(control))}"


def _with_length(digits: re.Match[str]) -> str:
    return f"{len(digits[1]):02}{digits[1]}"
