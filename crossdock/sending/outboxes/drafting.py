"""An outbox's file to documents that are ready for their control numbers, or to why not. It needs no records."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from hashlib import sha256
from typing import Any

import structlog
from msgspec.json import encode

from crossdock.config.outboxes import Outbox
from crossdock.errors import CrossdockError
from crossdock.sending import originating, sent_numbers
from crossdock.sending.addressing import with_partner_settings
from crossdock.sending.composing import attempt
from crossdock.sending.dry_runs import Finding
from crossdock.sending.orders import order_of
from crossdock.sending.originating import Draft, Order, Request
from crossdock.sending.outboxes import finished_edi
from crossdock.sending.outboxes.items import Item
from crossdock.sending.outboxes.reading import items_in
from crossdock.site import Settings
from crossdock.syntax.envelope import Document
from crossdock.syntax.issues import Issue
from crossdock.syntax.outgoing import OutboundDocument, seal
from crossdock.transforms import running

log = structlog.get_logger()


@dataclass
class Entry:
    """One document of a file, as far as it could be made."""

    place: str
    number: str = ""
    source: str = ""  # a hash of what the file says, which no edit to a transform or spec changes
    origin: str = ""  # and of its type and number, which tell it from the source's other results
    mark: str = ""  # a hash of where it is in the file and whom it is for
    passed_over: str | None = None  # what it is, if it is no document
    request: Request | None = None
    draft: Draft | None = None
    findings: list[Finding] = field(default_factory=list)  # any one refuses it

    @property
    def recipient(self) -> tuple[str, bool]:
        """The partner, and whether it is a test."""
        return (self.request.order.partner, self.request.test) if self.request else ("", False)

    @cached_property
    def content(self) -> str:
        """A hash of what the partner would read, however the file spelt it."""
        return _digest(self.draft.unsealed.type, self.draft.unsealed.body) if self.draft else ""


def entries_in(settings: Settings, outbox: Outbox, content: bytes, name: str = "") -> list[Entry]:
    """A file that cannot be read gives one entry, with no place. `name` is the outbox's."""
    try:
        items = _reshaped(settings, outbox, items_in(content, outbox, settings))
        return [entry for item in items for entry in _entries(settings, outbox, item, name)]
    except RecursionError:
        return [Entry("", findings=[Finding("it is nested too deeply")])]
    except CrossdockError as error:
        return [Entry("", findings=[Finding(str(error))])]


def _entries(settings: Settings, outbox: Outbox, item: Item, name: str) -> Iterator[Entry]:
    if item.passed_over:
        yield Entry(item.place, passed_over=item.passed_over)
        return
    if item.problem:
        yield Entry(item.place, findings=[Finding(item.problem)])
        return
    values = item.value if outbox.transform and isinstance(item.value, list) else [item.value]
    source, alike = _digest(name, outbox.partner, item.identity), Counter[object]()
    for index, value in enumerate(values, 1):
        entry = Entry(f"{item.place}, result {index}" if len(values) > 1 else item.place)
        try:
            (_from_edi if isinstance(value, Document) else _from_data)(entry, settings, outbox, value)
        except CrossdockError as error:
            entry.findings += [Finding(line.strip()) for line in str(error).splitlines()]
        except Exception as error:  # it would come again in every run, and hold up the other files
            log.exception("a document in an outbox met an unexpected error")
            entry.findings.append(Finding(f"Crossdock failed on it with {type(error).__name__}: please report this"))
        if entry.request:
            kind = entry.request.spec.file.document
            of_its_type, of_its_number = (entry.recipient, kind), (entry.recipient, kind, entry.number)
            alike.update([of_its_type, of_its_number])
            entry.source, entry.origin = source, _digest(source, kind, entry.number, alike[of_its_number])
            entry.mark = _digest(item.place, of_its_type, alike[of_its_type])[:12]
        yield entry


def _reshaped(settings: Settings, outbox: Outbox, items: list[Item]) -> list[Item]:
    """Each with the transform's result for its value."""
    if not outbox.transform:
        return items
    due = [
        at for at, one in enumerate(items) if not (one.problem or one.passed_over or isinstance(one.value, Document))
    ]
    program = settings.transforms[outbox.transform].program
    answers = running.run_all(program, [encode(items[at].value) for at in due], running.Budget())
    nothing = f"{outbox.transform} gives nothing for it: to leave a document out on purpose, give []"
    for at, answer in zip(due, answers, strict=True):
        if isinstance(answer, bytes):
            result = running.from_json(answer)
            items[at] = items[at]._replace(value=result, problem=nothing if result is None else None)
        else:
            items[at] = items[at]._replace(problem=str(answer))
    return items


def _from_data(entry: Entry, settings: Settings, outbox: Outbox, value: Any) -> None:
    entry.request = request = originating.requested(settings, _order(outbox, value))
    entry.number = _number_in(request)
    addressing = originating.addressing_of(settings.config, request)
    _finish(entry, settings, request, *attempt(request.spec, request.order.data, addressing))


def _from_edi(entry: Entry, settings: Settings, outbox: Outbox, document: Document) -> None:
    entry.request = request = finished_edi.requested(settings, outbox, document)
    unsealed, faults, entry.number = finished_edi.unwrap(settings.config, request, document)
    seal(unsealed, 1, 1, datetime.now(UTC))  # which raises if it holds one of the partner's delimiters
    _finish(entry, settings, request, unsealed, faults)


def _finish(
    entry: Entry, settings: Settings, request: Request, unsealed: OutboundDocument, faults: list[Issue]
) -> None:
    entry.findings += [Finding(issue.message, issue.field, issue.rule) for issue in faults]
    unsealed = with_partner_settings(settings.config, request.order.partner, unsealed)
    entry.draft = Draft(request, settings.specs, unsealed, sent_numbers.number_of(request.spec, unsealed))
    originating.require_way_out(settings.config, request.order.partner)


def _order(outbox: Outbox, value: Any) -> Order:
    order = order_of(value, outbox.partner, outbox.spec, test=outbox.test)
    if outbox.partner not in (None, order.partner) and not outbox.transform:
        raise CrossdockError(f"it names the partner {order.partner!r}, and this outbox is for {outbox.partner}")
    return order


def _number_in(request: Request) -> str:
    """The first of its spec's identifiers."""
    value: Any = request.order.data
    for name in next(iter(request.spec.file.identifiers), "").split("."):
        value = value[0] if isinstance(value, list) and value else value
        value = value.get(name) if isinstance(value, dict) else None
    return str(value).strip().replace("\0", "") if isinstance(value, str | int) else ""


def _digest(*parts: object) -> str:
    return sha256(encode(parts, order="sorted")).hexdigest()[:32]
