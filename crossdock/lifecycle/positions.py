"""Content that comes again in a document which states a position, such as an answer to a tender or a forecast.

A carrier that accepts, declines and accepts again has not sent a duplicate: its position has gone back.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from crossdock.assessment.stages import Assessment
from crossdock.lifecycle.copies import Scope, scope_of
from crossdock.lifecycle.states import Rivals
from crossdock.syntax.envelope import Group

# A partner's documents of one type or, for an answer, those about one thing.
Subject = tuple[Scope, str, str | None]


class Envelope(NamedTuple):
    receiver: str
    controls: tuple[str, str, str]  # of the interchange, the group and the document

    @classmethod
    def of(cls, group: Group, control: str) -> Envelope:
        interchange = group.interchange
        return cls(
            interchange.receiver.id if interchange.receiver else "", (interchange.control, group.control, control)
        )


def states_of(assessment: Assessment) -> str | None:
    spec = assessment.plan.spec
    return spec.file.states if spec else None


def subject_of(assessment: Assessment) -> Subject:
    about = assessment.mapped.number if states_of(assessment) == "answer" else None
    return scope_of(assessment), assessment.document.type, about


class Positions:
    """Made from the envelopes of a batch's twins, and the fingerprint of what was last said on each of its subjects."""

    def __init__(
        self, envelopes: Mapping[str, Envelope] | None = None, latest: Mapping[Subject, str] | None = None
    ) -> None:
        self._envelopes, self._latest = dict(envelopes or {}), dict(latest or {})

    def rivals(self, assessment: Assessment, twins: Iterable[str], *, is_no_duplicate: bool) -> Rivals:
        """`is_no_duplicate`: it was found to be none when it arrived."""
        own = Envelope.of(assessment.document.group, assessment.document.control)
        envelopes = {name: self._envelopes[name] for name in twins}
        ours = [name for name, envelope in envelopes.items() if envelope.receiver == own.receiver]
        if not ours:
            return Rivals(shares_content=bool(envelopes))
        resent = next((name for name in ours if envelopes[name] == own), None)
        is_unchanged = self._latest.get(subject_of(assessment), assessment.fingerprint) == assessment.fingerprint
        if states_of(assessment) == "event" or (not is_no_duplicate and (resent or is_unchanged)):
            return Rivals(same_content=resent or ours[-1])
        return Rivals(repeats=ours[-1], shares_content=True)

    def enter(self, name: str, assessment: Assessment, *, is_arriving: bool) -> None:
        """Of any that makes its claims, since its twin may be read by another spec."""
        self._envelopes[name] = Envelope.of(assessment.document.group, assessment.document.control)
        if is_arriving and states_of(assessment):
            self._latest[subject_of(assessment)] = assessment.fingerprint
