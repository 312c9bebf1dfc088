"""A partner's scorecard, for the API and its page."""

from console.web.calls import Call, found
from console.web.queries import One
from crossdock.records import scorecard
from crossdock.records.schema import now


class Scored(One, frozen=True):
    span: scorecard.Span = "month"


async def get_scorecard(call: Call, asked: Scored) -> scorecard.Scorecard:
    """A partner's answers on time, rejections and held bills."""
    partner = found(call.settings.config.partners.get(asked.id), "partner", asked.id)
    moment = now().astimezone(call.settings.config.organization.time_zone)
    return await call.records.read(scorecard.of_partner, asked.id, partner.expects, asked.span, moment)
