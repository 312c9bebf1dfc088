"""A document that is being released, made into what each of its destinations takes.

This is done with the verdict, so a document that cannot be shaped for one destination is released to none.
"""

from datetime import datetime
from typing import Any, NamedTuple

from msgspec import json, msgpack
from msgspec.structs import replace

from crossdock.assessment.plan import Cause, Hold
from crossdock.assessment.reports import recorded
from crossdock.assessment.stages import Assessment
from crossdock.config.endpoint import Endpoint
from crossdock.config.forwarding import ToPartner
from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.lifecycle.states import Change, State
from crossdock.mapping.catalog import Catalog
from crossdock.transforms import formats
from crossdock.transforms.catalog import Transforms
from crossdock.transforms.failures import TooSlowError, TransformError, UnknownCodeError
lazy from crossdock.sending import forwarding
lazy from crossdock.site import Settings

# The records wait while a batch is decided, so a transform that has run too long on this many of its documents
# gets a hundredth of its time for each of the rest.
MOST_SLOW_RUNS = 2


class Origin(NamedTuple):
    """What a document's record says of where it came from."""

    id: str
    delivery: str
    file: str | None
    received_at: datetime


class Shaper:
    """For one batch."""

    def __init__(self, config: Config, specs: Catalog, transforms: Transforms) -> None:
        self._config, self._specs = config, specs
        self._transforms, self._slow_runs = transforms, dict.fromkeys(config.destinations, 0)
        self._destinations = {name: its for name, its in config.destinations.items() if its.transform}

    def shaped(self, origin: Origin, assessment: Assessment, change: Change) -> Change | Hold:
        """With a part for each release whose destination has a transform, or why there can be none."""
        if not any(release.destination in self._destinations for release in change.releases):
            return change
        document, releases, holds = document_for(origin, assessment, change.state), [], []
        for release in change.releases:
            part = self.part(release.destination, document) if release.destination in self._destinations else None
            if isinstance(part, Hold):
                holds.append(part)
            else:
                releases.append(replace(release, part=part and msgpack.encode(part)))
        if holds:
            return Hold(holds[0].cause, "; and ".join(hold.note for hold in holds))
        return replace(change, releases=tuple(releases))

    def part(self, name: str, document: dict[str, Any]) -> formats.Part | Hold:
        try:
            return self._part(name, self._destinations[name], document)
        except UnknownCodeError as error:
            return Hold(Cause.UNKNOWN_CODE, f"for {name}, {error}")
        except CrossdockError as error:
            self._slow_runs[name] += isinstance(error, TooSlowError)
            return Hold(Cause.TRANSFORM_FAILED, f"the transform for {name} failed: {error}")
        except Exception as error:  # it would come again on every retry, and hold up the document's neighbours
            return Hold(Cause.TRANSFORM_FAILED, f"the transform for {name} failed with {type(error).__name__}")

    def _part(self, name: str, destination: Endpoint, document: dict[str, Any]) -> formats.Part:
        transform, seconds = self._transforms[str(destination.transform)], destination.transform_time.total_seconds()
        result = transform.run(document, seconds if self._slow_runs[name] < MOST_SLOW_RUNS else seconds / 100)
        if result in (None, [], {}):  # it would count as dispatched, and the destination would never hear of it
            raise TransformError(f"{transform.file} gives nothing for this document")
        if isinstance(destination, ToPartner):
            settings = Settings(self._config, self._specs, self._transforms)
            return formats.as_json(forwarding.checked(settings, destination, document, result), alone=True)
        alone = destination.per == "document"
        if destination.format == "json":
            return formats.as_json(result, alone=alone)
        if destination.format == "xml":
            return formats.as_xml(result, root=None if alone else destination.root)
        return formats.as_csv(
            result,
            destination.columns or transform.columns,
            destination.delimiter,
            header_row=destination.header_row,
            closed=bool(destination.columns),
        )


def document_for(origin: Origin, assessment: Assessment, state: State) -> dict[str, Any]:
    """A transform's input: the document as `documents --json` gives it once it is released."""
    report = recorded(
        origin.file,
        assessment,
        id=origin.id,
        delivery=origin.delivery,
        received_at=origin.received_at,
        dispatch="pending",
        status=state.status,
        acknowledgement=state.acknowledgement,
        note=state.note,
        duplicate_of=state.duplicate_of,
        related_to=state.related_to,
        cause=state.cause,
        rule=state.rule,
        adjusts=state.adjusts,
        effect=state.effect,
        net_change=state.net_change,
    )
    document: dict[str, Any] = json.decode(json.encode(report))
    return document
