"""What came in, and what was decided of it."""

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
    partial_index("deliveries_unread", "received_at", where="documents IS NULL AND status = 'received'"),
)

# What a delivery's containers held. An attachment's bytes are in the raw store.
members = Table(
    "members",
    metadata,
    key("delivery"),
    key("number", Integer),
    needed("name"),
    needed("kind"),  # document, attachment or error
    needed("size", BigInteger),
    Column("media_type", Text),
    Column("error", Text),
    needed("restricted", Boolean),
    Column("sha256", Text),  # of an attachment, until its delivery is pruned
    partial_index("members_by_sha256", "sha256", where="sha256 IS NOT NULL"),
)

# The headers around a group's documents. Group 0 stands for an interchange that asked for a TA1.
envelopes = Table(
    "envelopes",
    metadata,
    key("delivery"),
    key("interchange", Integer),
    key("group", Integer),
    needed("headers", Compressed),
    Column("answered_by", Text),
    Column("partner", Text),  # who is owed this TA1, since a replay found the sender
    partial_index("ta1s_owed", "delivery", where="partner IS NOT NULL"),
    partial_index("envelopes_by_answer", "answered_by", where="answered_by IS NOT NULL"),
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
    Column("other_claims", Text),  # its business keys by other versions of its spec, with spaces between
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
    needed("data_version", Integer, server_default="1"),  # which of its `versions` the record shows
    needed("revision", Integer, server_default="0"),  # counts what has been done to it since it arrived
    Column("revised_by", Text),  # the act that did the last of that
    Column("rule", Text),
    Column("purpose", Text),
    Column("effect", Text),
    Column("adjusts", Text),
    Column("chain", Text),
    Column("net_change", Text),
    Column("subject", Text),  # what it keeps its order within, such as `load:77`
    Index(None, "delivery", "interchange", "group"),
    Index(None, "partner", "received_at"),
    # The order of every list, with all that a list is filtered by, so that a filter which matches little reads no rows.
    Index("documents_listed", "received_at", "serial", "partner", "type", "status", "dispatch", "acknowledgement"),
    partial_index(
        "documents_not_accepted",
        *("status", "received_at", "serial", "partner", "type", "dispatch", "acknowledgement"),
        where="status <> 'accepted'",
    ),
    partial_index("duplicates_by_original", "duplicate_of", where="duplicate_of IS NOT NULL"),
    partial_index("held_by_delivery", "delivery", "cause", "partner", where="status = 'review'"),
    partial_index("replies_waiting", "delivery", where="reply IN ('due', 'owed')"),
    partial_index("acknowledgements_owed", "delivery", where="acknowledgement = 'none' AND wants_answer"),
    partial_index("held_by_fingerprint", "fingerprint", where="status = 'review'"),
    partial_index("held_by_business_key", "business_key", where="status = 'review'"),
    partial_index("bills_by_chain", "chain", where="chain IS NOT NULL"),
    partial_index(
        "bills_stopped", "received_at", "test", "effect", "currency", "status", "total", where="rule IS NOT NULL"
    ),
)

# Apart from `documents`, so that lists and totals read narrow rows.
contents = Table(
    "contents",
    metadata,
    key("document"),
    needed("text", Compressed),
    Column("data", Compressed),
    Column("issues", LargeBinary),
    Column("bill", LargeBinary),  # what it is compared with other bills by, which pruning leaves
)

# Every mapped object of a document that has had more than one since it was released.
versions = Table(
    "versions",
    metadata,
    key("document"),
    key("number", Integer),
    Column("spec", Text),
    Column("total", Text),
    Column("currency", Text),
    Column("data", LargeBinary),
    needed("made_at", Moment),
)

# What a search finds a document by, in lower case.
identifiers = Table("identifiers", metadata, key("value"), key("document"), sqlite_with_rowid=False)

# The orders, loads and invoices that a document names, whether it was received or sent. Pruning leaves these.
ties = Table(
    "ties",
    metadata,
    key("number"),
    key("partner"),  # empty where the sender is unknown
    key("test", Boolean),
    key("kind"),
    key("document"),
    needed("text"),
    needed("main", Boolean),
    needed("several", Boolean),
    Index(None, "document"),
    sqlite_with_rowid=False,
)

# The rows of `documents` and of `outbound`, up to this serial, that were stored before there were ties.
untied = Table("untied", metadata, key("records"), needed("through", BigInteger))

# This table's key is what stops a bill being paid twice, however many workers race. A claim has rank 0,
# unless an operator released its document in spite of another's.
claims = Table(
    "claims",
    metadata,
    key("key"),  # first, so that no plan can go through all of a partner's claims in search of it
    key("partner"),
    key("test", Boolean),
    key("rank", Integer),
    needed("document"),
    sqlite_with_rowid=False,
)

# Where look-alikes and originals are sought. Only a bill that is released, or held and payable, has rows.
bill_keys = Table(
    "bill_keys",
    metadata,
    key("key"),
    key("partner"),  # empty for a key that is sought across partners
    key("test", Boolean),
    key("precedence", Integer),  # under a crowded key, only the highest are read
    key("document"),
    sqlite_with_rowid=False,
)

# Documents that a site of format 1 stored, up to this serial, whose bills have yet to be filed.
unfiled = Table("unfiled", metadata, key("through", BigInteger))

# The versions of specs under which a partner's claims were made. Its new documents are checked under them all.
claim_specs = Table(
    "claim_specs",
    metadata,
    key("partner"),
    key("standard"),
    key("type"),
    key("spec"),
    key("signature"),  # empty in a site of format 1, until it is first opened
    key("receiver"),  # our id that stood in the key, where the document named none
)

spec_versions = Table("spec_versions", metadata, key("signature"), needed("source", LargeBinary))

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
