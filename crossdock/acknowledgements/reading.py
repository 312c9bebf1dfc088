"""What a partner's 997, 999, TA1 or CONTRL says of something that we sent."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from msgspec import Struct

from crossdock.acknowledgements import meanings
from crossdock.syntax.envelope import Document, component, element
from crossdock.syntax.issues import quoted
from crossdock.syntax.outgoing import DOCUMENT_CONTROL

Outcome = Literal["accepted", "rejected", "received"]
Row = list[str]

LONGEST_REASON = 500
_LONGEST_CONTROL = 14

_FUNCTIONAL: dict[str, Outcome] = {"A": "accepted", "E": "accepted", **dict.fromkeys("PRMWX", "rejected")}
_TA1: dict[str, Outcome] = {"A": "received", "E": "received", "R": "rejected"}
_CONTRL: dict[str, Outcome] = {"7": "accepted", "8": "received", "4": "rejected"}
_ACTION_AT = {"UCI": 4, "UCF": 4, "UCM": 3}  # the error and the service segment's tag follow it


class Report(Struct, frozen=True, kw_only=True):
    """One outcome is enough, since each of our documents travels alone. `received` settles nothing."""

    interchange_control: int | None = None
    group_control: int | None = None
    group_type: str = ""
    outcome: Outcome
    reason: str = ""
    # The types that it names under our own control number. None: it names no documents, and so speaks of them all.
    types: tuple[str, ...] | None = None

    def speaks_of(self, document_type: str) -> bool:
        return self.types is None or document_type in self.types or "" in self.types


def reports_in(document: Document) -> list[Report]:
    """Nothing is guessed: a control number that we could not have sent, or an unknown status, gives no report."""
    match document.standard, document.type:
        case "x12", "997" | "999":
            found = map(_functional, _loops(document, "AK1"))
        case "x12", "TA1":
            found = map(_ta1, _loops(document, "TA1"))
        case "edifact", "CONTRL":
            found = map(_contrl, _loops(document, "UCI"))
        case _:
            return []
    return list(filter(None, found))


def _functional(rows: list[Row]) -> Report | None:
    control = _number(element(rows[0], 2))
    rows, types, has_others = _about_ours(rows, "AK2", control_at=2, type_at=1)
    verdicts = [(row[0], element(row, 1)) for row in rows if row[0] in ("AK5", "IK5", "AK9")]
    if has_others and len(verdicts) > 1:  # "partly accepted" then speaks of the others
        verdicts = [verdict for verdict in verdicts if verdict != ("AK9", "P")]
    outcome = _worst(_FUNCTIONAL.get(status) for _, status in verdicts)
    if control is None or outcome is None:
        return None
    reason = _reason(_functional_remarks(rows), outcome)
    return Report(
        group_control=control, group_type=_code(element(rows[0], 1)), outcome=outcome, reason=reason, types=types
    )


def _functional_remarks(rows: list[Row]) -> Iterator[str]:
    tag = ""
    for row in rows:
        match row[0]:
            case "AK3" | "IK3":
                tag = _code(element(row, 1))
                yield _remark(f"{tag} at segment {_code(element(row, 2))}", meanings.SEGMENT, element(row, 4))
            case "AK4" | "IK4":
                value = f" is {quoted(element(row, 4))}" if element(row, 4) else ""
                place = f"{tag}{_place(element(row, 1), first=1)}{value}"
                yield _remark(place, meanings.ELEMENT, element(row, 3))
            case "AK5" | "IK5":
                yield meanings.STATUS.get(element(row, 1), "")
                yield from (_meaning(meanings.TRANSACTION_SET, element(row, at)) for at in range(2, 7))
            case "AK9":
                yield meanings.STATUS.get(element(row, 1), "")
                yield from (_meaning(meanings.GROUP, element(row, at)) for at in range(5, 10))


def _ta1(rows: list[Row]) -> Report | None:
    control, outcome, note = _number(element(rows[0], 1)), _TA1.get(element(rows[0], 4)), element(rows[0], 5)
    if control is None or outcome is None:
        return None
    remarks = [_meaning(meanings.INTERCHANGE, note)] if note.strip("0") else []
    return Report(interchange_control=control, outcome=outcome, reason=_reason(remarks, outcome))


def _contrl(rows: list[Row]) -> Report | None:
    control = _number(element(rows[0], 1))
    rows, types, _ = _about_ours(rows, "UCM", control_at=1, type_at=2)
    outcome = _worst(_CONTRL.get(element(row, _ACTION_AT[row[0]])) for row in rows if row[0] in _ACTION_AT)
    if control is None or outcome is None:
        return None
    return Report(
        interchange_control=control, outcome=outcome, reason=_reason(_contrl_remarks(rows), outcome), types=types
    )


def _contrl_remarks(rows: list[Row]) -> Iterator[str]:
    place = ""
    for row in rows:
        if at := _ACTION_AT.get(row[0]):
            if error := element(row, at + 1):
                level = {"UCI": "the interchange", "UCF": "the group", "UCM": "the message"}[row[0]]
                yield _remark(_code(element(row, at + 2)) or level, meanings.SYNTAX, error)
        elif row[0] == "UCS":
            place = f"segment {_code(element(row, 1))}"
            if error := element(row, 2):
                yield _remark(place, meanings.SYNTAX, error)
        elif row[0] == "UCD":
            yield _remark(f"{place}, element {_place(element(row, 2), first=2)}", meanings.SYNTAX, element(row, 1))


def _about_ours(
    rows: list[Row], tag: str, *, control_at: int, type_at: int
) -> tuple[list[Row], tuple[str, ...] | None, bool]:
    """Without what is said of other documents. Also gives a report's `types`, and whether there were others."""
    kept, types, is_ours, has_others = [], [], True, False
    for row in rows:
        if row[0] == tag:
            is_ours = element(row, control_at).lstrip("0") == DOCUMENT_CONTROL.lstrip("0")
            has_others = has_others or not is_ours
            if is_ours:
                types.append(component(element(row, type_at), 1))
        elif row[0] in ("AK9", "UCF"):
            is_ours = True
        if is_ours:
            kept.append(row)
    return kept, tuple(types) if types or has_others else None, has_others


def _loops(document: Document, tag: str) -> list[list[Row]]:
    loops: list[list[Row]] = []
    for row in document.segments():
        if row[0] == tag:
            loops.append([])
        if loops:
            loops[-1].append(row)
    return loops


def _worst(outcomes: Iterable[Outcome | None]) -> Outcome | None:
    """A rejection at any level stands. Short of that, one status that we cannot read leaves the matter open."""
    found = set(outcomes)
    order: tuple[Outcome | None, ...] = ("rejected", None, "received", "accepted")
    return next((outcome for outcome in order if outcome in found), None)


def _number(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdigit() and len(text) <= _LONGEST_CONTROL else None


def _place(position: str, first: int) -> str:
    """An element and its component as specs write them. `first` is what the standard calls element 01."""
    index, part = _number(component(position, 1)), _number(component(position, 2))
    return ("??" if index is None else f"{index - first + 1:02}") + (f".{part}" if part else "")


def _code(text: str) -> str:
    return text if not text or (text.isascii() and text.isalnum() and len(text) <= 10) else quoted(text[:10])


def _meaning(table: Mapping[str, str], code: str) -> str:
    return code and table.get(code, f"error code {_code(code)}")


def _remark(place: str, table: Mapping[str, str], code: str) -> str:
    return f"{place}: {_meaning(table, code) or 'in error'}"


def _reason(remarks: Iterable[str], outcome: Outcome) -> str:
    text = "; ".join(remark for remark in dict.fromkeys(remarks) if remark not in ("", outcome))
    if not text and outcome == "rejected":
        return "no reason is given"
    return text if len(text) <= LONGEST_REASON else text[: LONGEST_REASON - 3] + "..."
