apiVersion: 1
providers:
  - {name: gpugraph, type: file, options: {path: /etc/grafana/dashboards}}
