"""A file taken through intake's own assessment and verdicts with no store or server, as `check` and `ack` do it."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count, groupby
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from crossdock.acknowledgements import ta1, unit_of
from crossdock.assessment.plan import Action, Plan, plan, with_plans
from crossdock.assessment.stages import assess, check_document, is_sound
from crossdock.lifecycle import transitions
from crossdock.lifecycle.answers import Acknowledgement, asking_for_ta1, ta1_for
from crossdock.lifecycle.ledger import Ledger
from crossdock.lifecycle.states import Answer
from crossdock.lifecycle.verdict import answer_for
from crossdock.mapping.catalog import Catalog
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS, Document, ReadOptions, Received, UnreadableError
from crossdock.syntax.issues import Issue, errors
from crossdock.syntax.outgoing import OutboundDocument, seal

if TYPE_CHECKING:
    from crossdock.config.site import Config

# With no site, every sender is taken for a partner that wants everything acknowledged.
_ANYONE = Plan(
    partner="anyone",
    action=Action(review=False, destinations=(), acknowledge=True, acknowledge_duplicates=True, turnaround=None),
)


class Answered(NamedTuple):
    data: bytes  # empty where none is sent
    accepts_all: bool
    why_not: str = ""


class Examiner:
    """One file's documents, as a site would take them if it had seen no others."""

    def __init__(self, specs: Catalog, config: "Config | None" = None, partner: str | None = None) -> None:
        self.specs, self.config, self.partner = specs, config, partner
        self.read_options = config.read_options(partner) if config else ReadOptions()
        self._numbers, self._group_numbers, self._documents = count(1), count(1), count(1)
        self._ledger = Ledger()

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
            said, clean, why_not = Acknowledgement(), True, ""
            for its_plan, document in together:
                answer, asks, issues, obstacle = self._verdict(its_plan, document)
                names = (document.type, document.control, document.version)
                said.add(document.group, names, issues, answer, its_plan.partner, asks=asks)
                clean, why_not = clean and answer is not Answer.REJECT and not its_plan.hold, why_not or obstacle
            unsealed = said.written(self.config) if said.partner else None
            yield Answered(self._sealed(unsealed), clean, "" if said.partner else why_not)

    def _plan_as_intake(self, document: Document, conformance: bool) -> Plan:
        found = plan(self.config, self.specs, self.partner, document) if self.config else None
        if conformance:
            return found or self.plan(document)
        return replace(found or _ANYONE, check_conformance=False)

    def _verdict(self, its_plan: Plan, document: Document) -> tuple[Answer, bool, list[Issue], str]:
        """What it is told, whether it asks to be, its findings, and why it does not ask."""
        if not self.config:  # nothing can then be held or be a duplicate, so it need not be mapped
            findings = check_document(its_plan, document) or []
            answer, asks = answer_for(its_plan, document, sound=is_sound(document, findings))
            return answer, asks, document.issues + findings, ""
        name, assessment = f"document {next(self._documents)}", assess(its_plan, document)
        change = transitions.arrive(assessment, self._ledger.rivals(name, assessment))
        self._ledger.enter(name, "", assessment, change)
        state, action = change.state, its_plan.action
        obstacle = "its route does not say `acknowledge: true`" if action and not action.acknowledge else state.note
        return state.answer, state.wants_answer, assessment.issues, obstacle or ""

    def _ta1(self, found: Received | UnreadableError) -> Iterator[Answered]:
        unsealed = None
        if (asking := asking_for_ta1(found)) and self.config:
            _, unsealed = ta1_for(self.config, self.partner, asking) or (None, None)
        elif asking:
            unsealed = ta1(asking)
        yield Answered(self._sealed(unsealed), isinstance(found, Received) and not errors(found.interchange.issues))

    def _sealed(self, unsealed: OutboundDocument | None) -> bytes:
        if unsealed is None:
            return b""
        group_number = next(self._group_numbers) if unsealed.group_type else 0
        return seal(unsealed, next(self._numbers), group_number, datetime.now(UTC))
