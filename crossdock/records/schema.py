"""The tables. A change here needs a migration, and a test fails until it has one."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    text,
)

metadata = MetaData(naming_convention={"ix": "%(table_name)s_by_%(column_0_N_name)s", "pk": "%(table_name)s_key"})


class Moment(TypeDecorator[datetime]):
    """An instant, kept in UTC."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


def serial() -> Column[int]:
    """The order in which rows were written."""
    return Column("serial", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)


def needed(name: str, kind: Any = Text, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def key(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def partial_index(name: str, *columns: str, where: str) -> Index:
    """For the few rows that wait for something, so that the many which do not cost nothing."""
    return Index(name, *columns, sqlite_where=text(where), postgresql_where=text(where))


deliveries = Table(
    "deliveries",
    metadata,
    key("id"),
    needed("workflow_id"),
    needed("transport"),
    needed("partner"),  # whose connection it came over
    needed("key"),
    needed("sha256"),
    needed("size", BigInteger),
    Column("content_type", Text),
    Column("filename", Text),
    Column("receipt", LargeBinary),  # the first answer, where a transport has one to repeat
    needed("repeats", Integer, default=0),
    needed("status", default="received"),  # then done, or failed and perhaps dismissed
    Column("error", Text),
    Column("documents", Integer),  # null until all of them are recorded
    needed("received_at", Moment, index=True),
    needed("progressed_at", Moment),
    Column("pruned_at", Moment),  # when its bytes and its documents' content were removed
    Index(None, "partner", "received_at"),
    partial_index("deliveries_not_done", "status", "progressed_at", where="status <> 'done'"),
)

# The headers around a group's documents. Group 0 stands for an interchange that asked for a TA1.
envelopes = Table(
    "envelopes",
    metadata,
    key("delivery"),
    key("interchange", Integer),
    key("group", Integer),
    needed("headers", LargeBinary),
    Column("answered_by", Text),
)

documents = Table(
    "documents",
    metadata,
    serial(),
    needed("id", unique=True, index=True),
    needed("delivery"),
    needed("interchange", Integer),
    needed("group", Integer),
    needed("received_at", Moment),
    needed("standard"),
    needed("type"),
    needed("control"),
    needed("version"),
    needed("sender"),
    needed("test", Boolean),
    needed("fingerprint"),
    # From here on, what the latest decision found.
    Column("partner", Text),
    Column("spec", Text),
    needed("basis"),
    Column("business_key", Text),
    Column("number", Text),
    Column("kind", Text),
    Column("total", Text),
    Column("currency", Text),
    needed("valid", Boolean),
    needed("conformance_checked", Boolean),
    needed("conformant", Boolean),
    needed("status"),
    Column("cause", Text),
    Column("note", Text),
    Column("duplicate_of", Text),
    Column("related_to", Text),  # the bill that it repeats, or the copy that superseded it
    needed("has_claims", Boolean),
    needed("answer"),
    needed("wants_answer", Boolean),
    needed("dispatch"),
    needed("acknowledgement"),
    Column("turnaround", Text),  # the type that it is to be answered with
    needed("reply"),  # that answer is none, due by itself, owed until an operator says so, or written
    Index(None, "delivery", "interchange", "group"),
    Index(None, "partner", "received_at"),
    partial_index("held_by_delivery", "delivery", "cause", "partner", where="status = 'review'"),
    partial_index("replies_waiting", "delivery", where="reply IN ('due', 'owed')"),
    partial_index("acknowledgements_owed", "delivery", where="acknowledgement = 'none' AND wants_answer"),
    partial_index("held_by_fingerprint", "fingerprint", where="status = 'review'"),
    partial_index("held_by_business_key", "business_key", where="status = 'review'"),
)

# Apart from `documents`, so that lists and totals read narrow rows.
contents = Table(
    "contents",
    metadata,
    key("document"),
    needed("text", LargeBinary),
    Column("data", LargeBinary),
    Column("issues", LargeBinary),
)

# What a search finds a document by, in lower case.
identifiers = Table("identifiers", metadata, key("value"), key("document"), sqlite_with_rowid=False)

# This table's key is what stops a bill being paid twice, however many workers race. A claim has rank 0,
# unless an operator released its document in spite of another's.
claims = Table(
    "claims",
    metadata,
    key("partner"),
    key("test", Boolean),
    key("key"),
    key("rank", Integer),
    needed("document"),
    sqlite_with_rowid=False,
)

# A document let go to a destination. The workflow named as its `driver` packs it into a send.
releases = Table(
    "releases",
    metadata,
    key("document"),
    key("destination"),
    key("driver"),
    Column("send", Text),
    needed("released_at", Moment, default=now),
    needed("withdrawn", Boolean, default=False),  # from a send that failed, by rejection or by a new release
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
    Column("outbound", Text, index=True),
    needed("content_type"),
    needed("path"),
    needed("memo", JSON, default=dict),  # what an attempt must find again after a crash
    needed("state", default="pending"),  # then sent, or failed and perhaps abandoned
    needed("attempts", Integer, default=0),
    needed("allowed_attempts", Integer),
    Column("due_at", Moment),  # null: at once
    Column("last_error", Text),
    needed("queued_at", Moment),
    partial_index("sends_not_sent", "driver", "purpose", "endpoint", where="state <> 'sent'"),
)

send_bodies = Table("send_bodies", metadata, key("send"), needed("body", LargeBinary))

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
    needed("data", LargeBinary),
    needed("state"),  # pending, sent or failed
    needed("created_at", Moment),
    Column("mailbox", Text),  # the partner whose /outbound it lies in
    Column("collected_at", Moment),
    Column("verdict", Text),  # the partner's: awaited, overdue, accepted or rejected; null if none is expected
    Column("verdict_due_at", Moment),
    Column("verdict_at", Moment),
    Column("verdict_reason", Text),
    Column("verdict_in", Text),  # the partner's acknowledgement
    Index(None, "partner", "interchange_control"),
    Index(None, "partner", "group_control"),
    Index(None, "verdict", "verdict_at"),
    partial_index("outbound_uncollected", "mailbox", where="mailbox IS NOT NULL AND collected_at IS NULL"),
)

counters = Table("counters", metadata, key("partner"), key("name"), needed("last", BigInteger))

# While it has a row, nothing is numbered or sent.
pauses = Table("pauses", metadata, key("reason"))

# Messages that were refused. They claim no key, and are kept with all that is needed to try them again.
quarantine = Table(
    "quarantine",
    metadata,
    key("id"),
    needed("transport"),
    Column("partner", Text),
    Column("key", Text),
    needed("reason"),
    needed("headers", JSON),
    needed("sha256"),
    needed("size", BigInteger),
    needed("repeats", Integer, default=0),
    needed("received_at", Moment, index=True),
    Column("resolved_at", Moment),
    Column("delivery", Text),  # the one that holds its key, or that it became
)

# Every interchange id that a partner has ever had.
partner_ids = Table(
    "partner_ids", metadata, key("qualifier"), key("id"), needed("partner"), needed("since", Moment, default=now)
)

# Keys that partners had before they were renamed.
former_keys = Table("former_keys", metadata, key("key"))

# What happened to a delivery or document after its first verdict: who did what, when and why.
events = Table(
    "events",
    metadata,
    serial(),
    needed("at", Moment),
    Column("delivery", Text, index=True),
    Column("document", Text, index=True),
    needed("actor"),
    needed("action"),
    needed("detail"),
    Column("note", Text),
    Column("command", Text, index=True),
    needed("done", Boolean, default=True),  # false: it was asked for and refused
)

# What needs a person now. A row goes when its cause does, so that the same trouble can be told again.
alerts = Table(
    "alerts",
    metadata,
    key("key"),
    needed("kind"),
    Column("partner", Text),
    needed("text"),
    Column("subject", Text),  # the id of the record that it is about
    needed("raised_at", Moment),
    needed("told", JSON, default=list),  # the channels that have carried it
    Column("telling_until", Moment),  # a worker's lease on telling it
)
