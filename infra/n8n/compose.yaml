# Paste the service and the volume into n8n's own Compose file. See docs/integrator/n8n.md.
services:
  tingting:
    build: ./tingting
    restart: unless-stopped
    depends_on: [postgres]
    env_file: tingting.env
    environment:
      TINGTING_DATABASE_URL: postgres://postgres:5432?sslmode=disable
      # Apart from the URL, so that a password needs no escaping.
      PGUSER: ${POSTGRES_USER}
      PGPASSWORD: ${POSTGRES_PASSWORD}
      PGDATABASE: ${POSTGRES_DB}
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["tingting:/data"]
    # Killed between Zalo's answer and the commit, a rotation would lose the chain.
    stop_grace_period: 90s

volumes:
  tingting:
