# API and worker replicas on Postgres and a Temporal server. docs/deploying.md says how to run it.
name: perdure

x-perdure: &perdure
  build: { context: ../.., dockerfile: infra/deploy/Dockerfile }
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    PERDURE_API_KEY: ${PERDURE_API_KEY:?Set PERDURE_API_KEY in .env}
    PERDURE_DATABASE_URL: postgres://perdure:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/perdure
    TEMPORAL_ADDRESS: temporal:7233
    PERDURE_TEMPORAL_UI_URL: http://127.0.0.1:8233
    PERDURE_URL: http://api:8710
  volumes:
    - data:/data
    - ${PERDURE_CONFIG_FOLDER:-./config}:/config:ro
  depends_on:
    temporal-namespace: { condition: service_completed_successfully }

services:
  api:
    <<: *perdure
    command: [api]
    deploy: { replicas: 2 }
    ports: ["127.0.0.1:8710-8711:8710"]
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8710/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      interval: 10s

  worker:
    <<: *perdure
    command: [worker]
    deploy: { replicas: 2 }
    # A worker lets running tools finish. Keep this above your longest tool timeout.
    stop_grace_period: 11m
    # Sandboxed commands need user namespaces, which Docker's defaults forbid. To allow them:
    # security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    command: [postgres, -c, max_connections=300, -c, jit=off]
    shm_size: 256mb
    environment:
      POSTGRES_USER: perdure
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, perdure]
      interval: 2s
      retries: 60

  temporal-schema:
    image: temporalio/admin-tools:1.31.0
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: ${POSTGRES_PASSWORD}
    entrypoint: [sh, -ec]
    command:
      - |
        for store in temporal:temporal temporal_visibility:visibility; do
          tool="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u perdure --db $${store%:*}"
          $$tool create
          $$tool setup-schema -v 0.0
          $$tool update-schema -d "/etc/temporal/schema/postgresql/v12/$${store#*:}/versioned"
        done

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    depends_on:
      temporal-schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: perdure
      POSTGRES_PWD: ${POSTGRES_PASSWORD}
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/perdure.yaml
    volumes: [./temporal-settings.yaml:/etc/temporal/perdure.yaml:ro]

  temporal-namespace:
    image: temporalio/admin-tools:1.31.0
    depends_on: [temporal]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [sh, -c]
    command:
      - |
        for try in $$(seq 60); do
          temporal operator namespace describe -n default && exit
          temporal operator namespace create -n default --retention 30d
          sleep 2
        done
        exit 1

  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    depends_on: [temporal]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ["127.0.0.1:8233:8080"]

volumes:
  data:
  postgres:
