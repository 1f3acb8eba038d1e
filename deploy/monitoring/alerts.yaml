# Prometheus alert rules. alerts_test.yaml has their unit tests.
groups:
  - name: namebeta-mcp
    rules:
      - alert: NamebetaNoReplica
        expr: absent(namebeta_build_info)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No replica of namebeta-mcp is being scraped."
          description: "Check the servers, and their --metrics-listen."
      - alert: NamebetaStoreUnhealthy
        expr: max by (problem) (namebeta_store_problem) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The store is {{ $labels.problem }}."
          description: "See docs/storage.md, and run namebeta-mcp doctor."
      - alert: NamebetaStoreErrors
        expr: sum(rate(namebeta_store_errors_total[5m])) / sum(rate(namebeta_store_operation_duration_seconds_count[5m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Over 1% of store operations fail."
          description: "The log has their cause."
      - alert: NamebetaStoreSlow
        expr: histogram_quantile(0.9, sum by (le) (rate(namebeta_store_operation_duration_seconds_bucket{store="counters"}[5m]))) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A tenth of counter operations take over 100 ms."
          description: "Each call waits for one. Check the network path to Redis, and its load."
      - alert: NamebetaServerErrors
        expr: sum by (reason) (increase(namebeta_errors_total{reason=~"internal|unavailable"}[10m])) > 5
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Callers get {{ $labels.reason }} errors."
          description: "Search the log for the level ERROR."
      - alert: NamebetaSignInsFailing
        expr: sum by (method) (increase(namebeta_sign_ins_total{outcome="failed"}[15m])) > 3
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Sign-ins by {{ $labels.method }} fail."
          description: "Check the identity provider, the client secret and the store. The log has the cause."
      - alert: NamebetaRegistryPaused
        expr: max by (protocol, host) (namebeta_registry_pause_end_timestamp_seconds) - time() > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Queries to {{ $labels.host }} are paused."
          description: "The registry has throttled or refused this address. See docs/rate-limits.md."
      - alert: NamebetaRegistryBudgetExhausted
        expr: sum by (protocol, host) (rate(namebeta_registry_permits_total{outcome="denied"}[15m])) / sum by (protocol, host) (rate(namebeta_registry_permits_total[15m])) > 0.25
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Over a quarter of the queries for {{ $labels.host }} get no permit."
          description: "Demand exceeds its budget. Add a registrar check, or lower the quotas."
      - alert: NamebetaPriceSourceFailing
        expr: min by (source) (namebeta_feed_failing) == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The price source {{ $labels.source }} has failed for an hour."
          description: "Run namebeta-mcp doctor."
      - alert: NamebetaZoneIndexStale
        expr: max by (tld) (namebeta_zone_age_seconds) > 40 * 3600
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The zone index of {{ $labels.tld }} is over 40 hours old."
          description: "It is not used after 48 hours. Run namebeta-mcp zone sync."
      - alert: NamebetaZoneIndexRefused
        expr: max by (tld) (namebeta_zone_refused) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The zone index of {{ $labels.tld }} is corrupt or unreadable."
          description: "Import or sync the zone again."
