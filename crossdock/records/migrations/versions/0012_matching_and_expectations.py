"""Since when each expectation has been configured, and the causes of a bill that does not match."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

_HELD = "UPDATE documents SET cause = 'routed_to_review' WHERE cause IN ('not_ordered', 'over_agreed', 'not_shipped')"
_DOUBTFUL = "UPDATE documents SET cause = 'bad_envelope' WHERE cause = 'doubtful_table'"
_NO_ACKNOWLEDGEMENT = sa.text("purpose <> 'acknowledgement'")


def upgrade() -> None:
    op.create_table(
        "expectations",
        sa.Column("serial", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("partner", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("serial", name=op.f("expectations_key")),
    )
    op.create_index(
        "outbound_by_time",
        "outbound",
        ["partner", "created_at", "type"],
        sqlite_where=_NO_ACKNOWLEDGEMENT,
        postgresql_where=_NO_ACKNOWLEDGEMENT,
    )


def downgrade() -> None:
    op.execute(_HELD)
    op.execute(_DOUBTFUL)
    op.drop_index("outbound_by_time", table_name="outbound")
    op.drop_table("expectations")
