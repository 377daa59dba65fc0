# Flawline on PostgreSQL, Redis and S3. The secrets come from docker/.env: see docs/docker.md.
name: flawline

x-flawline: &flawline
  build: &build
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    DATABASE_URL: postgres://flawline:${POSTGRES_PASSWORD:?see docs/docker.md}@postgres/flawline
    FLAWLINE_BROKER_URL: redis://:${REDIS_PASSWORD:?see docs/docker.md}@redis:6379/0
    FLAWLINE_STORAGE_URL: s3://flawline
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_ACCESS_KEY_ID: flawline
    AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?see docs/docker.md}
    AWS_DEFAULT_REGION: us-east-1
    FLAWLINE_SECRET_KEY: ${FLAWLINE_SECRET_KEY:?see docs/docker.md}
    FLAWLINE_URL: ${FLAWLINE_URL:-}
    FLAWLINE_PROXY: ${FLAWLINE_PROXY:-}
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
    bucket: { condition: service_completed_successfully }

x-worker-health: &worker-health
  test: [CMD, flawline, worker, --check]
  interval: 60s
  timeout: 30s
  start_period: 5m

services:
  web:
    <<: *flawline
    command: [flawline, serve, --host, 0.0.0.0, --no-workers]
    ports: ["${PUBLISH:-127.0.0.1:8000}:8000"]
    volumes: ["web:/data"]

  worker:
    <<: *flawline
    command: [flawline, worker]
    healthcheck: *worker-health
    volumes: ["worker:/data"]

  gpu-worker:
    <<: *flawline
    profiles: [gpu]
    build:
      <<: *build
      args: { TORCH: cu130 }
    command: [flawline, worker, --queues, gpu]
    healthcheck: *worker-health
    volumes: ["gpu-worker:/data"]
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: all, capabilities: [gpu] }

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256m
    environment:
      POSTGRES_USER: flawline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/docker.md}
      POSTGRES_INITDB_ARGS: --data-checksums
    healthcheck:
      # Over TCP: while the image sets the database up, a temporary server answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, flawline]
      interval: 5s
      start_period: 1m
    volumes: ["postgres:/var/lib/postgresql/data"]

  redis:
    image: redis:7.2
    restart: unless-stopped
    # It stores nothing: its messages only wake the workers.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?see docs/docker.md}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see docs/docker.md}
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Only the S3 gateway asks for a password, so the other parts listen on loopback.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumePreallocate=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: flawline
      AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?see docs/docker.md}
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 2m
    stop_grace_period: 30s
    volumes: ["s3:/data"]

  # Makes the bucket, and has each file flushed to disk before it counts as stored.
  bucket:
    image: chrislusf/seaweedfs:4.18
    network_mode: service:s3
    depends_on:
      s3: { condition: service_healthy }
    entrypoint: [sh, -ec]
    command:
      - |
        shell() { echo "$$1" | weed shell -master=127.0.0.1:9333; }
        shell s3.bucket.list | grep -qw flawline || shell "s3.bucket.create -name flawline"
        shell "fs.configure -locationPrefix=/buckets/flawline/ -fsync -volumeGrowthCount=1 -apply"
        shell s3.bucket.list | grep -qw flawline

volumes:
  web:
  worker:
  gpu-worker:
  postgres:
  s3:
