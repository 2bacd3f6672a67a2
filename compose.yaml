# Duebell on PostgreSQL. Set POSTGRES_PASSWORD and DUEBELL_ADMIN_KEY, then: docker compose up --build --wait
name: duebell

services:
  duebell:
    build: .
    restart: unless-stopped
    ports:
      - "127.0.0.1:8470:8470"
    environment:
      DUEBELL_DATABASE: postgresql://duebell@postgres/duebell
      # Outside the URL, where it would need percent-encoding.
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
      DUEBELL_ADMIN_KEY: ${DUEBELL_ADMIN_KEY:?choose a long random admin key}
      # Passed on only if set.
      DUEBELL_ALLOW_DESTINATION:
      DUEBELL_TZDATA:
      DUEBELL_ALLOW_TZDATA_DOWNGRADE:
    volumes:
      - duebell-data:/data
    # A stopping node waits for its open calls, and no longer. Keep this above the longest maxDurationSeconds.
    stop_grace_period: 65m
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: duebell
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - postgres-data:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: during first set-up, a temporary server answers on the socket.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "duebell"]
      interval: 2s
      retries: 30

volumes:
  duebell-data:
  postgres-data:
