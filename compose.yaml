# PostgreSQL, one server and two workers. See docs/production.md.
name: memlayer

x-memlayer: &memlayer
  build: .
  restart: unless-stopped
  stop_grace_period: 40s
  depends_on:
    postgres:
      condition: service_healthy
  environment:
    MEMLAYER_DATABASE_URL: postgresql://memlayer@postgres/memlayer
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}
    MEMLAYER_API_KEY: ${MEMLAYER_API_KEY:?choose a long random service key}
    # Passed on if they are set.
    MEMLAYER_LLM_MODEL:
    MEMLAYER_RETENTION_DAYS:
    OPENAI_BASE_URL:
    OPENAI_API_KEY:

services:
  server:
    <<: *memlayer
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports: ["127.0.0.1:8765:8765"]

  worker:
    <<: *memlayer
    command: [worker]
    healthcheck:
      disable: true # a worker has no port; the server's /health shows the queue
    deploy:
      replicas: 2

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: memlayer
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP: while it first sets itself up, the image runs a server on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=memlayer]
      interval: 2s
      retries: 30

volumes:
  postgres:
