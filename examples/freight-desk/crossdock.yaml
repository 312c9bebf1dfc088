# A shipper's freight desk. The companies are invented. See README.md.
organization:
  name: Example Shipper
  ids: [{qualifier: ZZ, id: SHIPPER}]

destinations:  # the folders that the TMS imports from
  payables: {type: folder, path: tms/payables, transform: transforms/payable.jsonata, format: csv, filename: "bills-${key}.csv"}
  loads: {type: folder, path: tms/loads, transform: transforms/load-event.jsonata, format: csv, filename: "events-${key}.csv"}

outboxes:  # the folder that it exports to
  tenders:
    type: folder
    path: tms/tenders
    transform: transforms/tender.jsonata
    group_by: Load
    columns: {Date: date, Weight: number}

partners:
  abcd:
    name: ABCD Freight
    ids: [{qualifier: "02", id: ABCD}]
    currency: USD
    inbound:
      sftp: {username: abcd, password: {env: ABCD_PASSWORD}}
    outbound: {type: mailbox}
    routes:
      - {document: "210", action: payables, acknowledge: true}
      - {document: Invoice, action: payables}  # its statements, whose columns csv/Invoice knows
      - {document: "990", action: loads, acknowledge: true}
      - {document: "214", action: loads, acknowledge: true}
  pinecrest:
    name: Pinecrest Haulage
    currency: USD
    inbound:
      sftp: {username: pinecrest, password: {env: PINECREST_PASSWORD}}
    routes:
      - {document: Invoice, spec: pinecrest, action: payables}
