# Laid over compose.yaml, this makes three servers that share a Valkey. Each is
# a service of its own, so that they can be restarted one at a time.
x-replica: &replica
  environment:
    NAMEBETA_REDIS: redis://valkey:6379
    NAMEBETA_DRAIN_DELAY: 3s
  networks: [default, store]
  depends_on:
    valkey: {condition: service_healthy}

services:
  app: *replica

  app2:
    <<: *replica
    extends: {file: compose.yaml, service: app}
    volumes: [data2:/data]

  app3:
    <<: *replica
    extends: {file: compose.yaml, service: app}
    volumes: [data3:/data]

  caddy:
    environment:
      UPSTREAMS: app:8080 app2:8080 app3:8080

  valkey:
    image: valkey/valkey:9-alpine
    command: [valkey-server, --appendonly, "yes", --maxmemory, 1gb, --maxmemory-policy, noeviction]
    user: valkey
    networks: [store]
    volumes: [valkey:/data]
    healthcheck:
      # valkey-cli exits 0 on an error reply, such as LOADING, unless it has -e.
      test: [CMD, valkey-cli, -e, ping]
      interval: 2s
      start_period: 1m
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    logging: {driver: local}
    restart: unless-stopped

networks:
  store:
    internal: true # Valkey has no password, so only the servers may reach it

volumes:
  data2:
  data3:
  valkey:
