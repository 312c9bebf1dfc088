"""JSONata compiled by jsonata2py, with its arithmetic, comparisons and dates handed to functions of ours.

The library has no setting for these, so the syntax tree is rewritten between its parser and its optimizer.
"""

import dataclasses
from collections.abc import Callable, Collection, Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from jsonata2py import JsonataExpressionFactory
from jsonata2py.expression import CompiledExpression
from jsonata2py.optimizer.optimizer import optimize
from jsonata2py.parser import ast_nodes as nodes
from jsonata2py.parser.parser import BUILTIN_NAMES, Parser
from jsonata2py.translator.translator import Translator

from crossdock.transforms.numbers import COMPARISONS, OPERATORS, is_numeral

# A built-in function cannot be bound anew, so these are called under other names.
EXACT = {name: f"exact_{name}" for name in ("number", "sum", "average", "round", "now", "fromMillis", "toMillis")}
NEGATIVE, KEY = "unary -", "{key}"  # like the operators, names that no expression can write

_NAMED = (nodes.FunctionCall, nodes.PartialApplication, nodes.VariableRef, nodes.VariableBinding)


class _ExactFactory(JsonataExpressionFactory):
    def translate(self, expression: str) -> str:
        return Translator.translate(optimize(_rewritten(Parser.parse(expression))), expression)


def compiled(source: str, functions: Mapping[str, Callable[..., Any]]) -> CompiledExpression:
    expression = _ExactFactory().compile(source)
    for name, function in functions.items():
        expression.register_function(name, function)

    # The library's own way to call a bound function takes longer than most of these do.
    generated = expression._entry_point.__globals__
    by_the_library = generated["call_bound_function"]

    def call(name: str, arguments: list[Any]) -> Any:
        return functions[name](*arguments) if name in functions else by_the_library(name, arguments)

    generated["call_bound_function"] = call
    return expression


def parts_of(source: str) -> list[Any]:
    """Every node of an expression."""
    return list(_below(Parser.parse(source)))


def unknown_names(parts: list[Any], ours: Collection[str]) -> Iterator[tuple[str, str]]:
    """The functions and variables that nothing defines, each with a hint. JSONata reads such a variable as empty."""
    known = {*BUILTIN_NAMES, *ours}
    for part in parts:
        match part:
            case nodes.VariableBinding(name) | nodes.PositionBinding(name) | nodes.ContextBinding(name):
                known.add(name)
            case nodes.Lambda(parameters):
                known.update(parameters)
    for part in parts:
        if isinstance(part, _NAMED) and getattr(part, "is_variable", True) and part.name not in known:
            similar = get_close_matches(part.name, known, 1)
            yield part.name, f": did you mean ${similar[0]}?" if similar else ""


def fields_read(parts: list[Any]) -> set[str]:
    return {part.name for part in parts if isinstance(part, nodes.FieldRef)}


def fields_needed(parts: list[Any]) -> set[str]:
    """The names that it reads from its input, but for those that it tests for and so can do without."""
    own, optional = {"match", "index", "groups"}, list[Any]()  # which $match gives
    for part in parts:
        match part:
            case nodes.KeyValuePair(nodes.StringLiteral(key), value) if value != nodes.FieldRef(key):
                own.add(key)
            case nodes.CoalesceExpr(left, right) | nodes.ElvisExpr(left, right):
                optional += [left, right]
            case nodes.FunctionCall("exists", [tested]) | nodes.ConditionalExpr(nodes.FieldRef() as tested):
                optional.append(tested)
    own |= {one.name for one in _below(optional) if isinstance(one, nodes.FieldRef)}
    return fields_read(parts) - own


def literal_arguments(parts: list[Any], function: str) -> Iterator[list[str | Mapping[str, None] | None]]:
    """Of each call: an argument's text, the keys of an object, or None for what is worked out as it runs."""
    piped = {id(step) for part in parts if isinstance(part, nodes.ChainExpr) for step in part.steps[1:]}
    for part in parts:
        if isinstance(part, nodes.FunctionCall) and part.name == function and id(part) not in piped:
            yield [_literal(argument) for argument in part.args]


def _literal(node: Any) -> str | Mapping[str, None] | None:
    if isinstance(node, nodes.ObjectConstructor):
        return {pair.key.value: None for pair in node.pairs if isinstance(pair.key, nodes.StringLiteral)}
    return node.value if isinstance(node, nodes.StringLiteral) else None


def _rewritten(node: Any) -> Any:
    node = _with_children(node, _rewritten)
    match node:
        case nodes.BinaryOp(operator, left, right) if operator in OPERATORS:
            return nodes.FunctionCall(operator, [left, right])
        case nodes.UnaryMinus(operand) if not isinstance(operand, nodes.NumberLiteral):
            return nodes.FunctionCall(NEGATIVE, [operand])
        case nodes.BinaryOp(operator, left, right) if operator in COMPARISONS and not _is_words(right):
            return nodes.FunctionCall(operator, [left, right])
        case nodes.FunctionCall("table", [name, nodes.ObjectConstructor(pairs), *rest]):
            # JSONata leaves an empty value out of an object, and the rest of the key would then find a wrong row.
            whole = [nodes.KeyValuePair(pair.key, nodes.FunctionCall(KEY, [pair.value])) for pair in pairs]
            return nodes.FunctionCall("table", [name, nodes.ObjectConstructor(whole), *rest])
        case nodes.Lambda(parameters):
            return dataclasses.replace(node, params=[EXACT.get(name, name) for name in parameters])
        case nodes.PositionBinding(name) | nodes.ContextBinding(name):
            return dataclasses.replace(node, var_name=EXACT.get(name, name))
        case nodes.ChainExpr([first, *rest]):
            return nodes.ChainExpr([first, *map(_as_a_step, rest)])
        case nodes.FunctionCall(
            "number" | "round" | "toMillis" | "fromMillis" | "money" | "moneyOrBlank" as name, [], True
        ):
            return nodes.FunctionCall(EXACT.get(name, name), [_CONTEXT])
        case nodes.FunctionCall("fromMillis", [nodes.StringLiteral(), *_] as arguments, True):
            return nodes.FunctionCall(EXACT["fromMillis"], [_CONTEXT, *arguments])
    if isinstance(node, _NAMED) and node.name in EXACT:
        return dataclasses.replace(node, name=EXACT[node.name])
    return node


_CONTEXT = nodes.ContextRef()  # what a call with no argument works on, unless a value is piped into it


def _is_words(node: Any) -> bool:
    return isinstance(node, nodes.StringLiteral) and not is_numeral(node.value)


def _as_a_step(step: Any) -> Any:
    """After `~>`, a call is given the piped value as its first argument."""
    is_implied = isinstance(step, nodes.FunctionCall) and step.args and step.args[0] is _CONTEXT
    return nodes.FunctionCall(step.name, step.args[1:]) if is_implied else step


def _with_children(node: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(node, list):
        return list(map(change, node))
    if dataclasses.is_dataclass(node) and not isinstance(node, type):
        return dataclasses.replace(node, **{name: change(child) for name, child in _children(node).items()})
    return node


def _below(node: Any) -> Iterator[Any]:
    if dataclasses.is_dataclass(node):
        yield node
        node = list(_children(node).values())
    for child in node if isinstance(node, list) else ():
        yield from _below(child)


def _children(node: Any) -> dict[str, Any]:
    return {field.name: getattr(node, field.name) for field in dataclasses.fields(node)}
