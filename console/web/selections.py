"""The documents that a page offered as a group, carried in its form so that an act reaches exactly those.

Each run of neighbouring rows at one revision is written `serial:count:revision`, so a large file takes one.
"""

import re
from collections.abc import Iterable

from crossdock.errors import CrossdockError

MOST_CHOSEN = 50_000

_RUN = re.compile(r"([0-9]{1,18}):([0-9]{1,6}):([0-9]{1,9})")


def written(revisions: Iterable[tuple[int, int]]) -> str:
    """Of each document's serial and revision."""
    runs: list[list[int]] = []
    for serial, revision in sorted(revisions):
        if runs and (runs[-1][0] + runs[-1][1], runs[-1][2]) == (serial, revision):
            runs[-1][1] += 1
        else:
            runs.append([serial, 1, revision])
    return " ".join(":".join(map(str, run)) for run in runs)


def read(text: str) -> dict[int, int]:
    """Each document's revision, by its serial."""
    found: dict[int, int] = {}
    for run in map(_RUN.fullmatch, text.split()):
        if run is None or len(found) + int(run[2]) > MOST_CHOSEN:
            raise CrossdockError("the form is not as the page gave it: load the page again")
        first, count, revision = map(int, run.groups())
        found |= dict.fromkeys(range(first, first + count), revision)
    return found
