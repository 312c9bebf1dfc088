"""A file taken through intake's own assessment and verdicts with no store or server, as `check` and `ack` do it."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import cached_property
from itertools import count, groupby
from typing import NamedTuple

from msgspec.structs import replace

from crossdock.acknowledgements import Judged, ta1, unit_of
from crossdock.assessment.plan import Action, Plan, plan, with_plans
from crossdock.assessment.reading import read_options
from crossdock.assessment.stages import assess, check_document, is_sound
from crossdock.lifecycle.answers import Acknowledgement, asking_for_ta1, ta1_for
from crossdock.lifecycle.states import Answer
from crossdock.lifecycle.verdict import answer_for
from crossdock.mapping.catalog import Catalog
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS, Document, Received, UnreadableError
from crossdock.syntax.issues import errors
from crossdock.syntax.outgoing import OutboundDocument, seal, without_passwords
lazy from crossdock.config.site import Config
lazy from crossdock.lifecycle import transitions
lazy from crossdock.lifecycle.ledger import Ledger
lazy from crossdock.sending.addressing import with_partner_settings

# With no site, every sender is taken for a partner that wants everything acknowledged.
_ANYONE = Plan(
    partner="anyone",
    action=Action(review=False, destinations=(), acknowledge=True, acknowledge_duplicates=True, turnaround=None),
)


class Answered(NamedTuple):
    data: bytes  # empty where none is sent
    accepts_all: bool
    why_not: str = ""


class _Holds(NamedTuple):
    by_plan: bool = False  # for its sender, its receiver or its route
    why_not: str = ""  # why no document asks for an answer, if none does


class Examiner:
    """One file's documents, as a site would take them if it had seen no others."""

    def __init__(self, specs: Catalog, config: Config | None = None, partner: str | None = None) -> None:
        self.specs, self.config, self.partner = specs, config, partner
        self.read_options = read_options(config, specs, partner)
        self._numbers, self._group_numbers, self._documents = count(1), count(1), count(1)

    def plan(self, document: Document) -> Plan:
        """Where the site has no route for it, it is checked all the same, by the spec for its type."""
        found = plan(self.config, self.specs, self.partner, document) if self.config else _ANYONE
        if self.config and found.action:
            return found
        spec = self.specs.get(self.specs.default_name(document.standard, document.type))
        return replace(found, spec=spec if spec and spec.fits(document) else None, check_conformance=True)

    def answers(self, found: Received | UnreadableError, *, conformance: bool) -> Iterator[Answered]:
        """Each answer that an interchange would get, numbered from 1."""
        yield from self._ta1(found)
        if isinstance(found, UnreadableError):
            return
        planned = with_plans(found.documents, lambda document: self._plan_as_intake(document, conformance))
        answerable = (pair for pair in planned if pair[1].type not in ACKNOWLEDGEMENTS)
        for _, together in groupby(answerable, lambda pair: unit_of(pair[1].group)):
            said = Acknowledgement()
            holds = (self._judge_as_site if self.config else _judge_for_anyone)(together, said)
            accepts_all = not holds.by_plan and all(group.accepted == len(group.documents) for group in said.groups)
            unsealed = said.written(self.config) if said.partner else None
            yield Answered(self._sealed(unsealed, said.partner), accepts_all, "" if said.partner else holds.why_not)

    @cached_property
    def _ledger(self) -> Ledger:
        return Ledger()

    def _plan_as_intake(self, document: Document, conformance: bool) -> Plan:
        found = plan(self.config, self.specs, self.partner, document) if self.config else None
        if conformance:
            return found or self.plan(document)
        return replace(found or _ANYONE, check_conformance=False)

    def _judge_as_site(self, planned: Iterable[tuple[Plan, Document]], said: Acknowledgement) -> _Holds:
        by_plan, why_not = False, ""
        for its_plan, document in planned:
            name, assessment = f"document {next(self._documents)}", assess(its_plan, document)
            change = transitions.arrive(assessment, self._ledger.rivals(name, assessment))
            self._ledger.enter(name, "", assessment, change)
            state, action = change.state, its_plan.action
            judged = Judged(
                document.type, document.control, document.version, state.answer is Answer.ACCEPT, assessment.issues
            )
            said.add(document.group, judged, state.answer, its_plan.partner, state.wants_answer)
            obstacle = "its route does not say `acknowledge: true`" if action and not action.acknowledge else state.note
            by_plan, why_not = by_plan or bool(its_plan.hold), why_not or obstacle or ""
        return _Holds(by_plan, why_not)

    def _ta1(self, found: Received | UnreadableError) -> Iterator[Answered]:
        partner, unsealed = None, None
        if (asking := asking_for_ta1(found)) and self.config:
            partner, unsealed = ta1_for(self.config, self.partner, asking) or (None, None)
        elif asking:
            unsealed = ta1(asking)
        is_whole = isinstance(found, Received) and not errors(found.interchange.issues)
        yield Answered(self._sealed(unsealed, partner), is_whole)

    def _sealed(self, unsealed: OutboundDocument | None, partner: str | None) -> bytes:
        if unsealed is None:
            return b""
        if self.config and partner:
            unsealed = with_partner_settings(self.config, partner, unsealed)
        group_number = next(self._group_numbers) if unsealed.group_type else 0
        return without_passwords(seal(unsealed, next(self._numbers), group_number, datetime.now(UTC)))


def _judge_for_anyone(planned: Iterable[tuple[Plan, Document]], said: Acknowledgement) -> _Holds:
    """With no site nothing is held or is a duplicate, so nothing need be mapped."""
    for its_plan, document in planned:
        findings = check_document(its_plan, document) if its_plan.check_conformance else None
        answer, asks = answer_for(its_plan, document, sound=is_sound(document, findings))
        issues = document.issues + findings if findings else document.issues
        judged = Judged(document.type, document.control, document.version, answer is Answer.ACCEPT, issues)
        said.add(document.group, judged, answer, its_plan.partner, asks)
    return _Holds()
