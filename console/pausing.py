"""Pausing and resuming a destination or a partner's outbound, from the command line or the console."""

from contextlib import suppress

from temporalio.client import Client

from activities.starting import wake_lanes
from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.records import recipients
from crossdock.records.recipients import Recipient
from crossdock.site import Site


def recipients_in(config: Config) -> list[Recipient]:
    partners = [Recipient(partner=key) for key, partner in config.partners.items() if partner.outbound]
    return [*(Recipient(destination=name) for name in config.destinations), *partners]


def recipient_named(config: Config, name: str, others: list[Recipient] | None = None) -> Recipient:
    """`destination:NAME` or `partner:NAME` tells apart two of one name. `others` have left the configuration."""
    found = {one for one in (*recipients_in(config), *(others or ())) if name in (one.name, one.full_name)}
    if len(found) == 1:
        return found.pop()
    if found:
        raise CrossdockError(f"a destination and a partner have this name: say destination:{name} or partner:{name}")
    key = name.removeprefix("partner:")
    if key in config.partners:
        way_out = config.way_out(key)
        why = f"is sent to through {way_out[0]}, so name that" if way_out else "has no `outbound` in crossdock.yaml"
        raise CrossdockError(f"partner {key} {why}")
    raise CrossdockError(f"there is no destination or partner {name[:100]!r}: `crossdock queues` lists them")


async def pause(site: Site, name: str, actor: str, note: str) -> str:
    """Gives a sentence for the operator."""
    recipient = recipient_named(await site.config(), name)
    if not await site.records.write(recipients.pause, recipient, actor, note):
        return f"The {recipient.kind} {recipient.name} is paused already."
    return f"The {recipient.kind} {recipient.name} is paused. What is for it waits, and uses no attempts."


async def resume(site: Site, temporal: Client, name: str, actor: str, note: str) -> str:
    states = await site.records.read(recipients.states)
    recipient = recipient_named(await site.config(), name, [one for one, state in states.items() if state.paused_at])
    if not await site.records.write(recipients.resume, recipient, actor, note):
        return f"The {recipient.kind} {recipient.name} is not paused."
    with suppress(RuntimeError):  # from a client that has never connected. The sweeper wakes them then
        await wake_lanes(temporal, site, recipient.name)
    return f"Sends to the {recipient.kind} {recipient.name} go on."
