"""What a search reads."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, Table, Text

from crossdock.records.schema.columns import key, metadata, needed

# The trigram index of `search_entries.terms`, which each database has in a form of its own. See the migration.
TRIGRAMS = "search_trigrams"

_IN_BYTE_ORDER = Text().with_variant(Text(collation="C"), "postgresql")

# One narrow row for each document, received or sent. It holds nothing that changes as the document is worked on,
# so its indexes are written once. Pruning leaves it.
search_entries = Table(
    "search_entries",
    metadata,
    # The `serial` of a received document, or that of a sent one with a minus sign.
    key("place", BigInteger().with_variant(Integer, "sqlite")),
    needed("at", BigInteger),  # when it was received or written, in microseconds since 1970
    Column("partner", Text),
    needed("type"),
    needed("test", Boolean),
    Column("currency", Text),
    Column("amount", BigInteger),  # in ten-thousandths
    Column("invoice_date", Integer),  # as 20260930
    Column("number", _IN_BYTE_ORDER),  # in a form that sorts 9 before 10
    needed("terms"),
    Column("total", Text),  # as it was written, of a sent document
    Column("purchase_order", Text),
    Column("pro_number", Text),
    Column("bill_of_lading", Text),
    # With all that is filtered by, so that a filter which matches little reads no rows.
    Index("search_by_time", "at", "place", "partner", "type", "test", "currency", "amount", "invoice_date"),
    Index("search_by_partner", "partner", "at", "place"),
    Index("search_by_amount", "amount", "place"),
    Index("search_by_invoice_date", "invoice_date", "place"),
    Index("search_by_number", "number", "place"),
)

# The rows of `documents` and of `outbound`, up to this serial, that were stored before there were search entries.
unindexed = Table("unindexed", metadata, key("records"), needed("through", BigInteger))
