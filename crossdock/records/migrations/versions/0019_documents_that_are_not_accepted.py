"""The few documents with any status but `accepted` are listed without going through the rest."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    columns = ["status", "received_at", "serial", "partner", "type", "dispatch", "acknowledgement"]
    where = sa.text("status <> 'accepted'")
    op.create_index("documents_not_accepted", "documents", columns, sqlite_where=where, postgresql_where=where)


def downgrade() -> None:
    op.drop_index("documents_not_accepted", "documents")
