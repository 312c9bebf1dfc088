"""A table whose columns are named like a spec's fields, as `shipmentId`, `stops[0].date` or `lines.quantity`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from crossdock.config.outboxes import CellType
from crossdock.errors import CrossdockError
from crossdock.mapping.definition import Field
from crossdock.mapping.fields import Data
from crossdock.mapping.schema import form_of
from crossdock.mapping.spec import Spec
from crossdock.syntax.issues import quoted
from crossdock.syntax.tables.table import column_key

_STEP = re.compile(r"(.*?)(?:\[([0-9]{1,4})\])?\s*", re.DOTALL)
_CELL_TYPES: dict[str | None, CellType] = {
    "date": "date",
    "datetime": "date",
    "decimal": "number",
    "amount": "number",
    "integer": "number",
}


class Step(NamedTuple):
    field: Field
    item: int | None  # in a list. With none, the first such list on a path has an item for each row


type Paths = Mapping[int, Sequence[Step]]  # by column


def paths_of(columns: Sequence[str], spec: Spec) -> Paths:
    return {at: _path(column, spec) for at, column in enumerate(columns)}


def cell_type(path: Sequence[Step], spec: Spec) -> CellType:
    return _CELL_TYPES.get(form_of(spec, path[-1].field), "text")


def data_of(rows: Sequence[Mapping[int, str]], paths: Paths) -> Data:
    tree: dict[Any, Any] = {}
    for number, row in enumerate(rows):
        for at, cell in row.items():
            *way, last = _keys(paths[at], number)
            holder = tree
            for key in way:
                holder = holder.setdefault(key, {})
            field = paths[at][-1].field
            value = int(cell) if field.type == "integer" and re.fullmatch(r"-?[0-9]{1,18}", cell) else cell
            if holder.setdefault(last, value) != value:
                raise CrossdockError(f"its rows differ in {field.name}: {quoted(str(holder[last]))} and {quoted(cell)}")
    data: Data = _with_lists(tree)
    return data


def _path(column: str, spec: Spec) -> list[Step]:
    path: list[Step] = []
    fields: Sequence[Field] | None = spec.fields
    for part in column.split("."):
        found = _STEP.fullmatch(part)
        assert found
        field = next((one for one in fields or () if column_key(one.name) == column_key(found[1])), None)
        if field is None or (found[2] and not field.is_list):
            raise CrossdockError(
                f"the column {quoted(column)} is no field of {spec.name}: rename it, or use a transform"
            )
        path.append(Step(field, int(found[2]) if found[2] else None))
        fields = field.fields
    if fields:
        raise CrossdockError(f"the column {quoted(column)} names no single value: write {column}.{fields[0].name}")
    return path


def _keys(path: Sequence[Step], row: int) -> list[str | tuple[int, int]]:
    """Items that are numbered come before those that rows give."""
    keys: list[str | tuple[int, int]] = []
    for field, item in path:
        keys.append(field.name)
        if field.is_list and item is None:
            keys.append((1, row))
            row = 0
        elif item is not None:
            keys.append((0, item))
    return keys


def _with_lists(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if any(isinstance(key, tuple) for key in value):
        return [_with_lists(value[key]) for key in sorted(value)]
    return {key: _with_lists(its) for key, its in value.items()}
