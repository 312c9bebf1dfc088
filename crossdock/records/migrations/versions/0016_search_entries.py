"""An entry for each document, by which it is searched and sorted, and a trigram index of its numbers."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

_UNINDEXED = "INSERT INTO unindexed (records, through) SELECT '{0}', serial FROM {0} ORDER BY serial DESC LIMIT 1"
# With no positions and no copy of the text, since a search checks each candidate against its entry.
# An entry's terms are never updated: the entry is replaced.
_IN_SQLITE = (
    """CREATE VIRTUAL TABLE search_trigrams USING fts5(terms, content=search_entries, content_rowid=place,
        detail=none, columnsize=0, tokenize='trigram case_sensitive 1')""",
    """CREATE TRIGGER search_entry_added AFTER INSERT ON search_entries BEGIN
        INSERT INTO search_trigrams (rowid, terms) VALUES (new.place, new.terms); END""",
    """CREATE TRIGGER search_entry_removed AFTER DELETE ON search_entries BEGIN
        INSERT INTO search_trigrams (search_trigrams, rowid, terms) VALUES ('delete', old.place, old.terms); END""",
)
# A role that may only make tables cannot have the extension, and a server may lack it. Searches then read every entry.
_IN_POSTGRESQL = """DO $$ BEGIN
    CREATE EXTENSION IF NOT EXISTS pg_trgm;
    EXECUTE 'CREATE INDEX search_trigrams ON search_entries USING gin (terms '
        || (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pg_trgm') || '.gin_trgm_ops)';
EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR undefined_file THEN NULL;
END $$"""


def upgrade() -> None:
    op.create_table(
        "search_entries",
        sa.Column("place", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), autoincrement=False, nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("partner", sa.Text(), nullable=True),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("test", sa.Boolean(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=True),
        sa.Column("amount", sa.BigInteger(), nullable=True),
        sa.Column("invoice_date", sa.Integer(), nullable=True),
        sa.Column("number", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=True),
        sa.Column("terms", sa.Text(), nullable=False),
        sa.Column("total", sa.Text(), nullable=True),
        sa.Column("purchase_order", sa.Text(), nullable=True),
        sa.Column("pro_number", sa.Text(), nullable=True),
        sa.Column("bill_of_lading", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("place", name=op.f("search_entries_key")),
    )
    filtered_by = ["partner", "type", "test", "currency", "amount", "invoice_date"]
    op.create_index("search_by_time", "search_entries", ["at", "place", *filtered_by])
    op.create_index("search_by_partner", "search_entries", ["partner", "at", "place"])
    for column in ("amount", "invoice_date", "number"):
        op.create_index(f"search_by_{column}", "search_entries", [column, "place"])
    for statement in _IN_SQLITE if op.get_bind().dialect.name == "sqlite" else [_IN_POSTGRESQL]:
        op.execute(statement)
    op.create_table(
        "unindexed",
        sa.Column("records", sa.Text(), nullable=False),
        sa.Column("through", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("records", name=op.f("unindexed_key")),
    )
    for table in ("documents", "outbound"):
        op.execute(_UNINDEXED.format(table))


def downgrade() -> None:
    op.drop_table("unindexed")
    op.drop_table("search_entries")
    op.execute("DROP TABLE IF EXISTS search_trigrams")
