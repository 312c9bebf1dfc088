# yaml-language-server: $schema=schemas/config.json
# The demo's site. Edits apply while it runs.
organization:
  name: Example Shipper
  ids: [{qualifier: ZZ, id: SHIPPER}]
  as2: {id: SHIPPER, keys: [keys/as2.pem]}

listen: @LISTEN

destinations:
  audit: {type: webhook, url: @AUDIT}
  tracking: {type: webhook, url: @TRACKING}
  erp: {type: webhook, url: @ERP, attempts: 1}

partners:
  abcd:
    name: ABCD Freight
    scac: ABCD
    ids: [{qualifier: "02", id: ABCD}]
    currency: USD
    inbound:
      webhook: {secrets: [{file: keys/abcd-webhook.secret}]}
      sftp: {username: abcd, password: {file: keys/abcd-sftp.password}}
      as2: {id: ABCD, certificates: [keys/abcd.crt]}
    outbound: {type: mailbox}
    routes:
      - {document: "210", action: audit, acknowledge: true}
      - {document: "990", action: tracking, acknowledge: true}
      - {document: "214", action: tracking, acknowledge: true}
  wxyz:
    name: WXYZ Express
    scac: WXYZ
    ids: [{qualifier: "02", id: WXYZ}]
    currency: USD
    inbound:
      sftp: {username: wxyz, password: {file: keys/wxyz-sftp.password}}
    outbound: {type: mailbox}
    routes:
      - {document: "210", spec: wxyz-210, action: audit, acknowledge: true}
  stores:
    name: Example Stores
    ids: [{qualifier: ZZ, id: STORES}]
    inbound:
      webhook: {secrets: [{file: keys/stores-webhook.secret}]}
    outbound: {type: webhook, url: @STORES}
    routes:
      - {document: "850", action: erp, acknowledge: true, turnaround: "855"}
  ocean:
    name: Example Ocean Lines
    ids: [{qualifier: ZZ, id: OCEAN}]
    inbound:
      webhook: {secrets: [{file: keys/ocean-webhook.secret}]}
    outbound: {type: webhook, url: @OCEAN}
    routes:
      - {document: INVOIC, action: audit, acknowledge: true}
  courier:
    name: Example Couriers
    inbound:
      webhook: {secrets: [{file: keys/courier-webhook.secret}]}
    routes:
      - {document: Invoice, action: review, on_approve: audit}
