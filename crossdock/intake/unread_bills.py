"""Attachments that may be bills. A PDF or table that goes with no document would be receipted and never paid."""

import re
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from crossdock.containers import names
from crossdock.containers.detection import PDF
from crossdock.containers.media_types import BOOKKEEPING
from crossdock.records import members
from crossdock.records.members import StoredMember

_TABLE = re.compile(r"(?i)\.(?:csv|tsv|xls[xmb]?|ods)$")
_FINDING = "it was not read and names no document of this delivery, so it may be a bill that nobody will pay"


def mark(connection: Connection, delivery: str, held: Sequence[StoredMember]) -> None:
    """Once the delivery's documents are recorded. One that has none has failed, which is told already."""
    if any(map(_could_be_a_bill, held)) and (found := members.numbers_in(connection, delivery)):
        members.note(connection, delivery, _unaccounted(held, (number for _, number in found)), _FINDING)


def _could_be_a_bill(member: StoredMember) -> bool:
    is_kept = member.kind == "attachment" and member.media_type != BOOKKEEPING and member.name
    return bool(is_kept and (member.media_type == PDF or _TABLE.search(member.name)))


def _unaccounted(held: Sequence[StoredMember], numbers: Iterable[str]) -> list[int]:
    """A file is accounted for by a document's number in its path, a document's file name, or a PDF that they share."""
    labels = {names.label(number) for number in numbers} - {""}
    paths = [one.name.split("/") for one in held if one.kind == "document"]
    stems = {names.label(names.stem(path[-1])) for path in paths}
    pdfs = {one.name for one in held if one.media_type == PDF}
    hybrids = pdfs & {"/".join(path[:-1]) for path in paths}

    def is_accounted_for(name: str) -> bool:
        steps = name.split("/")
        if name in hybrids or "/".join(steps[:-1]) in hybrids or names.label(names.stem(steps[-1])) in stems:
            return True
        return any(not labels.isdisjoint(names.mentions(step)) for step in steps[-2:])

    return [one.number for one in held if _could_be_a_bill(one) and not is_accounted_for(one.name)]
