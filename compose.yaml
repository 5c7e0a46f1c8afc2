# Everything on one machine, reachable from its loopback only. docs/deployment.md shows how to start it.
name: pagegate

x-settings: &settings
  PAGEGATE_KAFKA_BOOTSTRAP: kafka:9092
  PAGEGATE_S3_ENDPOINT: http://s3:8333
  PAGEGATE_S3_ACCESS_KEY: pagegate
  PAGEGATE_S3_SECRET_KEY: ${PASSWORD:?Set PASSWORD to a secret of letters and digits}
  PAGEGATE_LEDGER_URL: postgresql://pagegate:${PASSWORD}@postgres/pagegate

x-job: &job
  image: pagegate
  pull_policy: never
  environment: *settings
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: on-failure

x-service: &service
  <<: *job
  restart: unless-stopped
  stop_grace_period: 45s
  depends_on:
    setup: {condition: service_completed_successfully}
    migrate: {condition: service_completed_successfully}

services:
  kafka:
    image: apache/kafka:4.1.2  # KAFKA_VERSION in src/pagegate/connectors/services/broker.py, which says why.
    restart: unless-stopped
    ports: ["127.0.0.1:19092:19092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:9092,OUTSIDE://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:9092,OUTSIDE://127.0.0.1:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1  # With no replica, only the disk outlasts a power cut.
    healthcheck:
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/9092"]
      interval: 3s
      retries: 40

  s3:
    image: chrislusf/seaweedfs:4.18
    command: [server, -s3, -dir=/data, -ip=127.0.0.1, -s3.ip.bind=0.0.0.0, -volume.max=0, -master.volumeSizeLimitMB=1024]
    restart: unless-stopped
    ports: ["127.0.0.1:18333:8333"]
    volumes: ["s3:/data"]
    environment:
      AWS_ACCESS_KEY_ID: pagegate
      AWS_SECRET_ACCESS_KEY: ${PASSWORD}
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 3s
      retries: 40

  postgres:
    image: postgres:17
    restart: unless-stopped
    volumes: ["postgres:/var/lib/postgresql/data"]
    environment:
      POSTGRES_USER: pagegate
      POSTGRES_PASSWORD: ${PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, pagegate]
      interval: 3s
      retries: 40

  setup:
    <<: *job
    command: [setup]
    depends_on:
      kafka: {condition: service_healthy}
      s3: {condition: service_healthy}

  migrate:
    <<: *job
    command: [ledger, migrate]
    depends_on:
      postgres: {condition: service_healthy}

  models:
    <<: *job
    command: [models, pull]
    volumes: ["models:/models"]

  stages:
    <<: *service
    command: [run, classify, extract, layout, tables, reconcile, gate]

  ocr:
    <<: *service
    command: [run, ocr]
    volumes: ["models:/models:ro"]
    depends_on:
      setup: {condition: service_completed_successfully}
      models: {condition: service_completed_successfully}

  ledger:
    <<: *service
    command: [ledger, run]

  review:
    <<: *service
    command: [review, --host, 0.0.0.0, --port, "8080"]
    ports: ["127.0.0.1:8080:8080"]
    environment:
      <<: *settings
      PAGEGATE_REVIEW_USERS: admin[*]:${PASSWORD}

  api:
    <<: *service
    command: [serve, --host, 0.0.0.0]
    ports: ["127.0.0.1:8780:8780"]
    environment:
      <<: *settings
      PAGEGATE_API_TOKEN: pagegate-api-token-${PASSWORD}

  schemas:
    <<: *job
    command: [schemas, --host, 0.0.0.0]
    restart: unless-stopped
    ports: ["127.0.0.1:8081:8081"]

volumes:
  kafka:
  s3:
  postgres:
  models:
