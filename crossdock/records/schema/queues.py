"""Why a send waits: for its turn, for a pause to end, or for an outage to."""

from sqlalchemy import BigInteger, Column, Index, Table, Text

from crossdock.records.schema.columns import Moment, key, metadata, needed, partial_index

# A document's place among those on its subject, until it has reached a destination or a partner.
places = Table(
    "places",
    metadata,
    key("document"),
    key("destination"),  # empty for a document of ours
    key("driver"),  # of its release
    key("subject"),
    needed("partner"),
    needed("at", Moment),
    needed("serial", BigInteger),
    Column("send", Text),
    Index(None, "subject", "partner", "destination", "at", "serial"),
    partial_index("places_by_send", "send", where="send IS NOT NULL"),
    sqlite_with_rowid=False,
)

# Lanes whose workflows sleep until they are signalled, or until this time. They are not stuck.
parked_lanes = Table(
    "parked_lanes",
    metadata,
    key("driver"),
    key("purpose"),
    key("endpoint"),
    needed("until", Moment),
    Column("unread", Text),  # the earlier delivery whose reading it waits for
    partial_index("parked_lanes_by_unread", "unread", where="unread IS NOT NULL"),
)

# A row is about a destination or a partner, and the other column is empty.
recipients = Table(
    "recipients",
    metadata,
    key("destination"),
    key("partner"),
    Column("paused_at", Moment),
    Column("paused_by", Text),
    Column("note", Text),
    Column("retry_after", Moment),  # it has asked to be sent nothing before this
    Column("down_since", Moment),  # a send failed for good then, and none has been delivered since
)
