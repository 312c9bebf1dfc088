"""What a destination would get, worked out with no store or server, for `check` and Test mapping."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import count
from typing import Any, NamedTuple

from msgspec import json, msgpack
from msgspec.structs import replace

from crossdock.assessment.plan import Cause, Hold, Plan
from crossdock.assessment.stages import Assessment, assess
from crossdock.bills.tuning import Tuning
from crossdock.config.forwarding import ToPartner
from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.intake.shaping import Input, Origin, Shaper, input_for
from crossdock.lifecycle import transitions
from crossdock.lifecycle.ledger import Ledger
from crossdock.lifecycle.states import State, Status
from crossdock.lifecycle.verdict import hold_for_codes
from crossdock.mapping.catalog import Catalog
from crossdock.syntax.envelope import Document
from crossdock.syntax.issues import errors, summary
from crossdock.transforms import formats
from crossdock.transforms.catalog import Transforms
lazy from crossdock.sending import forwarding
lazy from crossdock.site import Settings


class Preview(NamedTuple):
    assessment: Assessment
    document: dict[str, Any]  # the transform's input
    part: formats.Part | Hold
    caveat: str | None  # why the site would not send it there now, whatever the transform makes of it


class Previewer:
    """For one file, whose documents are compared with each other and with no others."""

    def __init__(self, config: Config, specs: Catalog, transforms: Transforms, destination: str) -> None:
        if destination not in config.destinations:
            known = ", ".join(config.destinations) or "none"
            raise CrossdockError(f"there is no destination {destination!r}: the site has {known}")
        self._name, self.destination = destination, config.destinations[destination]
        transforms.check([self.destination])
        self._settings = config, specs, transforms
        self._shaper, self._ledger, self._numbers = Shaper(*self._settings), Ledger(), count(1)

    def of(self, file: str | None, plan: Plan, document: Document) -> Preview:
        circumstances = replace(plan.circumstances, tuning=plan.circumstances.tuning or Tuning())
        assessment = assess(replace(plan, circumstances=circumstances), document)
        name = f"preview-1-{next(self._numbers)}"
        change = transitions.arrive(assessment, self._ledger.rivals(name, assessment))
        self._ledger.enter(name, "", assessment, change)
        state = change.state
        if state.status is not Status.ACCEPTED:
            state = replace(state, status=Status.APPROVED, cause=None, note=None)
        given = input_for(Origin(name, "preview", file, datetime.now(UTC)), assessment, state)
        part = self._shaper.hidden_in_original([self._name], assessment, state) or self._part(assessment, given)
        return Preview(assessment, json.decode(given.document), part, self._caveat(plan, change.state))

    def _part(self, assessment: Assessment, given: Input) -> formats.Part | Hold:
        if assessment.mapped.data is None:
            faults = errors(assessment.mapped.issues)
            return Hold(Cause.MAPPING_FAILED, f"mapping failed: {summary(faults)}" if faults else "it is not mapped")
        if hold := hold_for_codes(assessment):
            return hold
        if self.destination.transform:
            [packed] = self._shaper.parts(self._name, [given])
            part = packed if isinstance(packed, Hold) else msgpack.decode(packed, type=formats.Part)
            if isinstance(self.destination, ToPartner) and isinstance(part, formats.Part):
                return replace(part, content=forwarding.as_edi(Settings(*self._settings), part.content))
            return part
        return formats.as_json(json.decode(given.document), alone=True)

    def _caveat(self, plan: Plan, state: State) -> str | None:
        if state.status is Status.DUPLICATE:
            return "it repeats an earlier document of this file, so it would not be sent"
        if state.cause not in (None, Cause.UNKNOWN_CODE, Cause.MAPPING_FAILED):
            return f"this site would hold it: {state.note}"
        if not (plan.action and self._name in plan.action.destinations):
            return f"its route does not send it to {self._name}"
        return None


def bodies(parts: Iterable[formats.Part], *, one_each: bool) -> Iterator[bytes]:
    by_frame: dict[formats.Frame, list[bytes]] = {}
    for part in parts:
        if one_each or part.frame.holds_one:
            yield part.frame.around([part.content])
        else:
            by_frame.setdefault(part.frame, []).append(part.content)
    yield from (frame.around(contents) for frame, contents in by_frame.items())
