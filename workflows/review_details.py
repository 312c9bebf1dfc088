"""What a review shows in Temporal's UI: who it is for, what waits, why, and what to send."""

from temporalio.common import SearchAttributeKey

from crossdock.assessment.plan import CAUSES, Cause
from crossdock.review.commands import Outcome
from crossdock.review.waiting import Several, Waiting

PARTNER = SearchAttributeKey.for_keyword("CrossdockPartner")
STATE = SearchAttributeKey.for_keyword_list("CrossdockState")


def details(subject: str, waiting: Waiting, latest: tuple[str, Outcome] | None) -> str:
    """Markdown. Text that is not ours stands in code spans, where it cannot be markup."""
    approvers = f", for {', '.join(map(_code, waiting.approvers))} to decide" if waiting.approvers else ""
    lines = [f"{_code(subject)} of partner {_code(waiting.partner)}{approvers}.", ""]
    for cause, several in waiting.held.items():
        lines.append(_line(f"held ({CAUSES[Cause(cause)]})", several, "`approve`, `reject` or `replay`"))
    if waiting.failed_sends:
        lines.append(_line("failed to send", waiting.failed_sends, "`retry`"))
    if waiting.owed:
        lines.append(_line("owed an answer", waiting.owed, "`answer`"))
    if waiting.unreadable:
        lines.append("- Some or all of the file is unreadable. Signal `replay` or `reject`.")
    if waiting.stuck:
        lines.append("- Its work has stopped. Signal `retry`.")
    if not waiting.states:
        lines.append("Nothing waits.")
    if latest:
        act, outcome = latest
        lines += ["", f"The latest `{act}`: {outcome.done} done, {outcome.refused} not."]
        lines += [f"- {_code(reason)}" for reason in outcome.reasons]
    return "\n".join([*lines, "", "`crossdock show ID` tells the whole story of any id."])


def _line(what: str, several: Several, signals: str) -> str:
    more = ", ..." if several.count > len(several.first) else ""
    return f"- {several.count} {what}: {', '.join(map(_code, several.first))}{more}. Signal {signals}."


def _code(text: str) -> str:
    return "`" + " ".join(text.replace("`", "'").split()) + "`"
