"""The state of the hosted SFTP server and of pick-ups."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    Table,
    Text,
)

from crossdock.records.schema.columns import Moment, key, metadata, needed, serial

# The names in a partner's /inbound. Their bytes are in the raw store.
uploads = Table(
    "uploads",
    metadata,
    key("partner"),
    key("name"),
    needed("sha256"),
    needed("size", BigInteger),
    needed("waiting", Boolean),  # under a temporary name, and so not yet a delivery
    needed("written_at", Moment),
)

polls = Table(
    "polls",
    metadata,
    key("partner"),
    key("name"),
    needed("failures", Integer),  # in a row
    Column("last_error", Text),
    needed("ran_at", Moment),
    Column("succeeded_at", Moment),  # when the last good run began
)

poll_runs = Table(
    "poll_runs",
    metadata,
    serial(),
    needed("partner"),
    needed("name"),
    needed("started_at", Moment),
    needed("finished_at", Moment),
    needed("taken", Integer),
    Column("error", Text),
    needed("log"),
    Index(None, "partner", "name", "serial"),
)

# What a poll's last listing held: files on a server, or logs in Plex.
seen_files = Table(
    "sightings",
    metadata,
    key("partner"),
    key("poll"),
    key("item"),
    needed("version"),  # what changes when it does, such as size and time
    needed("since", Moment),
    needed("times", Integer),
    needed("taken", Boolean),
)
