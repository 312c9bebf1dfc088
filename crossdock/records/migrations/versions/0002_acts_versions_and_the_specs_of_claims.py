"""Acts, versions, the specs of claims, and what bills are compared by."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_TA1S_TO_ENVELOPES = """
UPDATE envelopes SET partner = owed.partner
FROM (SELECT delivery, interchange, min(partner) AS partner FROM documents WHERE ta1_owed GROUP BY 1, 2) AS owed
WHERE envelopes.delivery = owed.delivery AND envelopes.interchange = owed.interchange AND envelopes."group" = 0
"""
_TA1S_TO_DOCUMENTS = """
UPDATE documents SET ta1_owed = true
WHERE partner IS NOT NULL
AND (delivery, interchange) IN (SELECT delivery, interchange FROM envelopes WHERE partner IS NOT NULL)
"""
# The specs themselves are in files. The site fills in their signatures when it is opened.
_SPECS_OF_CLAIMS = """
INSERT INTO claim_specs (partner, standard, type, spec, signature, receiver)
SELECT DISTINCT partner, standard, type, spec, '',
    CASE WHEN standard IN ('x12', 'edifact') THEN '' ELSE coalesce((SELECT id FROM own_id), '') END
FROM documents WHERE has_claims AND business_key IS NOT NULL AND partner IS NOT NULL AND spec IS NOT NULL
"""
# An attempt that a crash cut short left no row, so nothing shows that every one was refused.
_SENDS_IN_DOUBT = "UPDATE sends SET in_doubt = true WHERE state <> 'sent'"
# Their keys come from their specs, so the site files them when it is opened.
_UNFILED = "INSERT INTO unfiled (through) SELECT serial FROM documents ORDER BY serial DESC LIMIT 1"
_CAUSES_OF_FORMAT_1 = """
UPDATE documents SET cause = 'sent_again'
WHERE status = 'review' AND cause IN ('suspected_duplicate', 'adjusts_earlier', 'repeats_earlier')
"""
_OF_A_BILL = ("rule", "purpose", "effect", "adjusts", "chain", "net_change")


def upgrade() -> None:
    _add_bills()
    op.create_table(
        "act_lines",
        sa.Column("act", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("named", sa.Boolean(), nullable=False),
        sa.Column("seen", sa.BigInteger(), nullable=True),
        sa.Column("send", sa.Text(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("override", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("act", "position", name=op.f("act_lines_key")),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "lines_being_sent",
        "act_lines",
        ["send"],
        unique=False,
        sqlite_where=sa.text("state = 'sending'"),
        postgresql_where=sa.text("state = 'sending'"),
    )
    op.create_table(
        "acts",
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("verb", sa.Text(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("force", sa.Boolean(), nullable=False),
        sa.Column("redispatch", sa.Boolean(), nullable=False),
        sa.Column("request", sa.Text(), nullable=False),
        sa.Column("lines", sa.Integer(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("acts_key")),
    )
    op.create_index(
        "acts_unfinished",
        "acts",
        ["made_at"],
        unique=False,
        sqlite_where=sa.text("finished_at IS NULL"),
        postgresql_where=sa.text("finished_at IS NULL"),
    )
    op.create_table(
        "claim_specs",
        sa.Column("partner", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("standard", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("type", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("spec", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("signature", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("receiver", sa.Text(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint(
            "partner", "standard", "type", "spec", "signature", "receiver", name=op.f("claim_specs_key")
        ),
    )
    op.create_table(
        "spec_versions",
        sa.Column("signature", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("source", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("signature", name=op.f("spec_versions_key")),
    )
    op.create_table(
        "stoppages",
        sa.Column("driver", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("driver", name=op.f("stoppages_key")),
    )
    op.create_table(
        "versions",
        sa.Column("document", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("spec", sa.Text(), nullable=True),
        sa.Column("total", sa.Text(), nullable=True),
        sa.Column("currency", sa.Text(), nullable=True),
        sa.Column("data", sa.LargeBinary(), nullable=True),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("document", "number", name=op.f("versions_key")),
    )
    op.add_column("documents", sa.Column("data_version", sa.Integer(), server_default="1", nullable=False))
    op.add_column("documents", sa.Column("revision", sa.Integer(), server_default="0", nullable=False))
    op.add_column("documents", sa.Column("revised_by", sa.Text(), nullable=True))
    op.add_column("documents", sa.Column("other_claims", sa.Text(), nullable=True))
    op.add_column("envelopes", sa.Column("partner", sa.Text(), nullable=True))
    op.create_index(
        "ta1s_owed",
        "envelopes",
        ["delivery"],
        unique=False,
        sqlite_where=sa.text("partner IS NOT NULL"),
        postgresql_where=sa.text("partner IS NOT NULL"),
    )
    op.add_column("events", sa.Column("override", sa.Text(), nullable=True))
    op.add_column("releases", sa.Column("version", sa.Integer(), server_default="1", nullable=False))
    op.add_column("releases", sa.Column("awaited", sa.Boolean(), nullable=True))
    op.add_column("sends", sa.Column("in_doubt", sa.Boolean(), server_default="0", nullable=False))
    op.execute(_TA1S_TO_ENVELOPES)
    op.execute(_SPECS_OF_CLAIMS)
    op.execute(_SENDS_IN_DOUBT)
    op.drop_index("acknowledgements_owed", "documents")
    op.drop_column("documents", "ta1_owed")
    _index_owed("acknowledgement = 'none' AND wants_answer")


def downgrade() -> None:
    _drop_bills()
    op.drop_index("acknowledgements_owed", "documents")
    op.add_column("documents", sa.Column("ta1_owed", sa.Boolean(), server_default="0", nullable=False))
    _index_owed("acknowledgement = 'none' AND wants_answer OR ta1_owed")
    op.execute(_TA1S_TO_DOCUMENTS)
    op.drop_index("ta1s_owed", "envelopes")
    for table, column in (
        ("documents", "data_version"),
        ("documents", "revision"),
        ("documents", "other_claims"),
        ("documents", "revised_by"),
        ("envelopes", "partner"),
        ("events", "override"),
        ("releases", "version"),
        ("releases", "awaited"),
        ("sends", "in_doubt"),
    ):
        op.drop_column(table, column)
    for table in ("act_lines", "acts", "claim_specs", "spec_versions", "stoppages", "versions"):
        op.drop_table(table)


def _index_owed(where: str) -> None:
    _index("acknowledgements_owed", ["delivery"], where)


def _add_bills() -> None:
    op.create_table(
        "bill_keys",
        sa.Column("key", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("partner", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("test", sa.Boolean(), autoincrement=False, nullable=False),
        sa.Column("precedence", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("document", sa.Text(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("key", "partner", "test", "precedence", "document", name=op.f("bill_keys_key")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "unfiled",
        sa.Column("through", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("through", name=op.f("unfiled_key")),
    )
    for name in _OF_A_BILL:
        op.add_column("documents", sa.Column(name, sa.Text(), nullable=True))
    op.add_column("contents", sa.Column("bill", sa.LargeBinary(), nullable=True))
    _index("bills_by_chain", ["chain"], "chain IS NOT NULL")
    _index("bills_stopped", ["received_at", "test", "effect", "currency", "status", "total"], "rule IS NOT NULL")
    op.execute(_UNFILED)


def _drop_bills() -> None:
    op.execute(_CAUSES_OF_FORMAT_1)
    op.drop_index("bills_by_chain", "documents")
    op.drop_index("bills_stopped", "documents")
    for name in _OF_A_BILL:
        op.drop_column("documents", name)
    op.drop_column("contents", "bill")
    op.drop_table("bill_keys")
    op.drop_table("unfiled")


def _index(name: str, columns: list[str], where: str) -> None:
    op.create_index(name, "documents", columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))
