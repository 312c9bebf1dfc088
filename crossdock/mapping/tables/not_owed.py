"""Cells that no field takes as a bill's kind or total, but which say that it is a credit, paid or void."""

import re
from decimal import Decimal

from crossdock.bills.facts import NEVER_PAYABLE
from crossdock.mapping.fields import Data, MappingError
from crossdock.mapping.tables.paths import Node
from crossdock.mapping.tables.places import MAP_OR_IGNORE, Places
from crossdock.syntax.issues import Fault, quoted
from crossdock.syntax.tables.numbers import value_in

_CREDIT = re.compile(r"(?i)cr\.?|cm|cn|credit(?:[ _-]?(?:note|memo))?|refund|gutschrift|avoir")
_CLOSED = re.compile(
    r"(?i)(?:already |fully |part(?:ly|ially)? )?paid(?: in full| on .*| [\d./-]+)?|settled|void(?:ed)?|cancell?ed"
    r"|(?:in )?disputed?|draft|pro[ -]?forma|written off|reversed|do not pay"
)
_NO = re.compile(r"(?i)no?|false|unpaid|not paid|open|n/a|none")
# By a column's key:
_OTHER_SENSE = re.compile("country|origin|dest|terms|method|state$|uom|unit")  # CR is Costa Rica, and Credit a term
_PAID = re.compile(
    "(?:is|amount|amt|total|date)?(?:paid|void|voided|cancell?ed)(?:amount|amt|date|on|todate)?"
    "|payments(?:received)?|payment(?:received|amount)"
)
_BALANCE = re.compile("(?:open|remaining|outstanding)?balance|(?:amount)?(?:outstanding|remaining)|openamount")


def require_owed(root: Node, places: Places, bill: Data) -> None:
    for at in places.sides:
        if len({bool(row[at]) for row in root.rows if any(row[column] for column in places.amounts)}) > 1:
            name = quoted(root.header.names[at])
            raise MappingError(Fault.VALUE_MISMATCH, f"kind: the column {name} is filled for only some of its amounts")
    total = Decimal(bill["total"] or bill.get("grossTotal") or 0)
    if total <= 0 or bill["kind"] in ("credit", "cancellation", *NEVER_PAYABLE):
        return
    for row in root.rows:
        for at in (*places.unread, *places.free_text):
            if row[at] and _denies(root.header.keys[at], row, at, places, total):
                said = f"the column {quoted(root.header.names[at])} has {quoted(row[at])}"
                raise MappingError(Fault.VALUE_MISMATCH, f"kind: {said}, so it may not be owed: {MAP_OR_IGNORE}")


def _denies(key: str, row: list[str], at: int, places: Places, total: Decimal) -> bool:
    cell = row[at]
    if _CREDIT.fullmatch(cell) or (at in places.sides and cell in ("C", "c", "-")):
        is_deducted = any((value_in(row[column]) or 0) < 0 for column in places.money)
        return not (is_deducted or "allowance" in map(str.casefold, row) or _OTHER_SENSE.search(key))
    if _CLOSED.fullmatch(cell):
        return not _OTHER_SENSE.search(key)
    if at in places.free_text:
        return False
    if _BALANCE.fullmatch(key):
        return (balance := value_in(cell)) is not None and balance < total
    is_deducted = places.states_due and value_in(cell) is not None
    return bool(_PAID.fullmatch(key)) and not (value_in(cell) == 0 or _NO.fullmatch(cell) or is_deducted)
