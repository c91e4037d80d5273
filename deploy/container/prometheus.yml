global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: gpugraph
    scheme: https
    tls_config: {ca_file: /run/secrets/tls.crt}
    authorization: {credentials_file: /run/secrets/reader.token}
    static_configs:
      - targets: ["gpugraphd:7412"]
