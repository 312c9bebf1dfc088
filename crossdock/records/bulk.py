"""Many rows or keys in one statement, since SQLAlchemy and the drivers are slow over each row of an `executemany`."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

import sqlalchemy
from msgspec.json import encode
from sqlalchemy import (
    JSON,
    Column,
    ColumnElement,
    Connection,
    DateTime,
    Dialect,
    FromClause,
    LargeBinary,
    Table,
    TableValuedAlias,
    Text,
    TypeDecorator,
    UpdateBase,
    bindparam,
    cast,
    column,
    func,
    select,
    true,
)
from sqlalchemy.dialects import postgresql
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import TypeEngine

from crossdock.files.compression import compress
from crossdock.records.database import in_batches
from crossdock.records.schema.columns import Compressed, Moment

# All have the same columns.
Rows = Sequence[dict[str, Any]]
# A statement on a table, given the rows as another table, and the columns that say which row is meant.
Build = Callable[[Table, FromClause, tuple[str, ...]], UpdateBase]

ROWS_IN_A_STATEMENT = 100  # on SQLite, which parses each length anew
MANY_ROWS = 20


def insert_all(connection: Connection, table: Table, rows: Rows, *, unless_there: bool = False) -> None:
    """SQLAlchemy's defaults do not apply. A key that is taken ends the transaction, but for `unless_there`."""
    _run(connection, _insert_new if unless_there else _insert, table, rows, ())


def update_all(connection: Connection, table: Table, rows: Rows, *by: str) -> None:
    """Each row is found `by` some of its columns, and the others are set."""
    _run(connection, _update, table, rows, by)


def among(value: ColumnElement[Any], parameter: str) -> ColumnElement[bool]:
    """Like IN, for a list of any length that is given under this name when the statement runs."""
    return _Among(value, bindparam(parameter, type_=_Json)).as_comparison(1, 2)


def each_of(parameter: str) -> TableValuedAlias:
    """A list of texts that is given under this name, as a table with the column `value`."""
    return _EachOf(bindparam(parameter, type_=_Json)).table_valued(column("value", Text), name="given")


def _insert(table: Table, given: FromClause, _: tuple[str, ...]) -> postgresql.Insert:
    # SQLite spells it as PostgreSQL does, but needs the WHERE before an ON CONFLICT.
    return postgresql.insert(table).from_select(given.c.keys(), select(given).where(true()), include_defaults=False)


def _insert_new(table: Table, given: FromClause, by: tuple[str, ...]) -> UpdateBase:
    return _insert(table, given, by).on_conflict_do_nothing()


def _update(table: Table, given: FromClause, by: tuple[str, ...]) -> UpdateBase:
    changes = {one.name: one for one in given.c if one.name not in by}
    return table.update().where(*(table.c[name] == given.c[name] for name in by)).values(changes)


def _run(connection: Connection, build: Build, table: Table, rows: Rows, by: tuple[str, ...]) -> None:
    if not rows:
        return
    names, dialect = tuple(rows[0]), connection.dialect
    converters = _converters(table, names, dialect, is_many=len(rows) > MANY_ROWS)
    if dialect.name == "postgresql":
        if converters:
            rows = [row | {name: convert(row[name]) for name, convert in converters.items()} for row in rows]
        connection.execute(_for_postgresql(build, table, names, by), {"rows": rows})
        return
    statement, width = _for_sqlite(build, table, names, by, dialect), len(names)
    values = [row[name] for row in rows for name in names]
    for name, convert in converters.items():
        its = slice(names.index(name), None, width)
        values[its] = map(convert, values[its])
    marks = f"({','.join('?' * width)})"
    for some in in_batches(tuple(values), ROWS_IN_A_STATEMENT * width):
        connection.exec_driver_sql(statement.format(rows=",".join([marks] * (len(some) // width))), some)


@cache
def _converters(
    table: Table, names: tuple[str, ...], dialect: Dialect, *, is_many: bool
) -> dict[str, Callable[[Any], object]]:
    """By column, where a value does not travel as it is."""
    found: dict[str, Callable[[Any], object]] = {}
    for one in table.c[names]:
        if isinstance(one.type, Compressed):
            found[one.name] = lambda value: value and compress(value, quickly=is_many)
        elif isinstance(one.type, Moment | JSON) and dialect.name == "sqlite":
            convert = one.type.dialect_impl(dialect).bind_processor(dialect)
            assert convert
            found[one.name] = lru_cache(maxsize=1)(convert) if isinstance(one.type, Moment) else convert
    return found


@cache
def _for_sqlite(build: Build, table: Table, names: tuple[str, ...], by: tuple[str, ...], dialect: Dialect) -> str:
    """The rows travel as a list of VALUES."""
    given = sqlalchemy.table("given", *map(column, names))
    statement = build(table, given, by).prefix_with("OR ROLLBACK")  # or it keeps a journal, to undo one statement
    quoted = ", ".join(map(dialect.identifier_preparer.quote, names))
    return f"WITH given ({quoted}) AS (VALUES {{rows}}) {statement.compile(dialect=dialect)}"


@cache
def _for_postgresql(build: Build, table: Table, names: tuple[str, ...], by: tuple[str, ...]) -> UpdateBase:
    """The rows travel as one JSON value, in which bytes are in base64 and a moment has its zone."""
    carried_as: dict[type, TypeEngine[Any]] = {LargeBinary: Text(), Compressed: Text(), Moment: DateTime(timezone=True)}
    fields = [column(one.name, carried_as.get(type(one.type), one.type)) for one in table.c[names]]
    rows = func.json_to_recordset(cast(bindparam("rows", type_=_Json), JSON)).table_valued(*fields)
    found = rows.render_derived(with_types=True).c
    restored = (_restored(one, found[one.name]).label(one.name) for one in table.c[names])
    return build(table, select(*restored).subquery("given"), by)


def _restored(target: Column[Any], field: ColumnElement[Any]) -> ColumnElement[Any]:
    match target.type:
        case LargeBinary() | Compressed():
            return func.decode(field, "base64")
        case Moment():
            return func.timezone("UTC", field)
    return field


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among, "sqlite")
def _among_in_sqlite(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    value, values = (compiler.process(clause, **options) for clause in element.clauses)
    return f"{value} IN (SELECT value FROM json_each({values}))"


@compiles(_Among, "postgresql")
def _among_in_postgresql(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    value, values = (compiler.process(clause, **options) for clause in element.clauses)
    kind = next(iter(element.clauses)).type.compile(compiler.dialect)
    return f"{value} = ANY(ARRAY(SELECT json_array_elements_text({values}::json)::{kind}))"


class _EachOf(FunctionElement[str]):
    inherit_cache = True


@compiles(_EachOf, "sqlite")
def _each_in_sqlite(element: _EachOf, compiler: SQLCompiler, **options: Any) -> str:
    return f"json_each({compiler.process(element.clauses, **options)})"


@compiles(_EachOf, "postgresql")
def _each_in_postgresql(element: _EachOf, compiler: SQLCompiler, **options: Any) -> str:
    return f"json_array_elements_text({compiler.process(element.clauses, **options)}::json)"


class _Json(TypeDecorator[Sequence[Any]]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Sequence[Any] | None, dialect: Dialect) -> str:
        """PostgreSQL's text cannot hold a NUL. Escaped backslashes are respelt first, so that none is taken for one."""
        return encode(value).decode().replace("\\\\", "\\u005c").replace("\\u0000", "\\u001a")
