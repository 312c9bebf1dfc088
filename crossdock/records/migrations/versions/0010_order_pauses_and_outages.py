"""Order, pauses and outages."""

import sqlalchemy as sa
from alembic import op

from crossdock.errors import CrossdockError

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "parked_lanes",
        sa.Column("driver", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("purpose", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("endpoint", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("until", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("driver", "purpose", "endpoint", name=op.f("parked_lanes_key")),
    )
    op.create_table(
        "places",
        sa.Column("document", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("destination", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("driver", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("subject", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("partner", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("serial", sa.BigInteger(), nullable=False),
        sa.Column("send", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("document", "destination", "driver", "subject", name=op.f("places_key")),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "places_by_send",
        "places",
        ["send"],
        unique=False,
        sqlite_where=sa.text("send IS NOT NULL"),
        postgresql_where=sa.text("send IS NOT NULL"),
    )
    op.create_index(
        op.f("places_by_subject_partner_destination_at_serial"),
        "places",
        ["subject", "partner", "destination", "at", "serial"],
        unique=False,
    )
    op.create_table(
        "recipients",
        sa.Column("destination", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("partner", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("paused_at", sa.DateTime(), nullable=True),
        sa.Column("paused_by", sa.Text(), nullable=True),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("retry_after", sa.DateTime(), nullable=True),
        sa.Column("down_since", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("destination", "partner", name=op.f("recipients_key")),
    )
    op.add_column("alerts", sa.Column("reminded_at", sa.DateTime(), nullable=True))
    op.create_index(
        "deliveries_unread",
        "deliveries",
        ["received_at"],
        unique=False,
        sqlite_where=sa.text("documents IS NULL AND status = 'received'"),
        postgresql_where=sa.text("documents IS NULL AND status = 'received'"),
    )


def downgrade() -> None:
    if op.get_bind().scalar(sa.text("SELECT count(*) FROM recipients WHERE paused_at IS NOT NULL")):
        raise CrossdockError("a destination or partner is paused, and an earlier release would send to it: resume it")
    op.drop_index("deliveries_unread", "deliveries")
    op.drop_column("alerts", "reminded_at")
    for table in ("recipients", "places", "parked_lanes"):
        op.drop_table(table)
