"""A site's lookup tables, which turn one party's codes into another's. Any column can be the key."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any
lazy from difflib import get_close_matches

from crossdock.errors import CrossdockError
from crossdock.files.site_folder import LOOKUPS
from crossdock.syntax.issues import quoted
lazy from crossdock.syntax.tables import cells
lazy from crossdock.syntax.tables.reading import read_tables
lazy from crossdock.syntax.tables.table import Table

Index = dict[tuple[str, ...], list[int]]


class NoRowError(CrossdockError):
    """A table has no value for a key, or several. An edit to the table cures it."""


class MissingRowError(NoRowError):
    pass


class Lookup:
    def __init__(self, name: str, content: bytes) -> None:
        self.file = f"{LOOKUPS}/{name}.csv"
        try:
            table = _table_in(content)
        except CrossdockError as error:
            raise CrossdockError(f"{self.file}: {error}") from None
        self.columns, self._table = table.columns, table
        self._places: dict[str, int] = {}
        self._indexes: dict[tuple[str, ...], Index] = {}

    def place_of(self, column: str) -> int:
        if column not in self._places:
            if (place := self._table.index(column)) is None:
                raise CrossdockError(f"{self.file} has no column {quoted(column)}: it has {', '.join(self.columns)}")
            self._places[column] = place
        return self._places[column]

    def first_beside(self, columns: Iterable[str]) -> str:
        taken = list(map(self.place_of, columns))
        for place, name in enumerate(self.columns):
            if place not in taken:
                return name
        raise CrossdockError(f"{self.file} has no column beside those of the key")

    def value(self, key: Mapping[str, str], column: str) -> str:
        """Of the row whose cells are those of `key`, in any case. An empty cell gives no value."""
        index, wanted = self._index(tuple(key)), tuple(text.strip().casefold() for text in key.values())
        found = index.get(wanted) or index.get(tuple(map(_as_a_spreadsheet_saves, wanted))) or ()
        place = self.place_of(column)
        values = {value: self._table.row_numbers[row] for row in found if (value := self._table.rows[row][place])}
        if len(values) == 1:
            return next(iter(values))
        named = " and ".join(f"{name} {quoted(text)}" for name, text in key.items())
        if values:
            rows = ", ".join(map(str, sorted(values.values())))
            raise NoRowError(f"{self.file} has more than one {column} for {named}, in rows {rows}")
        lacks_headings = any(name.isdigit() for name in self.columns[:2]) or wanted[0] == self.columns[0].casefold()
        hint = f": its first row, {quoted(','.join(self.columns))}, is read as its headings" if lacks_headings else ""
        raise MissingRowError(f"{self.file} has no {column if found else 'row'} for {named}{hint}")

    def _index(self, columns: tuple[str, ...]) -> Index:
        if columns not in self._indexes:
            places = list(map(self.place_of, columns))
            index: Index = {}
            for number, row in enumerate(self._table.rows):
                if any(key := tuple(row[place].casefold() for place in places)):
                    index.setdefault(key, []).append(number)
            self._indexes[columns] = index
        return self._indexes[columns]


class Lookups:
    """Tables by name, as they were when the site was loaded. Each is read when it is first used."""

    def __init__(self, contents: Mapping[str, bytes] | None = None) -> None:
        self.contents = dict(contents or {})
        self._read: dict[str, Lookup] = {}

    @classmethod
    def of_site(cls, root: Path) -> Lookups:
        return cls({name: path.read_bytes() for name, path in lookup_files(root).items()})

    def __getitem__(self, name: str) -> Lookup:
        if name not in self._read:
            if name not in self.contents:
                similar = get_close_matches(name, self.contents, 1)
                hint = f": did you mean {quoted(similar[0])}?" if similar else f": add {LOOKUPS}/NAME.csv to the site"
                raise CrossdockError(f"there is no lookup table {quoted(name)}{hint}")
            self._read[name] = _lookup(name, self.contents[name])
        return self._read[name]

    def only(self, names: set[str]) -> Lookups:
        return Lookups({name: content for name, content in self.contents.items() if name in names})

    def check(self) -> None:
        for name in self.contents:
            _ = self[name]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lookups) and self.contents == other.contents

    def __hash__(self) -> int:
        return hash(tuple(self.contents.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Lookups, (self.contents,)


NO_LOOKUPS = Lookups()


def lookup_files(root: Path) -> dict[str, Path]:
    """The lock files of editors and spreadsheets are no tables."""
    found = sorted((root / LOOKUPS).glob("*.csv", case_sensitive=False))
    return {path.stem: path for path in found if not path.name.startswith((".", "~$"))}


_lookup = lru_cache(maxsize=64)(Lookup)  # a table is sent to another process with every batch


def _table_in(content: bytes) -> Table:
    table = next(iter(read_tables(content)), None)
    if table is None or len(table.columns) < 2:
        raise CrossdockError("a lookup table needs two columns or more, each with a heading")
    for number, row in zip(table.row_numbers, table.rows, strict=True):
        for cell in row:
            try:
                cells.text(cell)
            except cells.CellError as error:
                raise CrossdockError(f"{table.place(number)} has {quoted(cell)}, which {error}") from None
    return table


def _as_a_spreadsheet_saves(text: str) -> str:
    return (text.lstrip("0") or "0") if text.isdigit() else text
