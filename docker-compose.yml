# A cluster on one host. See docs/deploying.md.
name: crossdock

x-health: &health {interval: 10s, timeout: 5s, retries: 6, start_period: 30s}

x-crossdock: &crossdock
  build: .
  user: ${CROSSDOCK_USER:?give the uid and gid that own the site, as 1000:1000}
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  stop_grace_period: 60s
  volumes: ["${CROSSDOCK_SITE:-./examples/cluster}:/site"]
  environment:
    POSTGRES_PASSWORD: &postgres-password ${POSTGRES_PASSWORD:?choose one}
    S3_SECRET: &s3-secret ${S3_SECRET:?choose 64 hexadecimal digits, and if you ran MinIO see docs/deploying.md}
  depends_on:
    postgres: {condition: service_healthy}
    garage: {condition: service_healthy}
    temporal-namespace: {condition: service_completed_successfully}

x-temporal-tools: &temporal-tools
  image: temporalio/admin-tools:1.31.0
  restart: on-failure:10

services:
  edge:
    <<: *crossdock
    command: [edge]
    ports: ["4080:4080", "4022:4022"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 4080))"]  # HTTP or HTTPS

  worker:
    <<: *crossdock
    command: [worker]
    deploy: {replicas: 2}

  console:
    <<: *crossdock
    command: [console]
    ports: ["127.0.0.1:4081:4081"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:4081/readyz')"]

  postgres:
    image: postgres:17.6-bookworm
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]  # Temporal's four services may open 30 each
    environment: {POSTGRES_USER: crossdock, POSTGRES_PASSWORD: *postgres-password}
    volumes: ["records:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host=127.0.0.1, --username=crossdock]

  # Garage leaves its last commit unsynced, whatever its settings. This makes each write to that folder synchronous.
  garage-sync:
    image: busybox:1.37.0
    command: [sh, -euc, "mkdir -p /var/lib/garage/meta && chattr -R +S /var/lib/garage/meta"]
    volumes: &garage-volumes ["garage:/var/lib/garage"]

  # The S3 server, for raw bytes.
  garage:
    image: dxflrs/garage:v2.4.1
    restart: unless-stopped
    depends_on: {garage-sync: {condition: service_completed_successfully}}
    command: [/garage, server, --single-node, --default-bucket]
    environment:
      GARAGE_RPC_SECRET: ${GARAGE_RPC_SECRET:?choose 64 hexadecimal digits}
      GARAGE_DEFAULT_BUCKET: crossdock
      GARAGE_DEFAULT_ACCESS_KEY: GK000000000000000000000001  # a name in Garage's own form, and no secret
      GARAGE_DEFAULT_SECRET_KEY: *s3-secret
    configs: [{source: garage, target: /etc/garage.toml}]
    volumes: *garage-volumes
    healthcheck:
      <<: *health
      test: [CMD, /garage, bucket, info, crossdock]

  # Makes Temporal's two databases, or brings them up to its version, and ends.
  temporal-schema:
    <<: *temporal-tools
    depends_on: {postgres: {condition: service_healthy}}
    environment: {SQL_PASSWORD: *postgres-password}
    command:
      - sh
      - -euc
      - |
        prepare() {
          tool="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u crossdock --db $$1"
          $$tool create
          $$tool setup-schema -v 0.0
          $$tool update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        prepare temporal temporal
        prepare temporal_visibility visibility

  # It has no sign-in, so its port is not published.
  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    depends_on: {temporal-schema: {condition: service_completed_successfully}}
    environment:
      DB: postgres12
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: crossdock
      POSTGRES_PWD: *postgres-password
      NUM_HISTORY_SHARDS: 64  # fixed for good by the first start
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
    configs: [{source: temporal, target: /etc/temporal/dynamic.yaml}]
    healthcheck:
      <<: *health
      test: [CMD, nc, -z, 127.0.0.1, "7233"]

  # Makes the namespace if it is not there, and ends.
  temporal-namespace:
    <<: *temporal-tools
    depends_on: {temporal: {condition: service_healthy}}
    environment: {TEMPORAL_ADDRESS: "temporal:7233"}
    command:
      - sh
      - -c
      - |
        for try in $$(seq 60); do
          temporal operator namespace describe --namespace default && exit
          temporal operator namespace create --namespace default --retention 72h
          sleep 2
        done
        exit 1

  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    depends_on: {temporal: {condition: service_healthy}}
    environment: {TEMPORAL_ADDRESS: "temporal:7233"}
    ports: ["127.0.0.1:8233:8080"]

configs:
  garage:
    content: |
      metadata_dir = "/var/lib/garage/meta"
      data_dir = "/var/lib/garage/data"
      replication_factor = 1
      # A receipt follows each write. Garage syncs nothing by default.
      db_engine = "lmdb"
      metadata_fsync = true
      data_fsync = true
      metadata_auto_snapshot_interval = "6h"
      rpc_bind_addr = "127.0.0.1:3901"
      rpc_public_addr = "127.0.0.1:3901"
      [s3_api]
      s3_region = "us-east-1"
      api_bind_addr = "0.0.0.0:3900"
  temporal:
    content: |
      system.enableActivityEagerExecution: [{value: true}]
      matching.enableFairness: [{value: true}]

volumes: {records: {}, garage: {}}
