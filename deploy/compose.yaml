# One server behind Caddy. DOMAIN and any NAMEBETA_ settings go in .env, beside
# this file. See docs/operating.md.
name: namebeta-mcp

services:
  app:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file: .env
    environment:
      NAMEBETA_PUBLIC_URL: https://${DOMAIN:?put the public host name in deploy/.env}
      # The ranges that container networks use. No port is published, so only Caddy calls.
      NAMEBETA_TRUSTED_PROXY: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
      NAMEBETA_METRICS_LISTEN: :9090
      GOMEMLIMIT: 400MiB
    volumes: [data:/data]
    mem_limit: 512m
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    logging: {driver: local} # which rotates its files
    restart: unless-stopped
    stop_grace_period: 45s # calls in flight have 30

  caddy:
    image: caddy:2
    environment:
      DOMAIN: ${DOMAIN}
      UPSTREAMS: app:8080
    ports: ["80:80", "443:443", "443:443/udp"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    security_opt: [no-new-privileges:true]
    logging: {driver: local}
    restart: unless-stopped

volumes:
  data:
  certificates:
