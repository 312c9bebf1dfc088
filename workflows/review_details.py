"""What a review shows in Temporal's UI: who it is for, what waits, why, and what to send."""

from temporalio.common import SearchAttributeKey

from crossdock.acts.signals import Tally
from crossdock.assessment.plan import CAUSES, Cause
from crossdock.lifecycle.waits import REMEDIES, Wait
from crossdock.records.waiting import Several, Waiting

PARTNER = SearchAttributeKey.for_keyword("CrossdockPartner")
STATE = SearchAttributeKey.for_keyword_list("CrossdockState")


def details(subject: str, waiting: Waiting, latest: tuple[str, Tally] | None) -> str:
    """Markdown. Text that is not ours stands in code spans, where it cannot be markup."""
    approvers = f", for {', '.join(map(_code, waiting.approvers))} to decide" if waiting.approvers else ""
    lines = [f"{_code(subject)} of partner {_code(waiting.partner)}{approvers}.", ""]
    for cause, several in waiting.held.items():
        lines.append(_line(f"held ({CAUSES[Cause(cause)]})", several, Wait.HELD))
    if waiting.failed_sends:
        lines.append(_line("failed to send", waiting.failed_sends, Wait.SEND_FAILED))
    if waiting.owed:
        lines.append(_line("owed an answer", waiting.owed, Wait.ANSWER_OWED))
    if waiting.unreadable:
        lines.append(f"- Some or all of the file is unreadable. {_remedies(Wait.UNREADABLE)}")
    if waiting.stopped:
        lines.append(f"- Its work has stopped at an error. {_remedies(Wait.STOPPED)}")
    elif waiting.stuck:
        lines.append(f"- Its work makes no progress. {_remedies(Wait.STUCK)}")
    if not waiting.waits:
        lines.append("Nothing waits.")
    if latest:
        act, tally = latest
        sending = f", and {tally.sending} being sent" if tally.sending else ""
        result = f" Its result has the id {_code(tally.act)}." if tally.act else ""
        lines += ["", f"The latest `{act}`: {tally.done} done, {tally.refused} not{sending}.{result}"]
        lines += [f"- {_code(reason)}" for reason in tally.reasons]
    return "\n".join([*lines, "", "`crossdock show ID` tells the whole story of any id."])


def _line(what: str, several: Several, wait: Wait) -> str:
    more = ", ..." if several.count > len(several.first) else ""
    return f"- {several.count} {what}: {', '.join(map(_code, several.first))}{more}. {_remedies(wait)}"


def _remedies(wait: Wait) -> str:
    return f"Signal {' or '.join(f'`{verb}`' for verb in REMEDIES[wait])}."


def _code(text: str) -> str:
    return "`" + " ".join(text.replace("`", "'").split()) + "`"
