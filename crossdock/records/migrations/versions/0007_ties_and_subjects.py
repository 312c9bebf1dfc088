"""The numbers that tie documents to orders and loads, and the subject of each document."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_UNTIED = "INSERT INTO untied (records, through) SELECT '{0}', serial FROM {0} ORDER BY serial DESC LIMIT 1"
_OF_OURS = "DELETE FROM identifiers WHERE document IN (SELECT id FROM outbound)"


def upgrade() -> None:
    op.create_table(
        "ties",
        sa.Column("number", sa.Text(), nullable=False),
        sa.Column("partner", sa.Text(), nullable=False),
        sa.Column("test", sa.Boolean(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("document", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("main", sa.Boolean(), nullable=False),
        sa.Column("several", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("number", "partner", "test", "kind", "document", name=op.f("ties_key")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ties_by_document"), "ties", ["document"])
    op.create_table(
        "untied",
        sa.Column("records", sa.Text(), nullable=False),
        sa.Column("through", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("records", name=op.f("untied_key")),
    )
    op.add_column("documents", sa.Column("subject", sa.Text(), nullable=True))
    op.add_column("outbound", sa.Column("number", sa.Text(), nullable=True))
    op.add_column("outbound", sa.Column("subject", sa.Text(), nullable=True))
    op.add_column("outbound", sa.Column("kind", sa.Text(), nullable=True))
    for table in ("documents", "outbound"):
        op.execute(_UNTIED.format(table))


def downgrade() -> None:
    op.execute(_OF_OURS)
    op.drop_column("outbound", "kind")
    op.drop_column("outbound", "subject")
    op.drop_column("outbound", "number")
    op.drop_column("documents", "subject")
    op.drop_table("untied")
    op.drop_table("ties")
