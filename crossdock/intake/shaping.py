"""A document that is being released, made into what each of its destinations takes.

This is done with the verdict, so a document that cannot be shaped for one destination is released to none. But no
transform runs in the verdict's transaction, where it would hold up every other delivery. Parts are made beforehand, for
the state that each document is expected to have. Where one turns out to have another, the transaction is given up, that
part is made, and the batch is decided again.

A correction or cancellation lists its charges in full. So a bill whose `net_change` is not its total goes to no
destination in a body that would pass for a new bill's.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from msgspec import json, msgpack
from msgspec.structs import replace

from crossdock.assessment.plan import Cause, Hold
from crossdock.assessment.reports import recorded
from crossdock.assessment.stages import Assessment
from crossdock.bills.facts import Purpose
from crossdock.config.forwarding import ToPartner
from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.lifecycle.states import Change, State
from crossdock.mapping.catalog import Catalog
from crossdock.runtime.processes import CORES
from crossdock.transforms import formats, running
from crossdock.transforms.catalog import Transforms
from crossdock.transforms.failures import TransformError, UnknownCodeError
lazy from crossdock.sending import forwarding
lazy from crossdock.site import Settings


class Origin(NamedTuple):
    """What a document's record says of where it came from."""

    id: str
    delivery: str
    file: str | None
    received_at: datetime


class Input(NamedTuple):
    """What a transform is given."""

    document: bytes  # as `documents --json` gives it once it is released
    as_new: bytes | None = None  # only if its `net_change` is not its total: the same, as if it were a new bill
    difference: str = ""


class UnshapedError(Exception):
    """It gives up a transaction that needs parts which have not been made."""


class Shaper:
    """For one batch."""

    def __init__(self, config: Config, specs: Catalog, transforms: Transforms) -> None:
        self._config, self._specs, self._transforms = config, specs, transforms
        self._destinations = {name: its for name, its in config.destinations.items() if its.transform}
        self._budgets = {
            name: running.Budget(its.transform_time.total_seconds()) for name, its in self._destinations.items()
        }
        # Both are by destination, and then by the document's id and state.
        self._parts: defaultdict[str, dict[tuple[str, State], bytes | Hold]] = defaultdict(dict)
        self._wanted: defaultdict[str, dict[tuple[str, State], tuple[Origin, Assessment]]] = defaultdict(dict)

    def may_shape(self, assessment: Assessment) -> bool:
        action = assessment.plan.action
        return action is not None and not self._destinations.keys().isdisjoint(action.destinations)

    def shaped(self, origin: Origin, assessment: Assessment, change: Change) -> Change | Hold:
        """With a part for each release whose destination has a transform, or why there can be none.

        A part that has not been made is noted as wanted, so `require_all` must follow.
        """
        if hold := self.hidden_in_original((one.destination for one in change.releases), assessment, change.state):
            return hold
        if not any(release.destination in self._destinations for release in change.releases):
            return change
        key, releases, holds = (origin.id, change.state), [], []
        for release in change.releases:
            name = release.destination
            if (part := self._parts[name].get(key)) is None and name in self._destinations:
                self._wanted[name][key] = origin, assessment
            if isinstance(part, Hold):
                holds.append(part)
            else:
                releases.append(replace(release, part=part))
        if holds:
            return Hold(holds[0].cause, "; and ".join(hold.note for hold in holds))
        return replace(change, releases=tuple(releases))

    def hidden_in_original(self, names: Iterable[str], assessment: Assessment, state: State) -> Hold | None:
        """The partner's own document will do only where its codes say that it corrects or cancels another."""
        name = next((name for name in names if self._config.destinations[name].content == "original"), None)
        if not (name and (bill := assessment.mapped.bill) and (difference := _difference(assessment, state))):
            return None
        if bill.purpose in (Purpose.REPLACES, Purpose.CANCELS) and state.adjusts:
            return None
        note = f"{difference}, and {name} gets only the original, which does not say so"
        return Hold(Cause.TRANSFORM_FAILED, f"{note}: give it `content: both`, or reject the bill and post it by hand")

    def require_all(self) -> None:
        if self._wanted:
            raise UnshapedError

    async def make_wanted(self) -> None:
        while self._wanted:
            name, wanted = self._wanted.popitem()
            inputs = (input_for(origin, assessment, state) for (_, state), (origin, assessment) in wanted.items())
            parts = await asyncio.wrap_future(_threads_for(name).submit(self.parts, name, inputs))
            self._parts[name].update(zip(wanted, parts, strict=True))

    async def commit[T](self, transaction: Callable[[], Awaitable[T]]) -> T:
        """As often as it turns out to want more parts."""
        while True:
            await self.make_wanted()
            with suppress(UnshapedError):
                return await transaction()

    def parts(self, name: str, documents: Iterable[Input]) -> list[bytes | Hold]:
        """Each is a `formats.Part`, packed."""
        inputs, destination = list(documents), self._destinations[name]
        try:
            transform = self._transforms[str(destination.transform)]
        except CrossdockError as error:
            return [_hold(name, error)] * len(inputs)
        layout = formats.Layout(
            file=transform.file,
            format=destination.format,
            alone=destination.per == "document",
            root=destination.root,
            columns=destination.columns or transform.columns,
            closed=bool(destination.columns),
            delimiter=destination.delimiter,
            header_row=destination.header_row,
        )
        encode = layout.as_it_is if isinstance(destination, ToPartner) else layout.packed
        texts = [one.document for one in inputs] + [one.as_new for one in inputs if one.as_new]
        answers = running.run_all(transform.program, texts, self._budgets[name], encode)
        as_new, reads_it = iter(answers[len(inputs) :]), not transform.fields_read.isdisjoint(("net_change", "effect"))
        parts: list[bytes | Hold] = []
        for one, answer in zip(inputs, answers, strict=False):
            is_alike = one.as_new and next(as_new) == answer
            # Two results can also differ by the clock alone. A transform such as `$` passes a field on unnamed.
            if one.as_new and isinstance(answer, bytes) and (is_alike or not (reads_it or b"net_change" in answer)):
                note = f"{one.difference}, and the transform for {name} does not show that: have it post `net_change`"
                parts.append(Hold(Cause.TRANSFORM_FAILED, note))
            else:
                parts.append(self._part(name, one.document, answer))
        return parts

    def _part(self, name: str, document: bytes, answer: running.Answer) -> bytes | Hold:
        if isinstance(answer, TransformError):
            return _hold(name, answer)
        if not isinstance(destination := self._destinations[name], ToPartner):
            return answer
        settings = Settings(self._config, self._specs, self._transforms)
        try:
            forward = forwarding.checked(settings, destination, json.decode(document), running.from_json(answer))
            return msgpack.encode(formats.as_json(forward, alone=True))
        except CrossdockError as error:
            return _hold(name, error)
        except Exception as error:  # it would come again on every retry, and hold up the document's neighbours
            return Hold(Cause.TRANSFORM_FAILED, f"the transform for {name} failed with {type(error).__name__}")


@cache
def _threads_for(destination: str) -> ThreadPoolExecutor:
    """Its own, so that its transform takes up no thread that other work needs."""
    return ThreadPoolExecutor(2 * CORES, f"shaping-{destination}")


def _hold(name: str, error: CrossdockError) -> Hold:
    if isinstance(error, UnknownCodeError):
        return Hold(Cause.UNKNOWN_CODE, f"for {name}, {error}")
    return Hold(Cause.TRANSFORM_FAILED, f"the transform for {name} failed: {error}")


def _difference(assessment: Assessment, state: State) -> str | None:
    total = assessment.mapped.total
    if total and state.net_change and Decimal(state.net_change) != Decimal(total):
        return f"its total is {total}, but it changes what is owed by {state.net_change}"
    return None


def input_for(origin: Origin, assessment: Assessment, state: State) -> Input:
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
    if difference := _difference(assessment, state):
        as_new = replace(report, effect="new", net_change=assessment.mapped.total)
        return Input(json.encode(report), json.encode(as_new), difference)
    return Input(json.encode(report))
