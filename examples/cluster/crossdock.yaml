# The site that docker-compose.yml runs. See docs/deploying.md.
organization:
  name: Example Shipper
  ids: [{qualifier: ZZ, id: SHIPPER}]

# Inside each container. docker-compose.yml says which are published, and to whom.
listen:
  http: 0.0.0.0:4080
  sftp: 0.0.0.0:4022
  console: 0.0.0.0:4081

# TLS is off only because these are on the compose file's private network.
stores:
  records: {address: "postgres:5432", password: {env: POSTGRES_PASSWORD}, tls: false}
  raw: {url: "http://garage:3900", access_key: GK000000000000000000000001, secret_key: {env: S3_SECRET}}
temporal:
  address: temporal:7233
  ui: http://127.0.0.1:8233

partners:
  abcd:
    name: ABCD Freight
    ids: [{qualifier: "02", id: ABCD}]
    inbound:
      webhook: {secrets: [{file: keys/abcd-webhook.secret}]}
      sftp: {username: abcd, password: {file: keys/abcd-sftp.secret}}
    outbound: {type: mailbox}
    routes:
      - {document: "210", action: review, on_approve: accept, acknowledge: true}
