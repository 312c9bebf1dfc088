"""Asynchronous MDNs: those that we owe, and those that partners post to us."""

import asyncio
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from crossdock.as2 import mdn
from crossdock.as2.errors import As2Error, shown
from crossdock.as2.headers import bare
from crossdock.as2.mime import Entity
from crossdock.config.site import Config
from crossdock.endpoints.as2 import send_named_by, weigh
from crossdock.records import sends
from crossdock.records.sends import Purpose, Send
from crossdock.runtime import workflow_ids
from crossdock.sending import outcomes
from crossdock.sending.issuing import KEEP_TRYING
from crossdock.site import Site
from edge.gateway import Gateway


def may_post(config: Config, partner: str, url: str) -> bool:
    """No signature covers the URL that a message names, so it counts only if the configuration names it too."""
    settings = config.partners[partner].inbound.as2
    return bool(settings and settings.receipts.allows(url))


async def owe(
    gateway: Gateway,
    config: Config,
    partner: str,
    url: str,
    answer: Entity,
    subject: str,
    occasion: int,
    delivery: str | None = None,
) -> None:
    """Once this returns, the MDN will be posted. `subject` is the id of a delivery or a quarantine record."""
    settings = config.partners[partner].inbound.as2
    assert settings, "the URL was found in it"
    send = Send(
        id=f"{subject}-mdn{occasion}",
        delivery=delivery,
        driver=workflow_ids.send_workflow(subject, f"mdn{occasion}"),
        purpose=Purpose.RECEIPT,
        endpoint=partner,
        content_type=answer.media_type,
        path="",
        memo={"url": url},
        allowed_attempts=settings.receipts.attempts or KEEP_TRYING // settings.receipts.retry_every + 1,
    )
    await gateway.site.records.write(_add_once, send, bytes(answer))
    await gateway.start_sends(send.driver)


async def take_mdn(site: Site, config: Config, message: Entity, at: datetime) -> Send:
    """Take a partner's word on a message of ours, however late it comes and however often."""
    original = mdn.original_id(message)
    name = send_named_by(original)
    send = await site.records.read(sends.find, name) if name.isprintable() else None
    if send is None or bare(send.memo.get("message_id", "")) != original:
        raise As2Error(f"it is an MDN for {shown(original)}, which is no message of ours")
    facts, failure = await asyncio.to_thread(weigh, site, config, send, message, at)
    await site.records.write(_confirm, send, facts, failure)
    return send


def _add_once(connection: Connection, send: Send, body: bytes) -> None:
    if sends.find(connection, send.id) is None:
        sends.add(connection, [(send, body)])


def _confirm(connection: Connection, send: Send, facts: dict[str, Any], failure: str | None) -> None:
    latest = sends.find(connection, send.id)
    if latest and latest.state != "sent":
        sends.remember(connection, send.id, latest.memo | facts)
        outcomes.confirm(connection, latest, failure)
