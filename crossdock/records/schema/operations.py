"""Who the partners are, what operators have done, and what they should look at."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Integer,
    Table,
    Text,
)

from crossdock.records.schema.columns import Moment, key, metadata, needed, partial_index, serial

# Every interchange id that a partner has ever had.
partner_ids = Table("partner_ids", metadata, key("qualifier"), key("id"), needed("partner"), needed("since", Moment))

# One row: the first of our own ids, which stands in the business key of a document that names no receiver.
own_id = Table("own_id", metadata, key("id"))

# The keys in the configuration that was last applied.
partner_keys = Table("partner_keys", metadata, key("key"))

# Keys that partners had before they were renamed.
former_keys = Table("former_keys", metadata, key("key"))

# Since when each of a partner's `expects` has been in the configuration. What is older raises no alert.
expectations = Table("expectations", metadata, serial(), needed("partner"), needed("key"), needed("since", Moment))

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
    Column("override", Text),
)

# What an operator asked for, once. The same id again finds this row, and does nothing.
acts = Table(
    "acts",
    metadata,
    key("id"),
    needed("verb"),
    needed("actor"),
    Column("person", Text),  # the console user behind it, under whichever token. None: nobody signed in
    Column("note", Text),
    needed("force", Boolean),
    needed("redispatch", Boolean),
    needed("request"),  # a hash, by which a repeat is told from another act under the same id
    needed("lines", Integer),
    needed("made_at", Moment),
    Column("finished_at", Moment),  # when every line had been dealt with, and its sends were under way
    partial_index("acts_unfinished", "made_at", where="finished_at IS NULL"),
)

# Each thing that an act is on, and what came of it.
act_lines = Table(
    "act_lines",
    metadata,
    key("act"),
    key("position", Integer),
    needed("subject"),  # the delivery, or the document of our own
    needed("target"),
    needed("named", Boolean),
    Column("seen", BigInteger),  # the document's revision, or the send's attempts, as the operator saw them
    Column("send", Text),
    needed("state"),
    needed("summary"),
    needed("detail"),
    Column("override", Text),
    partial_index("lines_being_sent", "send", where="state = 'sending'"),
    sqlite_with_rowid=False,
)

# What one person has asked for, and a second must approve. It stands only while its target is as it was `seen`.
approval_requests = Table(
    "approval_requests",
    metadata,
    key("target"),
    key("send"),  # empty, unless the act is on a failed send
    needed("subject"),
    needed("act"),
    needed("named", Boolean),
    Column("seen", BigInteger),
    needed("digest"),  # of what the act would do
    needed("why"),  # it takes two
    needed("would"),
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
    Column("reminded_at", Moment),
)
