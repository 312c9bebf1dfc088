"""Outboxes, and interchanges that hold several of our documents."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_SHARED = sa.text("interchange IS NOT NULL")
# Format 4 knows one document in an interchange, and would take the acknowledgement of the first for the last one's.
_UNNUMBER_THE_REST = (
    "UPDATE outbound SET interchange_control = 0, group_control = NULL, state = 'sent', "
    "verdict = CASE WHEN verdict = 'awaited' THEN NULL ELSE verdict END WHERE document_control > 1"
)


def upgrade() -> None:
    op.add_column("outbound", sa.Column("interchange", sa.Text(), nullable=True))
    op.add_column("outbound", sa.Column("document_control", sa.Integer(), server_default="1", nullable=False))
    op.create_index("outbound_shared", "outbound", ["interchange"], sqlite_where=_SHARED, postgresql_where=_SHARED)
    op.create_table(
        "outbox_documents",
        sa.Column("outbound", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("origin", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("number", sa.Text(), nullable=False),
        sa.Column("last_file_failed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("outbound", "origin", name="outbox_documents_key"),
    )
    op.create_index("outbox_documents_by_content", "outbox_documents", ["content"])
    op.create_index("outbox_documents_by_source", "outbox_documents", ["source"])
    op.create_table(
        "outbox_files",
        sa.Column("file", sa.Text(), nullable=False),
        sa.Column("run", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("marks", sa.Text(), nullable=False),
    )
    op.create_index("outbox_files_by_file", "outbox_files", ["file"])
    op.create_table(
        "outbox_failures",
        sa.Column("outbox", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("outbox", "name", name="outbox_failures_key"),
    )


def downgrade() -> None:
    op.execute(_UNNUMBER_THE_REST)
    op.drop_table("outbox_failures")
    op.drop_table("outbox_files")
    op.drop_table("outbox_documents")
    op.drop_index("outbound_shared", "outbound")
    op.drop_column("outbound", "document_control")
    op.drop_column("outbound", "interchange")
