"""What a transform made of a document, kept with its release."""

import sqlalchemy as sa
from alembic import op

from crossdock.errors import CrossdockError

revision = "0006"
down_revision = "0005"

_UNPACKED = "SELECT count(*) FROM releases WHERE part IS NOT NULL AND send IS NULL"
_HELD = "UPDATE documents SET cause = 'routed_to_review' WHERE cause IN ('unknown_code', 'transform_failed')"


def upgrade() -> None:
    op.add_column("releases", sa.Column("part", sa.LargeBinary(), nullable=True))


def downgrade() -> None:
    if op.get_bind().scalar(sa.text(_UNPACKED)):
        raise CrossdockError("documents that a transform has shaped are about to be sent: back up again once they are")
    op.execute(_HELD)
    op.drop_column("releases", "part")
