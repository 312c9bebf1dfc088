"""What the reader must know of a spec in order to cut a table into its documents."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from crossdock.syntax.tables.table import column_key


class Layout(Struct, frozen=True, kw_only=True):
    """Columns are given by their keys, except in `needs`, which messages quote."""

    spec: str = ""
    document: str
    needs: tuple[tuple[str, ...], ...] = ()  # a table must have one column of each
    columns: frozenset[str] = frozenset()  # all that the spec reads
    group_by: tuple[tuple[str, ...], ...] = ()  # each is the first of these that the table has
    split_by: tuple[str, ...] = ()
    dates: frozenset[str] = frozenset()
    numbers: frozenset[str] = frozenset()
    totals: tuple[str, ...] = ()  # of a bill
    amounts: frozenset[str] = frozenset()  # of its lines, charges and taxes
    money: frozenset[str] = frozenset()  # those, and prices
    sheet: str = ""
    date_format: str | None = None
    decimal_mark: str | None = None

    def lacks(self, keys: Collection[str]) -> list[str]:
        return [names[0] for names in self.needs if not any(column_key(name) in keys for name in names)]


def closest(layouts: Sequence[Layout], names: Collection[str]) -> Layout | None:
    """The first that these columns satisfy or, failing that, one that they have most of."""
    keys = set(map(column_key, names))
    whole = (layout for layout in layouts if not layout.lacks(keys) and layout.columns & keys)
    partly = (layout for layout in layouts if len(layout.lacks(keys)) < len(layout.needs))
    return next(whole, None) or min(partly, key=lambda layout: len(layout.lacks(keys)), default=None)
