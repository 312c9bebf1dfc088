"""What can be read of a document whose mapping has failed, so that a person can still see and find it."""

from typing import Any

from crossdock.mapping.definition import Field
from crossdock.mapping.fields import Data, MappingError, compile_alone
from crossdock.mapping.scope import Scope


def salvaged(fields: tuple[Field, ...], scope: Scope, node: Any) -> Data:
    """A value that cannot be read is null. Nothing is worked out, so amounts keep the signs that they came with."""
    return {field.name: _field(field, scope, node) for field in fields}


def _field(field: Field, scope: Scope, node: Any) -> Any:
    value = compile_alone(field, scope)(node)
    if value is not None or field.fields is None:
        return [] if value is None and field.is_list else value
    if not field.paths:
        return salvaged(field.fields, scope, node)
    items: list[Data] = []
    for select, inner in map(scope.enter, field.paths):
        try:
            found = () if field.fallback and items else select(node)
        except MappingError:
            continue
        items += [salvaged(field.fields, inner, one) for one in found or ()]
    return items if field.each else next(iter(items), None)
