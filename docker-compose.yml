# Geoloom with PostgreSQL, Redis and Solr. See docs/deployment.md.
name: geoloom

x-geoloom: &geoloom
  build: .
  init: true
  restart: unless-stopped
  environment:
    GEOLOOM_URL: ${GEOLOOM_URL:-http://127.0.0.1:8000}
    DATABASE_URL: postgresql://geoloom:${POSTGRES_PASSWORD:?put a long random password in .env}@postgres:5432/geoloom
    CELERY_BROKER_URL: redis://redis:6379/0
    SOLR_URL: http://solr:8983/solr/geoloom
  # Further settings, such as a crowd provider's credentials.
  env_file:
    - path: .env
      required: false
  volumes:
    - home:/data
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
    solr: {condition: service_healthy}

x-checks: &checks
  interval: 15s
  timeout: 10s
  retries: 5
  start_period: 60s

services:
  web:
    <<: *geoloom
    command: [serve, --host, 0.0.0.0, --no-worker]
    # Loopback only: an HTTPS proxy on the host is what faces the internet.
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *geoloom
    command: [worker]
    deploy:
      replicas: 2
    healthcheck:
      <<: *checks
      test: [CMD, geoloom, doctor, database, broker, worker]

  postgres:
    image: postgres:17.6-bookworm
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: geoloom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put a long random password in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *checks
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, geoloom]

  # Holds nothing that must last: jobs live in the database and are sent again.
  redis:
    image: redis:7.4.5-bookworm
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      <<: *checks
      test: [CMD, redis-cli, ping]

  solr:
    image: solr:10.0.0
    restart: unless-stopped
    command: [solr-precreate, geoloom]
    environment:
      SOLR_HEAP: 2g
    volumes:
      - solr:/var/solr
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8983/solr/geoloom/admin/ping"]

volumes:
  home:
  postgres:
  solr:
