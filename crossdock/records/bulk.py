"""Many rows or keys in one statement. They travel as one JSON value, since a driver is slow over each parameter."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from msgspec.json import encode
from sqlalchemy import (
    JSON,
    Column,
    ColumnElement,
    Connection,
    DateTime,
    Dialect,
    LargeBinary,
    Select,
    Table,
    Text,
    TypeDecorator,
    bindparam,
    cast,
    column,
    func,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import TypeEngine

from crossdock.records.database import Insert
from crossdock.records.schema.columns import Moment

Rows = Sequence[dict[str, Any]]


def insert_all(connection: Connection, table: Table, rows: Rows, *, replacing: tuple[str, ...] = ()) -> None:
    """Where a row's key is taken, the columns named as `replacing` are changed. With none named, that is an error."""
    if rows:
        dialect = connection.dialect.name
        statement = _statement(dialect, table, tuple(rows[0]), replacing)
        connection.execute(statement, rows if dialect == "sqlite" else {"rows": rows})  # SQLite has no round trips


def among(text: ColumnElement[Any], parameter: str) -> ColumnElement[bool]:
    """Like IN, for a list of any length that is given under this name when the statement runs."""
    return _Among(text, bindparam(parameter, type_=_Json)).as_comparison(1, 2)


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among, "sqlite")
def _among_in_sqlite(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    text, values = (compiler.process(clause, **options) for clause in element.clauses)
    return f"{text} IN (SELECT value FROM json_each({values}))"


@compiles(_Among, "postgresql")
def _among_in_postgresql(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    text, values = (compiler.process(clause, **options) for clause in element.clauses)
    return f"{text} = ANY(ARRAY(SELECT json_array_elements_text({values}::json)))"


class _Json(TypeDecorator[Sequence[Any]]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Sequence[Any] | None, dialect: Dialect) -> str:
        """PostgreSQL's text cannot hold a NUL. Escaped backslashes are respelt first, so that none is taken for one."""
        return encode(value).decode().replace("\\\\", "\\u005c").replace("\\u0000", "\\u001a")


@cache
def _statement(dialect: str, table: Table, names: tuple[str, ...], replacing: tuple[str, ...]) -> Insert:
    insert: Insert = sqlite.insert(table)
    if dialect == "postgresql":
        insert = postgresql.insert(table).from_select(names, _from_json([table.c[name] for name in names]))
    if replacing:
        changes = {name: insert.excluded[name] for name in replacing}
        return insert.on_conflict_do_update(index_elements=table.primary_key, set_=changes)
    return insert


def _from_json(columns: Sequence[Column[Any]]) -> Select[*tuple[Any, ...]]:
    """In JSON, bytes are in base64 and a moment has its zone."""
    carried_as: dict[type, TypeEngine[Any]] = {LargeBinary: Text(), Moment: DateTime(timezone=True)}
    fields = [column(one.name, carried_as.get(type(one.type), one.type)) for one in columns]
    rows = func.json_to_recordset(cast(bindparam("rows", type_=_Json), JSON)).table_valued(*fields)
    found = rows.render_derived(with_types=True).c
    return select(*(_restored(one, found[one.name]) for one in columns))


def _restored(target: Column[Any], field: ColumnElement[Any]) -> ColumnElement[Any]:
    match target.type:
        case LargeBinary():
            return func.decode(field, "base64")
        case Moment():
            return func.timezone("UTC", field)
    return field
