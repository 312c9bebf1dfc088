"""What the words around a table's rows say of its bills: its sheet's name, title, headings, totals rows and footer."""

import re
from collections.abc import Iterator

from crossdock.syntax.issues import quoted
from crossdock.syntax.tables.currencies import note_from, split_note
from crossdock.syntax.tables.grouping import Grouped
from crossdock.syntax.tables.layout import Layout
from crossdock.syntax.tables.numbers import has_cents, number_in, value_in
from crossdock.syntax.tables.table import Table

_LONGEST_REMARK = 2000
_MOST_WORDS = 8  # in a heading
_WORDS = re.compile(r"[^\W\d_]+")
_CREDITS = re.compile(r"^credit$|\b(?:credits|credit ?(?:note|memo)s?|refunds|gutschrift(?:en)?|avoirs)\b")
_BILLS = re.compile(r"\b(?:invoices|bills|charges|debits)\b")
_OPEN_BILLS = re.compile(r"(?:(?:open|unpaid|new|current|outstanding|freight) )?(?:invoices|bills|debits)(?: due)?")
_CLOSED = r"(?:already |previously |fully )?(?:paid|settled|cancell?ed|void(?:ed)?|disputed|draft)"
_NOT_PAYABLE = re.compile(
    rf"{_CLOSED}(?: in full| (?:invoices|bills|items)\b.*)?|(?:invoices|bills|items) {_CLOSED}\b.*"
    r"|payments(?: received)?|quot(?:e|ation)s?|estimates?|pro ?forma.*"
)
_SAYS_CREDIT = re.compile(r"(?i)cr|credit(?:[ _]?(?:note|memo))?")


def lines_among(table: Table, layout: Layout) -> dict[int, str]:
    """The rows that have a cell or two of words and no money, by their places."""
    money, least_empty = table.all_of(layout.money), len(table.columns) - 2
    return {
        at: _line(row)
        for at, row in enumerate(table.rows if money else ())
        if row.count("") >= least_empty and not any(number_in(row[column]) for column in money)
    }


def note_currency(table: Table, layout: Layout, rows: Grouped, lines: dict[int, str]) -> None:
    """In place. A line between two bills, or one of several totals rows, may speak of some rows only."""
    if not (money := table.all_of(layout.money)):
        return
    lines = lines | {at: _line(table.rows[at]) for at in rows.notes}
    totals = {at: _line(table.rows[at]) for at in rows.totals}
    bills = [at for document in rows.documents for at in document if at not in lines]
    inner = range(min(bills, default=0), max(bills, default=0))
    about_all, about_some = [table.sheet, *(line[:_LONGEST_REMARK] for line in table.title)], list[str]()
    for at, line in (lines | totals).items():
        (about_some if at in inner or (at in totals and len(totals) > 1) else about_all).append(line)
    if note := note_from(about_all, about_some):
        for at in money:
            table.columns[at] = split_note(table.columns[at])[0] + str(note)


def under_headings(table: Table, layout: Layout, rows: Grouped, lines: dict[int, str]) -> Iterator[tuple[int, str]]:
    """Credits with no minus signs read like bills, and so do paid ones. Only the heading above them tells."""
    heading = next(filter(_forbids_paying, [table.sheet, *table.title]), None)
    if not (money := table.all_of(layout.money)) or not (heading or any(map(_forbids_paying, lines.values()))):
        return
    headings = []
    for at in range(len(table.rows)):
        if at in lines and _forbids_paying(lines[at]):
            heading = lines[at]
        elif at in lines and _OPEN_BILLS.fullmatch(_words(lines[at])):
            heading = None
        headings.append(heading)
    for document in rows.documents:
        under = [at for at in document if headings[at] and at not in lines]
        for at in under:
            row, heading = table.rows[at], headings[at] or ""
            is_credit = any((value_in(table.rows[own][column]) or 0) < 0 for own in (at, under[0]) for column in money)
            if not (_CREDITS.search(_words(heading)) and (is_credit or any(map(_SAYS_CREDIT.fullmatch, row)))):
                place = table.place(table.row_numbers[at])
                yield at, f"{place} is under the heading {quoted(heading)}, but reads as a bill to pay"


def _forbids_paying(line: str) -> bool:
    words = _words(line)
    if words.count(" ") >= _MOST_WORDS or has_cents(line):  # a sentence, or a figure in a statement's summary
        return False
    is_mixed = _BILLS.search(words) and re.search(r"(?i)\band\b|[&/+]", line)
    return bool(_NOT_PAYABLE.fullmatch(words) or (_CREDITS.search(words) and not is_mixed))


def _words(line: str) -> str:
    return " ".join(_WORDS.findall(line.casefold()))


def _line(row: list[str]) -> str:
    return " ".join(filter(None, row))[:_LONGEST_REMARK]
