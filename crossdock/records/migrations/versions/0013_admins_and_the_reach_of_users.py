"""A user's partners, time zone and identity at a provider, whether the user is disabled, and the role `admin`."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

# An earlier release would let these users in, and show them every partner.
_RESTRICTED = "disabled_at IS NOT NULL OR partners IS NOT NULL OR issuer IS NOT NULL"


def upgrade() -> None:
    op.add_column("users", sa.Column("partners", sa.JSON(none_as_null=True)))
    for name in ("time_zone", "issuer", "subject"):
        op.add_column("users", sa.Column(name, sa.Text()))
    for name in ("disabled_at", "signed_in_at"):
        op.add_column("users", sa.Column(name, sa.DateTime()))
    op.create_index("users_by_issuer_subject", "users", ["issuer", "subject"], unique=True)


def downgrade() -> None:
    op.execute(f"DELETE FROM passes WHERE holder IN (SELECT name FROM users WHERE {_RESTRICTED})")
    op.execute(f"DELETE FROM users WHERE {_RESTRICTED}")
    for table in ("users", "passes"):
        op.execute(f"UPDATE {table} SET role = 'operator' WHERE role = 'admin'")
    op.drop_index("users_by_issuer_subject", table_name="users")
    for name in ("partners", "time_zone", "issuer", "subject", "disabled_at", "signed_in_at"):
        op.drop_column("users", name)
