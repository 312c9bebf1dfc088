"""The person behind an act, and what waits for a second person's approval."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("acts", sa.Column("person", sa.Text()))
    op.create_table(
        "approval_requests",
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("send", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("act", sa.Text(), nullable=False),
        sa.Column("named", sa.Boolean(), nullable=False),
        sa.Column("seen", sa.BigInteger()),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("why", sa.Text(), nullable=False),
        sa.Column("would", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("target", "send", name=op.f("approval_requests_key")),
    )


def downgrade() -> None:
    op.execute("UPDATE documents SET cause = 'routed_to_review' WHERE cause = 'above_limit'")
    op.execute("UPDATE act_lines SET state = 'not done' WHERE state = 'asked'")
    op.drop_table("approval_requests")
    op.drop_column("acts", "person")
