"""What `send` would write and say, with no control number used and nothing stored."""

import re
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import Connection

from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.records import counters
from crossdock.records.schema import now
from crossdock.sending import originating, sent_numbers
from crossdock.sending.addressing import with_partner_settings
from crossdock.sending.composing import attempt
from crossdock.sending.originating import Draft, Order, Request
from crossdock.site import Settings
from crossdock.syntax.charsets import decode
from crossdock.syntax.outgoing import OutboundDocument, seal, without_passwords
from crossdock.syntax.writer import UnwritableError


class Finding(Struct, frozen=True):
    message: str
    field: str | None = None  # in the JSON, as it was given
    rule: str | None = None  # of a guide


class DryRun(Struct, kw_only=True):
    text: str  # the interchange, under the control numbers that come next. Empty if none can be written
    charset: str  # in which it would be sent
    findings: list[Finding]  # each of which would refuse it
    test: bool
    repeats: str | None = None  # the id of what was written for this key before, so that nothing would be sent


class Trial(NamedTuple):
    request: Request
    draft: Draft | None
    findings: list[Finding]


def write(settings: Settings, order: Order) -> Trial:
    """The slow part, which needs no records."""
    config, request = settings.config, originating.requested(settings, order)
    try:
        unsealed, faults = attempt(request.spec, order.data, originating.addressing_of(config, request))
    except UnwritableError as error:
        return Trial(request, None, [Finding(line, _field_in(line, order)) for line in str(error).splitlines()])
    findings = [Finding(issue.message, issue.field, issue.rule) for issue in faults]
    try:
        unsealed = with_partner_settings(config, order.partner, unsealed)
        originating.require_way_out(config, order.partner)
    except CrossdockError as error:
        findings.append(Finding(str(error)))
    number = sent_numbers.number_of(request.spec, unsealed)
    return Trial(request, Draft(request, settings.specs, unsealed, number), findings)


def text_of(unsealed: OutboundDocument) -> str:
    """For a preview that has no records: with control numbers of 1, and passwords masked."""
    return decode(without_passwords(seal(unsealed, 1, 1, now())), unsealed.addressing.charset)[0]


def _field_in(message: str, order: Order) -> str | None:
    """A message about data that cannot be written begins with its field, if it is about one."""
    found = re.match(r"(\w+)(?:\[\d+\]|\.\w+)*", message)
    return found[0] if found and found[1] in order.data else None


def judge(connection: Connection, config: Config, trial: Trial) -> DryRun:
    request, draft, findings = trial
    text, charset = "", "utf-8"
    if draft:
        numbers = counters.upcoming(connection, request.order.partner)
        sealed = seal(draft.unsealed, numbers["interchange"], numbers["group"], now())
        text, charset = decode(without_passwords(sealed), draft.unsealed.addressing.charset)
    try:
        if repeat := originating.repeat_of(connection, config, request):
            return DryRun(text=text, charset=charset, findings=[], test=request.test, repeats=repeat.written.id)
    except CrossdockError as error:
        findings = [*findings, Finding(str(error))]
    others = originating.with_same_number(connection, draft) if draft and not request.order.force else []
    if draft and (problem := originating.objection(draft, others)):
        findings = [*findings, Finding(problem)]
    return DryRun(text=text, charset=charset, findings=findings, test=request.test)
