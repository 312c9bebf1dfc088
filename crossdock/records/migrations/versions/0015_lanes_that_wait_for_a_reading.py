"""The unread delivery that a parked lane waits for."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"

_WAITS = sa.text("unread IS NOT NULL")


def upgrade() -> None:
    op.add_column("parked_lanes", sa.Column("unread", sa.Text(), nullable=True))
    op.create_index("parked_lanes_by_unread", "parked_lanes", ["unread"], sqlite_where=_WAITS, postgresql_where=_WAITS)


def downgrade() -> None:
    op.drop_index("parked_lanes_by_unread", table_name="parked_lanes")
    op.drop_column("parked_lanes", "unread")
