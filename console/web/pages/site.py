"""The pages about the site as a whole: the overview, partners and control totals."""

from math import ceil

from aiohttp import web
from msgspec.structs import replace

from console.views import overview
from console.web import queries, scorecards
from console.web.calls import Call, handler
from console.web.rendering import render
from crossdock.records.schema import now
from crossdock.records.scorecard import Span


class _PartnerPage(queries.Addressed, frozen=True):
    span: Span = "month"


async def home(call: Call) -> web.Response:
    asked = call.asked(queries.Lately)
    found = await queries.get_overview(call, asked)
    return render(call, "overview", overview=found, asked=asked, top=_axis(max(one.received for one in found.traffic)))


async def partners(call: Call) -> web.Response:
    health = await queries.list_partners(call, queries.Asked())
    return render(call, "partners", partners=health, certificates=overview.certificates_of(call.settings.config, now()))


async def partner(call: Call) -> web.Response:
    asked = call.asked(_PartnerPage)
    dossier = await queries.get_partner(call, asked)
    health = next(one for one in await queries.list_partners(call, queries.Asked()) if one.partner == asked.id)
    card = await scorecards.get_scorecard(call, scorecards.Scored(asked.id, asked.span))
    tops = [_axis(max(sum(bucket.counts.values()) for bucket in one.buckets)) for one in card.measures]
    return render(call, "partner", dossier=dossier, health=health, asked=asked, scorecard=card, tops=tops)


async def report(call: Call) -> web.Response:
    asked, today = call.asked(queries.InPeriod), now().astimezone(call.settings.config.organization.time_zone).date()
    if not call.request.query:
        asked = replace(asked, since=str(today.replace(day=1)), until=str(today))
    return render(call, "report", totals=await queries.get_report(call, asked), asked=asked)


def _axis(greatest: int) -> int:
    """A round number at or above it, whose half is whole too."""
    step = max(2, int(10 ** (len(str(greatest)) - 1)))
    return max(step, ceil(greatest / step) * step)


ROUTES = [
    web.get("/", handler(home)),
    web.get("/partners", handler(partners)),
    web.get("/partners/{id}", handler(partner)),
    web.get("/report", handler(report)),
]
