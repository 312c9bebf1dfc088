"""Which routes serve a user who is limited to some partners. One that is in neither list is refused."""

# All that these show or do comes from the `Call`, whose records, stored bytes and configuration are limited.
SERVED = frozenset(
    {
        *("/", "/activity", "/partners", "/partners/{id}", "/queues", "/records/{id}", "/report", "/review", "/traces"),
        *("/documents", "/documents/{id}", "/deliveries", "/deliveries/{id}", "/outbound", "/outbound/{id}"),
        *("/quarantine", "/quarantine/{id}", "/acts/{id}", "/act"),
        *("/api/review/{act}", "/api/send", "/api/outbound/{id}/again", "/api/queues/{id}/retry"),
        *("/api/quarantine/reprocess", "/api/quarantine/dismiss"),
        *("/sign-out", "/account", "/account/password", "/account/tokens", "/account/tokens/revoke", "/account/zone"),
        *("/api/overview", "/api/alerts", "/api/traces", "/api/review", "/api/approvals"),
        *("/api/acts/{id}", "/api/events"),
        *("/api/documents", "/api/documents.csv", "/api/documents/{id}", "/api/documents/{id}/original"),
        *("/api/documents/{id}/proof", "/api/documents/{id}/embedded/{number}"),
        *("/api/deliveries", "/api/deliveries/{id}", "/api/deliveries/{id}/original"),
        "/api/deliveries/{id}/attachments/{number}",
        *("/api/outbound", "/api/outbound/{id}", "/api/outbound/{id}/original", "/api/outbound/{id}/proof"),
        *("/api/quarantine", "/api/quarantine/{id}", "/api/quarantine/{id}/original"),
        *("/api/partners", "/api/partners/{id}", "/api/partners/{id}/scorecard", "/api/partners/{id}/counters"),
        *("/api/queues", "/api/queues/{id}/pause", "/api/queues/{id}/resume"),
        *("/api/search", "/api/search.csv", "/api/search.xlsx"),
        *("/api/certificate", "/api/report", "/api/report.csv"),
    }
)

# Each with all that lies under it. Specs, lookup tables and transforms are shared by all partners.
REFUSED = ("/configuration", "/mapping", "/api/try", "/api/specs", "/metrics", "/users")
