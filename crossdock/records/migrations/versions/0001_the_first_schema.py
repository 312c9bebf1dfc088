"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "alerts",
        sa.Column("key", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("partner", sa.Text(), nullable=True),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=True),
        sa.Column("raised_at", sa.DateTime(), nullable=False),
        sa.Column("told", sa.JSON(), nullable=False),
        sa.Column("telling_until", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("key", name=op.f("alerts_key")),
    )
    op.create_table(
        "attempts",
        sa.Column("serial", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("send", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("serial", name=op.f("attempts_key")),
    )
    op.create_index(op.f("attempts_by_send"), "attempts", ["send"], unique=False)
    op.create_table(
        "claims",
        sa.Column("key", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("partner", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("test", sa.Boolean(), autoincrement=False, nullable=False),
        sa.Column("rank", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("document", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key", "partner", "test", "rank", name=op.f("claims_key")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "contents",
        sa.Column("document", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("text", sa.LargeBinary(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=True),
        sa.Column("issues", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("document", name=op.f("contents_key")),
    )
    op.create_table(
        "counters",
        sa.Column("partner", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("last", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("partner", "name", name=op.f("counters_key")),
    )
    op.create_table(
        "deliveries",
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("workflow_id", sa.Text(), nullable=False),
        sa.Column("transport", sa.Text(), nullable=False),
        sa.Column("partner", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("content_type", sa.Text(), nullable=True),
        sa.Column("filename", sa.Text(), nullable=True),
        sa.Column("receipt", sa.LargeBinary(), nullable=True),
        sa.Column("repeats", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("documents", sa.Integer(), nullable=True),
        sa.Column("received_at", sa.DateTime(), nullable=False),
        sa.Column("progressed_at", sa.DateTime(), nullable=False),
        sa.Column("pruned_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("deliveries_key")),
    )
    op.create_index(op.f("deliveries_by_partner_received_at"), "deliveries", ["partner", "received_at"], unique=False)
    op.create_index(op.f("deliveries_by_received_at"), "deliveries", ["received_at"], unique=False)
    op.create_index(
        "deliveries_not_done",
        "deliveries",
        ["status", "progressed_at"],
        unique=False,
        sqlite_where=sa.text("status <> 'done'"),
        postgresql_where=sa.text("status <> 'done'"),
    )
    op.create_table(
        "documents",
        sa.Column("serial", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("delivery", sa.Text(), nullable=False),
        sa.Column("interchange", sa.Integer(), nullable=False),
        sa.Column("group", sa.Integer(), nullable=False),
        sa.Column("received_at", sa.DateTime(), nullable=False),
        sa.Column("standard", sa.Text(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("control", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("sender", sa.Text(), nullable=False),
        sa.Column("test", sa.Boolean(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("partner", sa.Text(), nullable=True),
        sa.Column("spec", sa.Text(), nullable=True),
        sa.Column("basis", sa.Text(), nullable=False),
        sa.Column("business_key", sa.Text(), nullable=True),
        sa.Column("number", sa.Text(), nullable=True),
        sa.Column("kind", sa.Text(), nullable=True),
        sa.Column("total", sa.Text(), nullable=True),
        sa.Column("currency", sa.Text(), nullable=True),
        sa.Column("valid", sa.Boolean(), nullable=False),
        sa.Column("conformance_checked", sa.Boolean(), nullable=False),
        sa.Column("conformant", sa.Boolean(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=True),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("duplicate_of", sa.Text(), nullable=True),
        sa.Column("related_to", sa.Text(), nullable=True),
        sa.Column("has_claims", sa.Boolean(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("wants_answer", sa.Boolean(), nullable=False),
        sa.Column("ta1_owed", sa.Boolean(), server_default="0", nullable=False),
        sa.Column("dispatch", sa.Text(), nullable=False),
        sa.Column("acknowledgement", sa.Text(), nullable=False),
        sa.Column("turnaround", sa.Text(), nullable=True),
        sa.Column("reply", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("serial", name=op.f("documents_key")),
    )
    op.create_index(
        "acknowledgements_owed",
        "documents",
        ["delivery"],
        unique=False,
        sqlite_where=sa.text("acknowledgement = 'none' AND wants_answer OR ta1_owed"),
        postgresql_where=sa.text("acknowledgement = 'none' AND wants_answer OR ta1_owed"),
    )
    op.create_index(
        op.f("documents_by_delivery_interchange_group"), "documents", ["delivery", "interchange", "group"], unique=False
    )
    op.create_index(op.f("documents_by_id"), "documents", ["id"], unique=True)
    op.create_index(op.f("documents_by_partner_received_at"), "documents", ["partner", "received_at"], unique=False)
    op.create_index(
        "documents_listed",
        "documents",
        ["received_at", "serial", "partner", "type", "status", "dispatch", "acknowledgement"],
        unique=False,
    )
    op.create_index(
        "duplicates_by_original",
        "documents",
        ["duplicate_of"],
        unique=False,
        sqlite_where=sa.text("duplicate_of IS NOT NULL"),
        postgresql_where=sa.text("duplicate_of IS NOT NULL"),
    )
    op.create_index(
        "held_by_business_key",
        "documents",
        ["business_key"],
        unique=False,
        sqlite_where=sa.text("status = 'review'"),
        postgresql_where=sa.text("status = 'review'"),
    )
    op.create_index(
        "held_by_delivery",
        "documents",
        ["delivery", "cause", "partner"],
        unique=False,
        sqlite_where=sa.text("status = 'review'"),
        postgresql_where=sa.text("status = 'review'"),
    )
    op.create_index(
        "held_by_fingerprint",
        "documents",
        ["fingerprint"],
        unique=False,
        sqlite_where=sa.text("status = 'review'"),
        postgresql_where=sa.text("status = 'review'"),
    )
    op.create_index(
        "replies_waiting",
        "documents",
        ["delivery"],
        unique=False,
        sqlite_where=sa.text("reply IN ('due', 'owed')"),
        postgresql_where=sa.text("reply IN ('due', 'owed')"),
    )
    op.create_table(
        "envelopes",
        sa.Column("delivery", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("interchange", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("group", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("headers", sa.LargeBinary(), nullable=False),
        sa.Column("answered_by", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("delivery", "interchange", "group", name=op.f("envelopes_key")),
    )
    op.create_index(
        "envelopes_by_answer",
        "envelopes",
        ["answered_by"],
        unique=False,
        sqlite_where=sa.text("answered_by IS NOT NULL"),
        postgresql_where=sa.text("answered_by IS NOT NULL"),
    )
    op.create_table(
        "events",
        sa.Column("serial", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("delivery", sa.Text(), nullable=True),
        sa.Column("document", sa.Text(), nullable=True),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("command", sa.Text(), nullable=True),
        sa.Column("done", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("serial", name=op.f("events_key")),
    )
    op.create_index(op.f("events_by_command"), "events", ["command"], unique=False)
    op.create_index(op.f("events_by_delivery"), "events", ["delivery"], unique=False)
    op.create_index(op.f("events_by_document"), "events", ["document"], unique=False)
    op.create_table(
        "former_keys",
        sa.Column("key", sa.Text(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("former_keys_key")),
    )
    op.create_table(
        "guesses",
        sa.Column("serial", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("serial", name=op.f("guesses_key")),
    )
    op.create_table(
        "identifiers",
        sa.Column("value", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("document", sa.Text(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("value", "document", name=op.f("identifiers_key")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "outbound",
        sa.Column("serial", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("partner", sa.Text(), nullable=False),
        sa.Column("delivery", sa.Text(), nullable=True),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("standard", sa.Text(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("test", sa.Boolean(), nullable=False),
        sa.Column("interchange_control", sa.BigInteger(), nullable=False),
        sa.Column("group_control", sa.BigInteger(), nullable=True),
        sa.Column("group_type", sa.Text(), nullable=False),
        sa.Column("request", sa.Text(), nullable=True),
        sa.Column("filename", sa.Text(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("mailbox", sa.Text(), nullable=True),
        sa.Column("collected_at", sa.DateTime(), nullable=True),
        sa.Column("verdict", sa.Text(), nullable=True),
        sa.Column("verdict_due_at", sa.DateTime(), nullable=True),
        sa.Column("verdict_at", sa.DateTime(), nullable=True),
        sa.Column("verdict_reason", sa.Text(), nullable=True),
        sa.Column("verdict_in", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("serial", name=op.f("outbound_key")),
    )
    op.create_index(op.f("outbound_by_delivery"), "outbound", ["delivery"], unique=False)
    op.create_index(op.f("outbound_by_id"), "outbound", ["id"], unique=True)
    op.create_index(op.f("outbound_by_partner_group_control"), "outbound", ["partner", "group_control"], unique=False)
    op.create_index(
        op.f("outbound_by_partner_interchange_control"), "outbound", ["partner", "interchange_control"], unique=False
    )
    op.create_index(op.f("outbound_by_verdict_verdict_at"), "outbound", ["verdict", "verdict_at"], unique=False)
    op.create_index("outbound_listed", "outbound", ["partner", "serial"], unique=False)
    op.create_index(
        "outbound_uncollected",
        "outbound",
        ["mailbox", "filename"],
        unique=False,
        sqlite_where=sa.text("mailbox IS NOT NULL AND collected_at IS NULL"),
        postgresql_where=sa.text("mailbox IS NOT NULL AND collected_at IS NULL"),
    )
    op.create_table(
        "own_id",
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("own_id_key")),
    )
    op.create_table(
        "partner_ids",
        sa.Column("qualifier", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("partner", sa.Text(), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("qualifier", "id", name=op.f("partner_ids_key")),
    )
    op.create_table(
        "partner_keys",
        sa.Column("key", sa.Text(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("partner_keys_key")),
    )
    op.create_table(
        "passes",
        sa.Column("sha256", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=True),
        sa.Column("role", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("sha256", name=op.f("passes_key")),
    )
    op.create_index(op.f("passes_by_holder_label"), "passes", ["holder", "label"], unique=True)
    op.create_table(
        "pauses",
        sa.Column("reason", sa.Text(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("reason", name=op.f("pauses_key")),
    )
    op.create_table(
        "poll_runs",
        sa.Column("serial", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("partner", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime(), nullable=False),
        sa.Column("taken", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("log", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("serial", name=op.f("poll_runs_key")),
    )
    op.create_index(op.f("poll_runs_by_partner_name_serial"), "poll_runs", ["partner", "name", "serial"], unique=False)
    op.create_table(
        "polls",
        sa.Column("partner", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.Column("ran_at", sa.DateTime(), nullable=False),
        sa.Column("succeeded_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("partner", "name", name=op.f("polls_key")),
    )
    op.create_table(
        "quarantine",
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("transport", sa.Text(), nullable=False),
        sa.Column("partner", sa.Text(), nullable=True),
        sa.Column("key", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("headers", sa.JSON(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("repeats", sa.Integer(), nullable=False),
        sa.Column("received_at", sa.DateTime(), nullable=False),
        sa.Column("resolved_at", sa.DateTime(), nullable=True),
        sa.Column("delivery", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("quarantine_key")),
    )
    op.create_index(op.f("quarantine_by_received_at"), "quarantine", ["received_at"], unique=False)
    op.create_table(
        "releases",
        sa.Column("document", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("destination", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("driver", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("send", sa.Text(), nullable=True),
        sa.Column("released_at", sa.DateTime(), nullable=False),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("document", "destination", "driver", name=op.f("releases_key")),
    )
    op.create_index(
        op.f("releases_by_send_driver_destination"), "releases", ["send", "driver", "destination"], unique=False
    )
    op.create_table(
        "send_bodies",
        sa.Column("send", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("send", name=op.f("send_bodies_key")),
    )
    op.create_table(
        "sends",
        sa.Column("serial", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("delivery", sa.Text(), nullable=True),
        sa.Column("driver", sa.Text(), nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("endpoint", sa.Text(), nullable=False),
        sa.Column("outbound", sa.Text(), nullable=True),
        sa.Column("content_type", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("memo", sa.JSON(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("allowed_attempts", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=True),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.Column("queued_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("serial", name=op.f("sends_key")),
    )
    op.create_index(op.f("sends_by_delivery"), "sends", ["delivery"], unique=False)
    op.create_index(op.f("sends_by_id"), "sends", ["id"], unique=True)
    op.create_index(op.f("sends_by_outbound"), "sends", ["outbound"], unique=False)
    op.create_index(
        "sends_not_sent",
        "sends",
        ["driver", "purpose", "endpoint"],
        unique=False,
        sqlite_where=sa.text("state <> 'sent'"),
        postgresql_where=sa.text("state <> 'sent'"),
    )
    op.create_table(
        "sightings",
        sa.Column("partner", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("poll", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("item", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.Column("times", sa.Integer(), nullable=False),
        sa.Column("taken", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("partner", "poll", "item", name=op.f("sightings_key")),
    )
    op.create_table(
        "uploads",
        sa.Column("partner", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("waiting", sa.Boolean(), nullable=False),
        sa.Column("written_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("partner", "name", name=op.f("uploads_key")),
    )
    op.create_table(
        "users",
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("users_key")),
    )
