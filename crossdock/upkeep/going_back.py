"""Records made fit for the release of format 1, which knows a bill only by the key that its spec gives now."""

from sqlalchemy import Connection, select

from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.lifecycle.ledger import Claim
from crossdock.records import claim_specs, deliveries, documents, schema
from crossdock.records.bulk import insert_all
from crossdock.records.database import in_batches
from crossdock.site import Settings

AT_A_TIME = 500
FIRST_WITH_MATCHING = 12
FIRST_WITH_AS2_QUIRKS = 13
FIRST_WITH_APPROVALS = 14
FIRST_WITH_ADMINS = 13
LIMITS_SINCE_FORMAT_3 = (
    "document_bytes",
    "document_parts",
    "container_members",
    "container_bytes",
    "container_depth",
    "pdf_time",
)
ENVELOPE_BEFORE_FORMAT_4 = {
    *("sender", "receiver", "group_sender", "group_receiver", "release", "syntax", "syntax_version"),
    *("segment", "element", "component", "repetition"),
}


def require_known_settings(config: Config, records_format: int) -> None:
    require_no_shaping(config, records_format)
    require_known_limits(config, records_format)
    require_known_envelopes(config, records_format)
    require_no_outboxes(config, records_format)
    require_no_matching(config, records_format)
    require_no_access_settings(config, records_format)
    require_no_zone_or_approvals(config, records_format)
    require_no_health_settings(config, records_format)
    require_known_as2_settings(config, records_format)
    require_no_public_addresses(config, records_format)
    if records_format == 1:
        require_loadable(config)


def require_loadable(config: Config) -> None:
    for key, partner in config.partners.items():
        for name in ("look_alikes", "date_format", "decimal_mark"):
            if name in partner.model_fields_set:
                raise CrossdockError(f"format 1 has no `{name}`: take it out of {key} first")
        for name in ("turnaround_after", "adjustments", "unbalanced"):
            if any(name in route.model_fields_set for route in partner.routes):
                raise CrossdockError(f"format 1 has no `{name}`: take it out of {key}'s routes first")


def require_no_shaping(config: Config, records_format: int) -> None:
    for key, destination in config.destinations.items() if records_format < 6 else ():
        for name in sorted(destination.model_fields_set & {"transform", "format", "filename", "headers"}):
            raise CrossdockError(f"format {records_format} has no `{name}`: take it out of {key} first")


def require_known_limits(config: Config, records_format: int) -> None:
    for name in LIMITS_SINCE_FORMAT_3:
        if records_format < 3 and name in config.limits.model_fields_set:
            raise CrossdockError(f"format {records_format} has no `limits.{name}`: take it out first")


def require_no_health_settings(config: Config, records_format: int) -> None:
    written = [
        *(f"alerts.{name}" for name in config.alerts.model_fields_set & {"disk_free"}),
        *(f"limits.{name}" for name in config.limits.model_fields_set if name.startswith("connections")),
        *(f"limits.sftp.{name}" for name in config.limits.sftp.model_fields_set if name.startswith("connections")),
    ]
    if written and records_format <= FIRST_WITH_MATCHING:
        raise CrossdockError(f"format {records_format} has no `{min(written)}`: take it out first")


def require_known_envelopes(config: Config, records_format: int) -> None:
    for key, partner in config.partners.items() if records_format < 4 else ():
        unknown = [f"envelope.{name}" for name in partner.envelope.model_fields_set - ENVELOPE_BEFORE_FORMAT_4]
        for name in sorted([*unknown, *partner.model_fields_set & {"test_mode"}]):
            raise CrossdockError(f"format {records_format} has no `{name}`: take it out of {key} first")


def require_no_outboxes(config: Config, records_format: int) -> None:
    if records_format < 5 and "outboxes" in config.model_fields_set:
        raise CrossdockError(f"format {records_format} has no `outboxes`: take them out first")


def require_no_zone_or_approvals(config: Config, records_format: int) -> None:
    given = config.organization.model_fields_set & {"time_zone"} | config.model_fields_set & {"approvals"}
    for name in sorted(given) if records_format < FIRST_WITH_APPROVALS else ():
        raise CrossdockError(f"format {records_format} has no `{name}`: take it out first")


def require_no_public_addresses(config: Config, records_format: int) -> None:
    if records_format <= FIRST_WITH_MATCHING and "public" in config.organization.model_fields_set:
        raise CrossdockError(f"format {records_format} has no `organization.public`: take it out first")


def require_no_matching(config: Config, records_format: int) -> None:
    for key, partner in config.partners.items() if records_format < FIRST_WITH_MATCHING else ():
        if "expects" in partner.model_fields_set:
            raise CrossdockError(f"format {records_format} has no `expects`: take it out of {key} first")
        if any("match" in route.model_fields_set for route in partner.routes):
            raise CrossdockError(f"format {records_format} has no `match`: take it out of {key}'s routes first")


def require_no_access_settings(config: Config, records_format: int) -> None:
    listening = config.listen.model_fields_set & {"console_tls", "trusted_proxies"}
    written = [*config.model_fields_set & {"oidc"}, *(f"listen.{name}" for name in sorted(listening))]
    if written and records_format < FIRST_WITH_ADMINS:
        raise CrossdockError(f"format {records_format} has no `{written[0]}`: take it out first")


def require_known_as2_settings(config: Config, records_format: int) -> None:
    for key, partner in config.partners.items() if records_format < FIRST_WITH_AS2_QUIRKS else ():
        given = {name for part in (partner.inbound.as2, partner.outbound) if part for name in part.model_fields_set}
        for name in sorted(given & {"mic_digest", "gcm_format", "mime_headers"}):
            raise CrossdockError(f"format {records_format} has no `{name}`: take it out of {key} first")


def claim_by_current_specs(connection: Connection, settings: Settings) -> None:
    """Or a re-bill of what was paid before a spec's edit would go through. What is pruned cannot be read again."""
    used = claim_specs.of_partners(connection, settings.config.partners)
    table = schema.documents
    for partner, kind in sorted({(one.partner, one.type) for one in used}):
        signatures = {one.signature for one in used if (one.partner, one.type) == (partner, kind)}
        theirs = select(table.c.id).where(table.c.partner == partner, table.c.type == kind, table.c.has_claims)
        for ids in in_batches(connection.scalars(theirs.where(table.c.business_key.is_not(None))).all(), AT_A_TIME):
            claims = []
            for row in filter(lambda row: row.text, documents.by_ids(connection, ids)):
                document = documents.document_of(row)
                plan = settings.plan(deliveries.get(connection, row.delivery), document)
                if plan.spec and signatures != {plan.spec.key_signature}:
                    opened = plan.spec.open(document, plan.circumstances)
                    if key := plan.spec.business_key(opened, plan.circumstances.receiver):
                        claims.append(Claim(key, partner, row.test, 0, row.id)._asdict())
            insert_all(connection, schema.claims, claims, unless_there=True)
