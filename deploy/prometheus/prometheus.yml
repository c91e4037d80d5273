# A Prometheus on the same host as `gpugraphd --http 127.0.0.1:8080`.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  # GpugraphDown looks for this name.
  - job_name: gpugraph
    static_configs:
      - targets: ["127.0.0.1:8080"]
