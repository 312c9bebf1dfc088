"""Templates, and how values are written in them. Everything is escaped."""

import re
from datetime import datetime
from decimal import Decimal
from typing import Any
from urllib.parse import quote, urlencode

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup
from msgspec import json

from console.views.advice import ADVICE
from console.web import times
from console.web.calls import Call
from console.web.summary import spaced
from crossdock.acts.requests import new_id
from crossdock.assessment.plan import CAUSES
from crossdock.bills.rules import SAYS
from crossdock.config.values import Address
from crossdock.monitoring.conditions import Kind
from crossdock.records.schema import now
from crossdock.records.totals import AMOUNT

MOST_JSON = 150_000  # characters on a page
PROBLEM = web.ResponseKey("problem", str)  # of a refusal, by which `mistakes` brings its form back

_TONES = {
    "good": ("accepted", "approved", "dispatched", "sent", "done", "valid"),
    "warn": ("review", "accepted_with_errors", "overdue", "waiting", "warning", "not yet valid", "expiring"),
    "bad": ("not done", "failed", "rejected", "error", "expired", "unusable"),
    "busy": ("pending", "received", "awaited"),
}
_CAN_WAIT = (
    Kind.PAUSED,
    Kind.REVIEW,
    Kind.APPROVAL,
    Kind.OWED,
    Kind.SEND_DELAYED,
    Kind.DISPATCH_DELAYED,
    Kind.ACCEPTED_WITH_ERRORS,
    Kind.OVERDUE,
    Kind.UNANSWERED,
    Kind.UNMATCHED,
    Kind.UNCOLLECTED,
    Kind.QUARANTINE,
    Kind.SILENT,
    Kind.CERTIFICATE,
)
# Characters that would hide themselves, or turn the text around them back to front.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def render(call: Call | None, template: str, *, status: int = 200, **values: Any) -> web.Response:
    text = _TEMPLATES.get_template(f"{template}.html").render(call=call, **values)
    response = web.Response(text=_UNSEEN.sub("\ufffd", text), status=status, content_type="text/html")
    if template == "problem":
        response[PROBLEM] = values["problem"]
    return response


def url(path: str, *parts: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value}
    return "/".join([path, *(quote(part, safe="") for part in parts)]) + (f"?{urlencode(given)}" if given else "")


def _workflow_url(call: Call, workflow_id: str) -> str:
    config = call.settings.config
    host, port = config.listen.temporal_ui
    address = Address(call.request.url.host or host, port) if host in ("0.0.0.0", "::") else Address(host, port)
    base = str(config.temporal.ui or f"http://{address}").rstrip("/")
    return url(f"{base}/namespaces", config.temporal.namespace, "workflows", workflow_id)


def _tone(state: str) -> str:
    if isinstance(state, Kind):
        return "warn" if state in _CAN_WAIT else "bad"
    return next((tone for tone, states in _TONES.items() if state in states), "quiet")


@pass_context
def _local(context: Context, moment: datetime) -> datetime:
    return moment.astimezone(times.zone_of(context["call"]))


@pass_context
def _time(context: Context, moment: datetime, seconds: bool = False) -> str:
    return times.written(moment, times.zone_of(context["call"]), seconds)


@pass_context
def _commands(context: Context, text: str) -> Markup:
    """Our own messages put commands in backticks, and times in UTC."""
    call = context.get("call")
    parts = enumerate((times.rewritten(text, times.zone_of(call)) if call else text).split("`"))
    return Markup().join(Markup("<code>%s</code>") % part if index % 2 else part for index, part in parts)


def _numbered(text: str, numbers: dict[str, str | None]) -> str:
    """A note names other documents by their ids, and a clerk knows them by their numbers."""
    return re.sub(r"[\w-]+", lambda word: (numbers.get(word[0]) or "")[:40] or word[0], text)


def _amount(value: str | Decimal | None) -> str:
    if isinstance(value, str) and not AMOUNT.fullmatch(value):
        return value
    return "" if value is None else f"{Decimal(value):,f}"


def _ago(moment: datetime) -> str:
    seconds = (now() - moment).total_seconds()
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if count := int(abs(seconds) // length):
            return f"{_counted(count, unit)} ago" if seconds > 0 else f"in {_counted(count, unit)}"
    return "just now"


def _lasting(seconds: int) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return _counted(round(seconds / length), unit)
    return _counted(seconds, "second")


def _counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def _indented(data: object) -> str:
    text = json.format(json.encode(data)).decode()
    return text if len(text) <= MOST_JSON else text[:MOST_JSON].rpartition("\n")[0] + "\n… the rest is left out here"


_TEMPLATES = Environment(
    loader=PackageLoader("console.web"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=lambda value: "" if value is None else value,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(new_id=new_id, url=url, workflow_url=_workflow_url, causes=CAUSES, advice=ADVICE, rules=SAYS)
_TEMPLATES.globals.update(zone_of=times.zone_of)
_TEMPLATES.filters.update(
    amount=_amount,
    change=lambda value: f"{Decimal(value):+,f}" if Decimal(value) else value,
    ago=_ago,
    local=_local,
    time=_time,
    counted=_counted,
    lasting=_lasting,
    numbered=_numbered,
    words=lambda name: spaced(name).capitalize(),
    indented=_indented,
    number="{:,}".format,
    sentence=lambda text: text[:1].upper() + text[1:],
    tone=_tone,
    commands=_commands,
)
