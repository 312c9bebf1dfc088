"""The tables and indexes that only the console needs."""

from sqlalchemy import Column, Index, Table, Text

from crossdock.records.schema import Moment, documents, key, metadata, needed, now, outbound, partial_index, serial

users = Table(
    "users", metadata, key("name"), needed("role"), needed("password_hash"), needed("created_at", Moment, default=now)
)

# Sessions and API tokens. Only a hash is kept, so a copy of the records lets nobody in.
passes = Table(
    "passes",
    metadata,
    key("sha256"),
    needed("holder"),
    Column("label", Text),  # a token's; a session has none
    Column("role", Text),  # where it gives less than its holder's
    needed("created_at", Moment, default=now),
    Column("expires_at", Moment),
    Index(None, "holder", "label", unique=True),
)

guesses = Table("guesses", metadata, serial(), needed("at", Moment), needed("name"), needed("address"))

# The order of every list, with all that a list is filtered by, so that a filter which matches little reads no rows.
Index(
    "documents_listed",
    *documents.c["received_at", "serial", "partner", "type", "status", "dispatch", "acknowledgement"],
)
documents.append_constraint(partial_index("duplicates_by_original", "duplicate_of", where="duplicate_of IS NOT NULL"))
Index("outbound_listed", *outbound.c["partner", "serial"])
