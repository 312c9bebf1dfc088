"""Whether a partner has ever accepted a document of ours, whatever it has said of a repeat."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("outbound", sa.Column("accepted_at", sa.DateTime(), nullable=True))
    op.execute("UPDATE outbound SET accepted_at = verdict_at WHERE verdict = 'accepted'")


def downgrade() -> None:
    op.drop_column("outbound", "accepted_at")
