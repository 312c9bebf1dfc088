"""What can be wrong with a header and its trailer, at any of the three levels."""

from crossdock.syntax.envelope import element
from crossdock.syntax.issues import Fault, Issue, Level, quoted


def missing(level: Level, fault: Fault, tag: str, closed_by: str = "") -> Issue:
    message = f"{closed_by} has no {tag} before it" if closed_by else f"there is no {tag}"
    return Issue("error", level, fault, message, tag)


def check_trailer(level: Level, trailer: list[str], count: int, what: str, control: str) -> list[Issue]:
    """Every trailer holds a count, and then its header's control number."""
    if trailer[1:] == [str(count), control]:
        return []
    tag, declared, repeated = trailer[0], element(trailer, 1), element(trailer, 2)
    position = count if level == "document" else None
    issues = []
    if not declared or declared.lstrip("0") != str(count).lstrip("0"):
        message = f"{tag}01 gives the {what} count as {quoted(declared)}, but it is {count}"
        issues.append(Issue("error", level, Fault.COUNT_MISMATCH, message, tag, position, 1, value=declared))
    if repeated.lstrip("0") != control.lstrip("0"):
        message = f"{tag}02 is {quoted(repeated)}, but the header's control number is {quoted(control)}"
        issues.append(Issue("error", level, Fault.CONTROL_MISMATCH, message, tag, position, 2, value=repeated))
    return issues
