"""The line and the cure for each usual way in which a file is not YAML. No line is quoted: it may hold a secret."""

import re
from contextlib import suppress

import yaml

_QUOTE = "put the whole value in quotes"
_INDENT = "line up each key with the others of its section, and start each item of a list with a dash and a space"

# By a part of the parser's message.
_ADVICE = {
    "tab character": "indent with spaces, and not with a tab",
    "alphabetic or numeric": 'put a value that starts with * or & in quotes, as in "*"',
    "undefined alias": 'put a value that starts with * in quotes, as in "*"',
    "unknown escape": "put a value that has a backslash in single quotes",
    "hexdecimal": "put a value that has a backslash in single quotes",
    "cannot start any token": f"indent with spaces and not with a tab; if a value starts with @, % or `, {_QUOTE}",
    "mapping values": "indent this key like its neighbours, see that the key above has a colon and a space after it, "
    "and put a value that has a colon in quotes",
    "expected ':'": "write `key: value` with a space after the colon, or start an item of a list with a dash",
    "'-' indicator": "start each item of a list with a dash and a space, and line up its other keys under the first",
    "',' or '}'": "put commas between the keys, close the brace, and put a value that has braces in quotes",
    "',' or ']'": "put commas between the items, close the bracket, and put a value that has brackets in quotes",
    "end of stream": "close the quotes that are opened here",
    "expected key": f"{_INDENT}; if a value goes on after a closing brace or quote, {_QUOTE}",
    "sequence entries": "start a list on a line of its own, or write it in brackets",
    "expected node content": "write a value here, and put it in quotes if it is punctuation",
}
# The parser finds these only further on, and the mistake is where the thing began.
_BEGAN_EARLIER = ("expected ':'", "',' or", "end of stream")
_OPEN_QUOTE = re.compile(r"""^[^"'#]*[:,\[-] *("[^"]*|'[^']*)$""")


def explain(error: yaml.MarkedYAMLError, source: bytes | str) -> tuple[int, str]:
    """The line, counted from 1, and what to write there."""
    problem = error.problem or ""
    mark = error.context_mark if any(part in problem for part in _BEGAN_EARLIER) else error.problem_mark
    line = mark.line + 1 if mark else 1
    with suppress(UnicodeError):
        lines = (source if isinstance(source, str) else source.decode()).splitlines()[:line]
        if opened := _unclosed_quote(lines):
            return opened, _ADVICE["end of stream"]
    return line, next((advice for part, advice in _ADVICE.items() if part in problem), problem)


def _unclosed_quote(lines: list[str]) -> int | None:
    """It runs on to the next quote in the file, and the parser stops after that."""
    for number, line in enumerate(lines[:-1], 1):
        if (found := _OPEN_QUOTE.match(line)) and found[1][0] not in "".join(lines[number:-1]):
            return number
    return None
