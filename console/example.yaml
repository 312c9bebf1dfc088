# A Crossdock site. Edits apply without a restart, except under `listen`.
organization:
  name: Example Shipper
  ids: [{qualifier: ZZ, id: SHIPPER}]     # the receiver ids that partners address you by

listen:
  http: 127.0.0.1:4080                    # partners post here; 0.0.0.0:4080 opens it to the network
  temporal: 127.0.0.1:7233                # Temporal has no sign-in, so keep these two on loopback
  temporal_ui: 127.0.0.1:8233

destinations:
  audit: {type: folder, path: "dispatched/${partner.key}"}
  # audit: {type: webhook, url: "https://audit.example.com/edi"}

partners:
  abcd:
    name: ABCD Freight
    scac: ABCD
    ids: [{qualifier: "02", id: ABCD}]
    currency: USD                         # for invoices that state none
    inbound:
      webhook: {secrets: [{file: keys/abcd-webhook.secret}]}
    outbound: {type: mailbox}
    routes:
      - {document: "210", action: audit, acknowledge: true}
      - {document: "*", action: review, acknowledge: true}
