"""A site's lookup tables, which turn one party's codes into another's. Any column can be the key."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any
lazy import csv

from crossdock.errors import CrossdockError
from crossdock.files.site_folder import LOOKUPS
from crossdock.syntax.issues import quoted

# What a spreadsheet leaves of a long number, such as a GTIN, in a column that it did not take for text.
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")

Index = dict[tuple[str, ...], list[int]]


class NoRowError(CrossdockError):
    """A table has no value for a key, or several. An edit to the table cures it."""


class MissingRowError(NoRowError):
    pass


class Lookup:
    def __init__(self, name: str, content: bytes) -> None:
        self.file = f"{LOOKUPS}/{name}.csv"
        rows = list(csv.reader(content.decode("utf-8-sig").splitlines()))
        self.columns = rows[0]
        self._rows = list(enumerate(rows[1:], 2))
        self._places = {_column_form(name): place for place, name in enumerate(self.columns)}
        self._indexes: dict[tuple[str, ...], Index] = {}
        if len(self.columns) < 2:
            raise CrossdockError(f"{self.file}, line 1: a lookup table needs two columns, each with a heading")
        for line, cells in self._rows:
            if rounded := next(filter(_ROUNDED.fullmatch, cells), None):
                raise CrossdockError(
                    f"{self.file}, line {line}: a spreadsheet has rounded a number to {rounded}: "
                    "format its column as text, and type it again"
                )

    def place_of(self, column: str) -> int:
        place = self._places.get(_column_form(column))
        if place is None:
            raise CrossdockError(f"{self.file} has no column {quoted(column)}: it has {', '.join(self.columns)}")
        return place

    def value(self, key: Mapping[str, str], column: str) -> str:
        """Of the row whose cells are those of `key`, in any case. An empty cell gives no value."""
        index, wanted = self._index(tuple(key)), tuple(text.strip().casefold() for text in key.values())
        found = index.get(wanted) or index.get(tuple(map(_as_a_spreadsheet_saves, wanted))) or ()
        place = self.place_of(column)
        values = {value: self._rows[row][0] for row in found if (value := self._rows[row][1][place])}
        if len(values) == 1:
            return next(iter(values))
        named = " and ".join(f"{name} {quoted(text)}" for name, text in key.items())
        if values:
            lines = ", ".join(map(str, sorted(values.values())))
            raise NoRowError(f"{self.file} has more than one {column} for {named}, on lines {lines}")
        raise MissingRowError(f"{self.file} has no {column if found else 'row'} for {named}")

    def _index(self, columns: tuple[str, ...]) -> Index:
        if columns not in self._indexes:
            places = list(map(self.place_of, columns))
            index: Index = {}
            for number, (_, cells) in enumerate(self._rows):
                if any(key := tuple(cells[place].casefold() for place in places)):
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

    def __reduce__(self) -> tuple[Any, ...]:
        return Lookups, (self.contents,)


def lookup_files(root: Path) -> dict[str, Path]:
    """The lock files of editors and spreadsheets are no tables."""
    found = sorted((root / LOOKUPS).glob("*.csv", case_sensitive=False))
    return {path.stem: path for path in found if not path.name.startswith((".", "~$"))}


_lookup = lru_cache(maxsize=64)(Lookup)  # a table is sent to another process with every batch


@lru_cache(maxsize=1024)
def _column_form(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _as_a_spreadsheet_saves(text: str) -> str:
    return (text.lstrip("0") or "0") if text.isdigit() else text
