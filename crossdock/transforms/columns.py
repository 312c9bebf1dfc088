"""The keys that a transform's rows can have, read from its source.

JSONata leaves out a key that has no value. Columns taken from the rows would then shift from one file to the next.
"""

from collections.abc import Iterator
from typing import Any

from jsonata2py.parser import ast_nodes as nodes


def columns_of(parts: list[Any]) -> tuple[str, ...]:
    """In the order written. `parts` are all the nodes of an expression, the outermost first."""
    bound = {part.name: part.value for part in parts if isinstance(part, nodes.VariableBinding)}
    return tuple(dict.fromkeys(_keys(parts[0], bound)))


def _keys(node: Any, bound: dict[str, Any]) -> Iterator[str]:
    match node:
        case nodes.ObjectConstructor(pairs) | nodes.GroupByExpr(_, pairs):
            yield from (pair.key.value for pair in pairs if isinstance(pair.key, nodes.StringLiteral))
        case nodes.VariableRef(name) | nodes.FunctionCall(name) if name in bound:
            yield from _keys(bound[name], {other: its for other, its in bound.items() if other != name})
        case _:
            for source in _sources(node):
                yield from _keys(source, bound)


def _sources(node: Any) -> list[Any]:
    """The parts whose values become the node's own."""
    match node:
        case nodes.Block([*_, last]) | nodes.PathExpr([*_, last]):
            return [last]
        case nodes.Parenthesized(one) | nodes.Lambda(_, one) | nodes.VariableBinding(_, one) | nodes.ForceArray(one):
            return [one]
        case nodes.PredicateExpr(one) | nodes.ArraySubscript(one) | nodes.SortExpr(one):
            return [one]
        case nodes.ArrayConstructor(some) | nodes.FunctionCall("append" | "merge", some):
            return list(some)
        case nodes.ConditionalExpr(_, then, otherwise):
            return [then, otherwise]
        case nodes.FunctionCall("map" | "each", [*_, function]):
            return [function]
        case nodes.FunctionCall("filter" | "sort" | "reverse" | "distinct", [first, *_]):
            return [first]
        case nodes.ChainExpr([*before, nodes.FunctionCall(name, arguments)]):
            piped = nodes.ChainExpr(before) if before[1:] else before[0]
            return [nodes.FunctionCall(name, [piped, *arguments])]
    return []
