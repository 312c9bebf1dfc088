"""A connection on which every statement is limited."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Dialect, event, select

from crossdock.errors import CrossdockError
from crossdock.records.reach.rules import Reach, rules_for
from crossdock.records.schema import metadata

_OPTION = "reach"
_WORD = re.compile(r"(?<![\w.])\w+")  # but for a column, which follows its table's name
_BEGINNING = re.compile(r"\s*(WITH\s+(RECURSIVE\s+)?)?", re.IGNORECASE)


class OutOfReachError(CrossdockError):
    """It takes a user who is not limited to some partners."""


def limit(connection: Connection, reach: Reach) -> None:
    """Until it is closed."""
    connection.execution_options(**{_OPTION: reach})
    event.listen(connection, "before_cursor_execute", _rewrite, retval=True)


def reach_of(connection: Connection) -> Reach | None:
    found: Reach | None = connection.get_execution_options().get(_OPTION)
    return found


@contextmanager
def lifted(connection: Connection) -> Iterator[None]:
    """For a check that must see every row, and shows none of them."""
    reach = reach_of(connection)
    connection.execution_options(**{_OPTION: None})
    try:
        yield
    finally:
        connection.execution_options(**{_OPTION: reach})


def _rewrite(connection: Connection, _: object, statement: str, parameters: object, *_rest: Any) -> tuple[str, object]:
    reach = reach_of(connection)
    return _limited(statement, reach, connection.dialect) if reach else statement, parameters


@lru_cache(maxsize=1000)
def _limited(statement: str, reach: Reach, dialect: Dialect) -> str:
    """Only reading is limited: the table that a statement changes is always the real one."""
    named, views = sorted(metadata.tables.keys() & _WORD.findall(statement)), _views(reach, dialect)
    if closed := [name for name in named if name not in views]:
        raise OutOfReachError(f"the records of {closed[0]} are for users who are not limited to some partners")
    beginning = _BEGINNING.match(statement)
    if not (named and beginning):
        return statement
    clauses, rest = ", ".join(views[name] for name in named), statement[beginning.end() :]
    return f"{beginning[1]}{clauses}, {rest}" if beginning[1] else f"WITH {clauses} {rest}"


@lru_cache(maxsize=100)
def _views(reach: Reach, dialect: Dialect) -> dict[str, str]:
    """Inside these, a table has its schema's name in front, and so is the real one."""
    options: dict[str, Any] = {
        "schema_translate_map": {None: dialect.default_schema_name},
        "render_schema_translate": True,
        "compile_kwargs": {"literal_binds": True},
    }
    views = {}
    for table, rule in rules_for(reach).items():
        query = select(*(rule.instead.get(one.name, one).label(one.name) for one in table.c)).where(rule.visible)
        views[table.name] = f"{table.name} AS NOT MATERIALIZED ({query.compile(dialect=dialect, **options)})"
    return views
