"""What goes out."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
)

from crossdock.records.schema.columns import Compressed, Moment, key, metadata, needed, partial_index, serial

# A document released to a destination. The workflow named as its `driver` packs it into a send.
releases = Table(
    "releases",
    metadata,
    key("document"),
    key("destination"),
    key("driver"),
    Column("send", Text),
    needed("released_at", Moment),
    needed("withdrawn", Boolean),  # from a send that failed, by rejection or by a new release
    needed("version", Integer, server_default="1"),
    Column("awaited", Boolean),  # false: the document's turnaround does not wait for this destination
    Column("part", LargeBinary),  # what the destination's transform made of the document
    Index(None, "send", "driver", "destination"),
)

sends = Table(
    "sends",
    metadata,
    serial(),
    needed("id", unique=True, index=True),  # the idempotency key
    Column("delivery", Text, index=True),
    needed("driver"),
    needed("purpose"),
    needed("endpoint"),  # a destination for a dispatch, and otherwise a partner
    Column("outbound", Text),
    needed("content_type"),
    needed("path"),
    needed("memo", JSON),  # what an attempt must find again after a crash
    needed("state"),  # pending, then sent, or failed and perhaps abandoned
    needed("attempts", Integer),
    needed("allowed_attempts", Integer),
    Column("due_at", Moment),  # null: at once
    Column("last_error", Text),
    needed("in_doubt", Boolean, server_default="0"),  # some attempt has begun, and was not plainly refused
    needed("queued_at", Moment),
    partial_index("sends_by_outbound", "outbound", where="outbound IS NOT NULL"),
    partial_index("sends_not_sent", "driver", "purpose", "endpoint", where="state <> 'sent'"),
)

send_bodies = Table("send_bodies", metadata, key("send"), needed("body", Compressed))

attempts = Table(
    "attempts", metadata, serial(), needed("send", index=True), needed("at", Moment), Column("error", Text)
)

# What we have written for a partner. Its id says what it answers, so nothing is answered twice.
outbound = Table(
    "outbound",
    metadata,
    serial(),
    needed("id", unique=True, index=True),
    needed("partner"),
    Column("delivery", Text, index=True),
    needed("purpose"),
    needed("standard"),
    needed("type"),
    needed("test", Boolean),
    needed("interchange_control", BigInteger),
    Column("group_control", BigInteger),
    needed("group_type"),
    Column("request", Text),  # a hash of the JSON that it was written from, where a user gave that
    needed("filename"),
    needed("data", Compressed),
    needed("state"),  # pending, sent or failed
    needed("created_at", Moment),
    Column("mailbox", Text),  # the partner whose /outbound it lies in
    Column("collected_at", Moment),
    Column("verdict", Text),  # the partner's latest, as a `Verdict`; null if none is expected
    Column("verdict_within", BigInteger),  # the seconds that the partner has, from when it is delivered
    Column("verdict_due_at", Moment),
    Column("verdict_at", Moment),
    Column("verdict_reason", Text),
    Column("verdict_in", Text),  # the partner's acknowledgement
    Column("accepted_at", Moment),  # which stays, whatever the partner says of a repeat
    # A hash of its invoice or shipment number. Empty if it has none, and null until its bytes have been read for it.
    Column("number_key", Text, server_default=""),
    # Where several documents share an interchange: the id of the first, whose `data` and sends are those of them all.
    Column("interchange", Text),
    needed("document_control", Integer, server_default="1"),
    Column("number", Text),
    Column("subject", Text),
    Column("kind", Text),
    partial_index("outbound_shared", "interchange", where="interchange IS NOT NULL"),
    Index(None, "partner", "number_key"),
    Index(None, "partner", "interchange_control"),
    Index("outbound_listed", "partner", "serial"),
    Index(None, "partner", "group_control"),
    partial_index("outbound_by_time", "partner", "created_at", "type", where="purpose <> 'acknowledgement'"),
    partial_index("outbound_by_verdict_verdict_at", "verdict", "verdict_at", where="verdict IS NOT NULL"),
    partial_index("outbound_uncollected", "mailbox", "filename", where="mailbox IS NOT NULL AND collected_at IS NULL"),
)

outbox_documents = Table(
    "outbox_documents",
    metadata,
    key("outbound"),
    key("origin"),
    needed("content", index=True),
    needed("source", index=True),
    needed("number"),
    needed("last_file_failed", Boolean),
)

outbox_files = Table(
    "outbox_files", metadata, needed("file", index=True), needed("run"), needed("name"), needed("marks")
)

outbox_failures = Table("outbox_failures", metadata, key("outbox"), key("name"), needed("reason"), needed("at", Moment))

counters = Table("counters", metadata, key("partner"), key("name"), needed("last", BigInteger))

# Workflows that have ended at an error which trying again would not cure.
stoppages = Table("stoppages", metadata, key("driver"), needed("subject"), needed("reason"), needed("at", Moment))

# While it has a row, nothing is numbered or sent.
pauses = Table("pauses", metadata, key("reason"))
