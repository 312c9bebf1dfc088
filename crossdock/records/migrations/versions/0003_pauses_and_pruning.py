"""Pauses and pruning."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "pauses",
        sa.Column("reason", sa.Text(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("reason", name=op.f("pauses_key")),
    )
    op.add_column("deliveries", sa.Column("pruned_at", sa.DateTime(), nullable=True))
