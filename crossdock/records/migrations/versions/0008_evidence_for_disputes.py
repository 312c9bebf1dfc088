"""AS2 messages and MDNs as evidence, and the history of what is sent."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "as2_messages",
        sa.Column("serial", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("headers", sa.JSON(), nullable=False),
        sa.Column("layers", sa.JSON(), nullable=False),
        sa.Column("mic", sa.Text(), nullable=False),
        sa.Column("head", sa.LargeBinary(), nullable=False),
        sa.Column("body", sa.Text(), nullable=True),
        sa.Column("signature", sa.LargeBinary(), nullable=True),
        sa.Column("signer", sa.LargeBinary(), nullable=True),
        sa.Column("recipient", sa.LargeBinary(), nullable=True),
        sa.Column("transmitted", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("serial", name="as2_messages_key"),
    )
    op.create_index(
        "as2_messages_by_body",
        "as2_messages",
        ["body"],
        sqlite_where=sa.text("body IS NOT NULL"),
        postgresql_where=sa.text("body IS NOT NULL"),
    )
    op.create_index("as2_messages_by_subject", "as2_messages", ["subject"])
    op.create_index(
        "as2_messages_by_transmitted",
        "as2_messages",
        ["transmitted"],
        sqlite_where=sa.text("transmitted IS NOT NULL"),
        postgresql_where=sa.text("transmitted IS NOT NULL"),
    )
    op.create_table(
        "mdns",
        sa.Column("send", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("sha256", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("message_id", sa.Text(), nullable=False),
        sa.Column("disposition", sa.Text(), nullable=False),
        sa.Column("failure", sa.Text(), nullable=True),
        sa.Column("entity", sa.LargeBinary(), nullable=False),
        sa.Column("signer", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("send", "sha256", name="mdns_key"),
    )
    op.create_table(
        "outbound_history",
        sa.Column("serial", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("outbound", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.Column("acknowledgement", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("serial", name="outbound_history_key"),
    )
    op.create_index("outbound_history_by_outbound", "outbound_history", ["outbound"])
    op.add_column("outbound", sa.Column("verdict_within", sa.BigInteger(), nullable=True))


def downgrade() -> None:
    op.drop_column("outbound", "verdict_within")
    for table in ("outbound_history", "mdns", "as2_messages"):
        op.drop_table(table)
