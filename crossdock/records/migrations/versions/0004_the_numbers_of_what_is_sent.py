"""The numbers of what is sent."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

# It takes a spec to read a number, so these are read when their partner is next sent a document that goes once.
_UNREAD = "UPDATE outbound SET number_key = NULL WHERE purpose <> 'acknowledgement'"


def upgrade() -> None:
    op.add_column("outbound", sa.Column("number_key", sa.Text(), server_default="", nullable=True))
    op.execute(_UNREAD)
    op.create_index("outbound_by_partner_number_key", "outbound", ["partner", "number_key"])


def downgrade() -> None:
    op.drop_index("outbound_by_partner_number_key", "outbound")
    op.drop_column("outbound", "number_key")
