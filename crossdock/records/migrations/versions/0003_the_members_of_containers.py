"""The members of containers."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "members",
        sa.Column("delivery", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("media_type", sa.Text(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("restricted", sa.Boolean(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("delivery", "number", name=op.f("members_key")),
    )
    stored = sa.text("sha256 IS NOT NULL")
    op.create_index("members_by_sha256", "members", ["sha256"], sqlite_where=stored, postgresql_where=stored)


def downgrade() -> None:
    op.execute("UPDATE documents SET cause = 'routed_to_review' WHERE cause IN ('unbalanced', 'not_payable')")
    op.drop_table("members")
