"""Where a bill's columns stand under one header."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from crossdock.mapping.tables.paths import Header
from crossdock.syntax.tables.currencies import CURRENCY_IN_NAME, SIGNS, CurrencyNote, split_note
from crossdock.syntax.tables.layout import Layout

MAP_OR_IGNORE = "map it, or list it under `table.ignore` in the spec"
_FREE_TEXT = re.compile("notes?|description")
_DUE = re.compile("due|balance|payable|topay|outstanding")
_SIDE = re.compile("drcr|crdr|dc|debitcredit|creditdebit")


class Places(NamedTuple):
    keys: list[int]
    totals: list[int]
    amounts: list[int]
    money: list[int]  # those, and prices
    unread: list[int]
    free_text: list[int]
    sides: list[int]  # such as Dr/Cr
    states_due: bool  # a column of totals is named for what is left to pay
    currencies: frozenset[str]  # in the names of columns, as in `Total (EUR)`
    note: CurrencyNote | None


def places_in(header: Header, layout: Layout, ignored: Collection[str]) -> Places:
    def among(keys: Iterable[str]) -> list[int]:
        return [header.places[key] for key in dict.fromkeys(keys) if key in header.places]

    money, heeded = among(sorted(layout.money)), [key for key in header.keys if key not in ignored]
    names = [split_note(header.names[at]) for at in money]
    named = (found[1] for name, _ in names if (found := CURRENCY_IN_NAME.search(name)))
    return Places(
        keys=among(key for keys in layout.group_by for key in keys),
        totals=among(layout.totals),
        amounts=among(sorted(layout.amounts)),
        money=money,
        unread=among(key for key in heeded if key not in layout.columns),
        free_text=among(key for key in heeded if key in layout.columns and _FREE_TEXT.fullmatch(key)),
        sides=among(filter(_SIDE.fullmatch, heeded)),
        states_due=any(_DUE.search(header.keys[at]) for at in among(layout.totals)),
        currencies=frozenset(sign if sign in SIGNS else sign.upper() for sign in named),
        note=next((note for _, note in names if note), None),
    )
