"""What a member's name says of the document that it goes with."""

import re

SHORTEST_NUMBER = 3  # a shorter one could be a page's
MOST_WORDS = 6  # in a number


def label(text: str) -> str:
    """Without case or punctuation."""
    return "".join(_words(text))


def stem(file: str) -> str:
    return re.sub(r"(?:\.[A-Za-z]\w{0,6}){1,2}$", "", file)


def mentions(name: str) -> set[str]:
    """The label of each run of words in a file's name."""
    words = _words(stem(name.rpartition("/")[2]))
    runs = (words[start : start + count + 1] for start in range(len(words)) for count in range(MOST_WORDS))
    return {text for text in map("".join, runs) if len(text) >= SHORTEST_NUMBER} | {"".join(words)}


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())
