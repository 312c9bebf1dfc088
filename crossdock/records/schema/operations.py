"""Who the partners are, what operators have done, and what they should look at."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Table,
    Text,
)

from crossdock.records.schema.columns import Moment, key, metadata, needed, serial

# Every interchange id that a partner has ever had.
partner_ids = Table("partner_ids", metadata, key("qualifier"), key("id"), needed("partner"), needed("since", Moment))

# One row: the first of our own ids, which stands in the business key of a document that names no receiver.
own_id = Table("own_id", metadata, key("id"))

# The keys in the configuration that was last applied.
partner_keys = Table("partner_keys", metadata, key("key"))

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
    needed("done", Boolean),  # false: it was asked for and refused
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
