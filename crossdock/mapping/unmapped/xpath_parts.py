"""The location paths within an XPath 1.0 expression, which libxml2 does not tell."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|\d+\.?\d*|\.\d+|::|\.\.|//|[!<>]=|[^\W\d][\w.-]*(?::(?!:)(?:[\w.-]+|\*))?|\S""")
_SIGNS = frozenset(("=", "!=", "<", ">", "<=", ">=", "+", "-", ",", "|"))
_WORDS = frozenset(("and", "or", "div", "mod", "*"))  # operators only where they follow an operand
_BEFORE_A_NAME = ("@", "::", "/", "//")
_NODE_TESTS = ("text", "node", "comment", "processing-instruction")
_READ_NO_TEXT = ("local-name", "name", "namespace-uri", "count", "boolean", "position", "last", "true", "false")
_COMPARISONS = ("=", "!=", "contains", "starts-with")


class _Token(NamedTuple):
    """A word or sign, or an opening bracket with all that it holds."""

    text: str
    start: int
    end: int
    inner: list[_Token]


class Predicate(NamedTuple):
    end: int  # just past its bracket
    compared: list[str]  # the paths whose text it tests


def operands(expression: str) -> list[str]:
    """The paths whose text makes up a computed string, as in `concat(a, b)`."""
    return list(_operands(_parse(expression), expression))


def predicates(expression: str) -> list[Predicate]:
    """At any depth. One that asks only whether a node is there uses no value."""
    return list(_predicates(_parse(expression), expression))


def _parse(expression: str) -> list[_Token]:
    levels: list[list[_Token]] = [[]]
    for found in _TOKEN.finditer(expression):
        if found[0] in (")", "]"):
            inner = levels.pop()
            levels[-1][-1] = levels[-1][-1]._replace(end=found.end(), inner=inner)
        else:
            levels[-1].append(_Token(found[0], found.start(), found.end(), []))
            if found[0] in ("(", "["):
                levels.append([])
    return levels[0]


def _split(tokens: list[_Token], operators: frozenset[str]) -> Iterator[list[_Token]]:
    run: list[_Token] = []
    for token in tokens:
        is_name = token.text in _WORDS and (not run or run[-1].text in (*_BEFORE_A_NAME, *_SIGNS))
        if token.text in operators and not is_name:
            yield run
            run = []
        else:
            run.append(token)
    yield run


def _operands(tokens: list[_Token], expression: str) -> Iterator[str]:
    for run in filter(None, _split(tokens, _SIGNS | _WORDS)):
        first, last = run[0], run[-1]
        if first.text[0] in "'\"$" or first.text.lstrip(".")[:1].isdigit():
            continue
        if len(run) == 2 and last.text == "(" and first.text not in _NODE_TESTS:
            if first.text not in _READ_NO_TEXT:
                yield from _operands(last.inner, expression) if last.inner else ["."]
        elif len(run) == 1 and first.text == "(":
            yield from _operands(first.inner, expression)
        else:
            yield expression[first.start : last.end]


def _predicates(tokens: list[_Token], expression: str) -> Iterator[Predicate]:
    for token in tokens:
        yield from _predicates(token.inner, expression)
        if token.text == "[" and (compared := list(_compared(token.inner, expression))):
            yield Predicate(token.end, compared)


def _compared(tokens: list[_Token], expression: str) -> Iterator[str]:
    for clause in filter(None, _split(tokens, frozenset(("and", "or")))):
        if any(token.text in _COMPARISONS for token in clause):
            yield from _operands(clause, expression)
        elif len(clause) <= 2 and clause[0].text in ("not", "("):
            yield from _compared(clause[-1].inner, expression)
