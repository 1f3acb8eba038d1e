# Run with: promtool test rules alerts_test.yaml
# Each alert has one input on which it fires, and a similar one on which it must not.
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'namebeta_build_info', values: '1 stale'}
    alert_rule_test:
      - {alertname: NamebetaNoReplica, eval_time: 80m, exp_alerts: [{
          exp_labels: {severity: critical},
          exp_annotations: {summary: "No replica of namebeta-mcp is being scraped.", description: "Check the servers, and their --metrics-listen."}}]}
  - interval: 1m
    input_series:
      - {series: 'namebeta_build_info', values: '1x90'}
    alert_rule_test:
      - {alertname: NamebetaNoReplica, eval_time: 80m, exp_alerts: []}
  - interval: 1m
    input_series:
      - {series: 'namebeta_store_problem{problem="full"}', values: '1x90'}
    alert_rule_test:
      - {alertname: NamebetaStoreUnhealthy, eval_time: 80m, exp_alerts: [{
          exp_labels: {severity: critical, problem: full},
          exp_annotations: {summary: "The store is full.", description: "See docs/storage.md, and run namebeta-mcp doctor."}}]}
  - interval: 1m
    input_series:
      - {series: 'namebeta_store_problem{problem="full"}', values: '0x90'}
    alert_rule_test:
      - {alertname: NamebetaStoreUnhealthy, eval_time: 80m, exp_alerts: []}
  - interval: 1m
    input_series:
      - {series: 'namebeta_store_errors_total', values: '0+5x90'}
      - {series: 'namebeta_store_operation_duration_seconds_count', values: '0+100x90'}
    alert_rule_test:
      - {alertname: NamebetaStoreErrors, eval_time: 80m, exp_alerts: [{
          exp_labels: {severity: warning},
          exp_annotations: {summary: "Over 1% of store operations fail.", description: "The log has their cause."}}]}
  - interval: 1m
    input_series:
      - {series: 'namebeta_store_errors_total', values: '0+5x90'}
      - {series: 'namebeta_store_operation_duration_seconds_count', values: '0+1000x90'}
    alert_rule_test:
      - {alertname: NamebetaStoreErrors, eval_time: 80m, exp_alerts: []}
  - interval: 1m
    input_series:
      - {series: 'namebeta_store_operation_duration_seconds_bucket{store="counters",le="0.1"}', values: '0+50x90'}
      - {series: 'namebeta_store_operation_duration_seconds_bucket{store="counters",le="0.25"}', values: '0+100x90'}
      - {series: 'namebeta_store_operation_duration_seconds_bucket{store="counters",le="+Inf"}', values: '0+100x90'}
    alert_rule_test:
      - {alertname: NamebetaStoreSlow, eval_time: 80m, exp_alerts: [{
          exp_labels: {severity: warning},
          exp_annotations: {summary: "A tenth of counter operations take over 100 ms.", description: "Each call waits for one. Check the network path to Redis, and its load."}}]}
  - interval: 1m
    input_series:
      - {series: 'namebeta_store_operation_duration_seconds_bucket{store="counters",le="0.1"}', values: '0+99x90'}
      - {series: 'namebeta_store_operation_duration_seconds_bucket{store="counters",le="0.25"}', values: '0+100x90'}
      - {series: 'namebeta_store_operation_duration_seconds_bucket{store="counters",le="+Inf"}', values: '0+100x90'}
    alert_rule_test:
      - {alertname: NamebetaStoreSlow, eval_time: 80m, exp_alerts: []}
  - interval: 1m
    input_series:
      - {series: 'namebeta_errors_total{reason="internal"}', values: '0+1x90'}
    alert_rule_test:
      - {alertname: NamebetaServerErrors, eval_time: 80m, exp_alerts: [{
          exp_labels: {severity: critical, reason: internal},
          exp_annotations: {summary: "Callers get internal errors.", description: "Search the log for the level ERROR."}}]}
  - interval: 1m
    input_series:
      - {series: 'namebeta_errors_total{reason="internal"}', values: '0x90'}
      - {series: 'namebeta_errors_total{reason="token_missing"}', values: '0+9x90'}
    alert_rule_test:
      - {alertname: NamebetaServerErrors, eval_time: 80m, exp_alerts: []}
  - interval: 1m
    input_series:
      - {series: 'namebeta_sign_ins_total{method="provider",outcome="failed"}', values: '0+1x90'}
    alert_rule_test:
      - {alertname: NamebetaSignInsFailing, eval_time: 80m, exp_alerts: [{
          exp_labels: {severity: warning, method: provider},
          exp_annotations: {summary: "Sign-ins by provider fail.", description: "Check the identity provider, the client secret and the store. The log has the cause."}}]}
  - interval: 1m
    input_series:
      - {series: 'namebeta_sign_ins_total{method="provider",outcome="failed"}', values: '0x90'}
      - {series: 'namebeta_sign_ins_total{method="provider",outcome="refused"}', values: '0+1x90'}
    alert_rule_test:
      - {alertname: NamebetaSignInsFailing, eval_time: 80m, exp_alerts: []}
  - interval: 1m
    input_series:
      - {series: 'namebeta_registry_pause_end_timestamp_seconds{protocol="rdap",host="rdap.example"}', values: '7200x90'}
    alert_rule_test:
      - {alertname: NamebetaRegistryPaused, eval_time: 80m, exp_alerts: [{
          exp_labels: {severity: warning, protocol: rdap, host: rdap.example},
          exp_annotations: {summary: "Queries to rdap.example are paused.", description: "The registry has throttled or refused this address. See docs/rate-limits.md."}}]}
  - interval: 1m
    input_series:
      - {series: 'namebeta_registry_pause_end_timestamp_seconds{protocol="rdap",host="rdap.example"}', values: '600x90'}
    alert_rule_test:
      - {alertname: NamebetaRegistryPaused, eval_time: 80m, exp_alerts: []}
  - interval: 1m
    input_series:
      - {series: 'namebeta_registry_permits_total{protocol="rdap",host="rdap.example",outcome="denied"}', values: '0+40x90'}
      - {series: 'namebeta_registry_permits_total{protocol="rdap",host="rdap.example",outcome="granted"}', values: '0+60x90'}
    alert_rule_test:
      - {alertname: NamebetaRegistryBudgetExhausted, eval_time: 80m, exp_alerts: [{
          exp_labels: {severity: warning, protocol: rdap, host: rdap.example},
          exp_annotations: {summary: "Over a quarter of the queries for rdap.example get no permit.", description: "Demand exceeds its budget. Add a registrar check, or lower the quotas."}}]}
  - interval: 1m
    input_series:
      - {series: 'namebeta_registry_permits_total{protocol="rdap",host="rdap.example",outcome="denied"}', values: '0+5x90'}
      - {series: 'namebeta_registry_permits_total{protocol="rdap",host="rdap.example",outcome="granted"}', values: '0+60x90'}
    alert_rule_test:
      - {alertname: NamebetaRegistryBudgetExhausted, eval_time: 80m, exp_alerts: []}
  - interval: 1m
    input_series:
      - {series: 'namebeta_feed_failing{source="porkbun"}', values: '1x90'}
    alert_rule_test:
      - {alertname: NamebetaPriceSourceFailing, eval_time: 80m, exp_alerts: [{
          exp_labels: {severity: warning, source: porkbun},
          exp_annotations: {summary: "The price source porkbun has failed for an hour.", description: "Run namebeta-mcp doctor."}}]}
  - interval: 1m
    input_series:
      - {series: 'namebeta_feed_failing{source="porkbun"}', values: '0x50 1x40'}
    alert_rule_test:
      - {alertname: NamebetaPriceSourceFailing, eval_time: 80m, exp_alerts: []}
  - interval: 1m
    input_series:
      - {series: 'namebeta_zone_age_seconds{tld="com"}', values: '150000x90'}
    alert_rule_test:
      - {alertname: NamebetaZoneIndexStale, eval_time: 80m, exp_alerts: [{
          exp_labels: {severity: warning, tld: com},
          exp_annotations: {summary: "The zone index of com is over 40 hours old.", description: "It is not used after 48 hours. Run namebeta-mcp zone sync."}}]}
  - interval: 1m
    input_series:
      - {series: 'namebeta_zone_age_seconds{tld="com"}', values: '90000x90'}
    alert_rule_test:
      - {alertname: NamebetaZoneIndexStale, eval_time: 80m, exp_alerts: []}
  - interval: 1m
    input_series:
      - {series: 'namebeta_zone_refused{tld="com"}', values: '1x90'}
    alert_rule_test:
      - {alertname: NamebetaZoneIndexRefused, eval_time: 80m, exp_alerts: [{
          exp_labels: {severity: warning, tld: com},
          exp_annotations: {summary: "The zone index of com is corrupt or unreadable.", description: "Import or sync the zone again."}}]}
  - interval: 1m
    input_series:
      - {series: 'namebeta_zone_refused{tld="com"}', values: '0x90'}
    alert_rule_test:
      - {alertname: NamebetaZoneIndexRefused, eval_time: 80m, exp_alerts: []}
