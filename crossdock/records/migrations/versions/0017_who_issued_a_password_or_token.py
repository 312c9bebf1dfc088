"""The admins who may know a user's password or token, since they issued it."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    for table in ("users", "passes"):
        op.add_column(table, sa.Column("issued_by", sa.JSON(none_as_null=True)))
    op.add_column("users", sa.Column("password_chosen_at", sa.DateTime()))


def downgrade() -> None:
    op.drop_column("users", "password_chosen_at")
    for table in ("users", "passes"):
        op.drop_column(table, "issued_by")
