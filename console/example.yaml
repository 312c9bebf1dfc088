# yaml-language-server: $schema=schemas/config.json
# A Crossdock site. Edits apply without a restart, except under `listen`.
organization:
  name: @NAME
  ids: [{qualifier: @QUALIFIER, id: @ID}]     # the receiver ids that partners address you by
  as2: {id: @ID, keys: [keys/as2.pem]}

listen:
  http: 127.0.0.1:4080                    # partners post here; 0.0.0.0:4080 opens it to the network
  sftp: 127.0.0.1:4022
  console: 127.0.0.1:4081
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
      sftp: {username: abcd, password: {file: keys/abcd-sftp.password}}
      # as2: {id: ABCD, certificates: [keys/abcd.crt]}
    outbound: {type: mailbox}             # it collects from /outbound over SFTP
    routes:
      - {document: "210", spec: abcd-210, action: audit, acknowledge: true}
      - {document: "*", action: review, on_approve: audit, acknowledge: true}
