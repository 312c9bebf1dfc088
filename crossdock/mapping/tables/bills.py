"""What a bill in a table may leave unsaid: its currency, and whether a total is that of the bill or of a row."""

from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache, partial

from crossdock.mapping.arithmetic.entries import money
from crossdock.mapping.fields import Data, MappingError
from crossdock.mapping.invoice import sum_of_parts
from crossdock.mapping.tables.not_owed import require_owed
from crossdock.mapping.tables.paths import Node
from crossdock.mapping.tables.places import MAP_OR_IGNORE, Places, places_in
from crossdock.mapping.tables.worked_out_totals import require_all_parts
from crossdock.syntax.issues import Fault, quoted
from crossdock.syntax.tables.currencies import CODES, PLAIN_CODES, SIGNS
from crossdock.syntax.tables.layout import Layout
from crossdock.syntax.tables.numbers import number_in, value_in
from crossdock.syntax.tables.table import column_key

_IN_THOUSANDTHS = ("BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND")


class TableBills:
    def __init__(self, layout: Layout, ignored: Iterable[str]) -> None:
        self._places_for = lru_cache(maxsize=64)(
            partial(places_in, layout=layout, ignored=set(map(column_key, ignored)))
        )

    def settle(self, root: Node, bill: Data, currency: str | None) -> None:
        places = self._places_for(root.header)
        _settle_currency(root, places, bill, currency)
        if not places.totals:
            require_all_parts(root, places)
            if (total := sum_of_parts(bill)) is not None:
                bill["total"] = money(total)
        elif len(root.rows) > 1:
            _require_one_meaning(root, places, bill)
        if not (bill["total"] or bill.get("grossTotal")):
            raise MappingError(Fault.FIELD_MISSING, "total is required, and none of the bill's rows has one")
        if bill["total"] and (len(places.totals) > 1 or bill.get("prepaid")):
            _require_one_total(root, places, bill)
        _require_whole_cents(bill["total"] or bill["grossTotal"], bill["currency"] or currency)
        require_owed(root, places, bill)


def _settle_currency(root: Node, places: Places, bill: Data, partners: str | None) -> None:
    cells = (row[at] for row in root.rows for at in places.money)
    signs = {found.currency for cell in cells if cell.strip("0123456789.,-") and (found := number_in(cell))}
    signs, note = (signs | places.currencies) - {""}, places.note
    is_its_own = bool(bill["currency"]) or any(len(SIGNS.get(sign, [sign])) == 1 for sign in signs)
    if note and note.is_stated and not (note.has_exceptions and is_its_own):
        signs |= {*note.codes}
    if signs:
        bill["currency"] = _currency(signs, bill["currency"], partners)
    if is_its_own:
        return
    meant = (bill["currency"] or partners or "").upper()
    taken = f"so the bill may not be in {meant}" if meant else "and the bill states none"
    if note and note.codes != (meant,):
        named = " and ".join(note.codes)
        raise MappingError(Fault.VALUE_MISMATCH, f"currency: the table mentions {named}, {taken}")
    for at in places.unread:
        codes = CODES if root.header.keys[at].startswith(("cur", "ccy")) else PLAIN_CODES
        if other := next((row[at] for row in root.rows if meant != row[at].upper() in codes), None):
            said = f"the column {quoted(root.header.names[at])} has {quoted(other)}"
            raise MappingError(Fault.VALUE_MISMATCH, f"currency: {said}, {taken}: {MAP_OR_IGNORE}")


def _currency(signs: set[str], stated: str | None, partners: str | None) -> str | None:
    """A sign such as $ stands for several, so it only has to agree with the one that is stated."""
    possible = set.intersection(*(set(SIGNS.get(sign, [sign])) for sign in signs))
    shown = " and ".join(sorted(signs))
    if not possible:
        raise MappingError(Fault.VALUE_MISMATCH, f"currency: the bill's amounts are in {shown}")
    if not stated and len(possible) == 1:
        return possible.pop()
    if (meant := stated or partners) and meant.upper() not in possible:
        whose = "its currency" if stated else "the partner's `currency`"
        raise MappingError(Fault.VALUE_MISMATCH, f"currency: the bill's amounts are in {shown}, but {whose} is {meant}")
    return stated


def _require_one_total(root: Node, places: Places, bill: Data) -> None:
    """Beside the column that is taken, another may give the total before taxes or prepayments, or that of each row."""
    due, prepaid = Decimal(bill["total"]), Decimal(bill.get("prepaid") or 0)
    taxes = sum((Decimal(tax.get("amount") or 0) for tax in bill.get("taxes") or ()), Decimal())
    totals = {at: values for at in places.totals if (values := [value_in(row[at]) for row in root.rows if row[at]])}
    for at, values in totals.items():
        readings = (values[0], sum(filter(None, values), Decimal()))
        if not any(one in (due, due + prepaid, due + prepaid - taxes) for one in readings):
            taken, name = (quoted(root.header.names[one]) for one in (next(iter(totals)), at))
            said = f"the column {taken} gives {bill['total']}, but {name} gives {money(values[0] or Decimal())}"
            raise MappingError(Fault.TOTAL_MISMATCH, f"total: {said}, and no tax or prepayment explains it")
    if prepaid and len(totals) == 1 and not places.states_due and not _has_parts(bill):
        raise MappingError(
            Fault.TOTAL_MISMATCH, f"total: nothing shows whether {bill['total']} is before or after what is prepaid"
        )


def _require_whole_cents(total: str, currency: str | None) -> None:
    if len(total.partition(".")[2].rstrip("0")) > 2 + (currency in _IN_THOUSANDTHS):
        raise MappingError(Fault.INVALID_NUMBER, f"total: {total} has a fraction of a cent: have the amounts rounded")


def _has_parts(bill: Data) -> bool:
    parts = (item for name in ("lines", "charges") for item in bill.get(name) or ())
    return any(item.get("amount") or item.get("unitPrice") or item.get("charges") for item in parts)


def _require_one_meaning(root: Node, places: Places, bill: Data) -> None:
    """The same total on several rows is the bill's only if other amounts can show it."""
    count = sum(any(row[at] for at in places.totals) for row in root.rows)
    if count > 1 and not _has_parts(bill) and Decimal(bill["total"] or 0):
        raise MappingError(
            Fault.VALUE_MISMATCH,
            f"total: {bill['total']} stands on {count} rows, and no column of amounts shows whether it is owed "
            "once or for each",
        )
