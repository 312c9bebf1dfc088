"""The history of what was sent before, and verdicts that tell undelivered and accepted with errors apart."""

from alembic import op

revision = "0011"
down_revision = "0010"

_SECONDS = {
    "sqlite": "round((julianday(verdict_due_at) - julianday(created_at)) * 86400)",
    "postgresql": "round(extract(epoch FROM verdict_due_at - created_at))",
}
_ADD = "INSERT INTO outbound_history (outbound, at, event, detail, acknowledgement) SELECT id, "
_UNDELIVERED = """
UPDATE outbound SET verdict = 'undelivered', verdict_due_at = NULL, verdict_at = NULL
WHERE verdict IN ('awaited', 'overdue') AND EXISTS (
    SELECT 1 FROM outbound AS carrier WHERE carrier.id = coalesce(outbound.interchange, outbound.id) AND (
        carrier.mailbox IS NOT NULL AND carrier.collected_at IS NULL OR carrier.state <> 'sent'
        AND NOT EXISTS (SELECT 1 FROM sends WHERE sends.outbound = carrier.id AND sends.state = 'sent')
    )
)"""


def upgrade() -> None:
    op.execute(f"UPDATE outbound SET verdict_within = {_SECONDS[op.get_bind().dialect.name]} WHERE verdict IS NOT NULL")
    op.execute(_UNDELIVERED)
    op.execute(
        "UPDATE outbound SET verdict = 'accepted_with_errors' WHERE verdict = 'accepted' AND verdict_reason <> ''"
    )
    op.execute(_ADD + "collected_at, 'collected', NULL, NULL FROM outbound WHERE collected_at IS NOT NULL")
    op.execute(_ADD + "verdict_at, verdict, verdict_reason, verdict_in FROM outbound WHERE verdict_at IS NOT NULL")


def downgrade() -> None:
    due = {
        "sqlite": "datetime(created_at, verdict_within || ' seconds')",
        "postgresql": "created_at + verdict_within * interval '1 second'",
    }[op.get_bind().dialect.name]
    op.execute(f"UPDATE outbound SET verdict = 'awaited', verdict_due_at = {due} WHERE verdict = 'undelivered'")
    op.execute("UPDATE outbound SET verdict = 'accepted' WHERE verdict = 'accepted_with_errors'")
    op.execute("DELETE FROM outbound_history")
