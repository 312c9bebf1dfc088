"""The tables. A change here needs a migration, and a test fails until it has one."""

from crossdock.records.schema.accounts import guesses, passes, users
from crossdock.records.schema.columns import Moment, metadata, now
from crossdock.records.schema.operations import alerts, events, former_keys, own_id, partner_ids, partner_keys
from crossdock.records.schema.received import (
    claims,
    contents,
    deliveries,
    documents,
    envelopes,
    identifiers,
    quarantine,
)
from crossdock.records.schema.sending import attempts, counters, outbound, pauses, releases, send_bodies, sends
from crossdock.records.schema.transports import poll_runs, polls, seen_files, uploads

__all__ = [
    "Moment",
    "alerts",
    "attempts",
    "claims",
    "contents",
    "counters",
    "deliveries",
    "documents",
    "envelopes",
    "events",
    "former_keys",
    "guesses",
    "identifiers",
    "metadata",
    "now",
    "outbound",
    "own_id",
    "partner_ids",
    "partner_keys",
    "passes",
    "pauses",
    "poll_runs",
    "polls",
    "quarantine",
    "releases",
    "seen_files",
    "send_bodies",
    "sends",
    "uploads",
    "users",
]
