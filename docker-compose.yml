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
    MINIO_PASSWORD: &minio-password ${MINIO_PASSWORD:?choose one of 8 characters or more}
  depends_on:
    postgres: {condition: service_healthy}
    minio: {condition: service_healthy}
    temporal: {condition: service_healthy}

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
    environment: {POSTGRES_USER: crossdock, POSTGRES_PASSWORD: *postgres-password}
    volumes: ["records:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host=127.0.0.1, --username=crossdock]

  minio:
    image: minio/minio:RELEASE.2025-01-20T14-49-07Z
    restart: unless-stopped
    command: [server, --address, "0.0.0.0:9000", /data]
    environment: {MINIO_ROOT_USER: crossdock, MINIO_ROOT_PASSWORD: *minio-password, MINIO_BROWSER: "off", MINIO_UPDATE: "off"}
    volumes: ["raw:/data"]
    healthcheck:
      <<: *health
      test: [CMD, mc, ready, local]

  # One node on a synced file, with no sign-in. To outlive this host, name another service in crossdock.yaml.
  temporal:
    image: temporalio/temporal:1.7.3
    restart: unless-stopped
    command:
      - server
      - start-dev
      - --ip=0.0.0.0
      - --port=7233
      - --ui-port=8233
      - --db-filename=/home/temporal/temporal.db
      - --sqlite-pragma=journal_mode=WAL
      - --sqlite-pragma=synchronous=FULL
      - --dynamic-config-value=system.enableActivityEagerExecution=true
    ports: ["127.0.0.1:8233:8233"]
    volumes: ["temporal:/home/temporal"]
    healthcheck:
      <<: *health
      test: [CMD, temporal, operator, namespace, describe, --namespace=default, "--address=127.0.0.1:7233"]

volumes: {records: {}, raw: {}, temporal: {}}
