# One GPU host with Prometheus and Grafana. Run ./make-secrets.sh, then `docker compose up`.
name: gpugraph

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  group_add: ["${SECRETS_GROUP:?run ./make-secrets.sh first}"]

services:
  gpugraphd:
    <<: *confined
    image: gpugraph:0.1.0
    build: {context: ../.., dockerfile: deploy/container/Dockerfile}
    command: [--config, /etc/gpugraph/gpugraphd.yaml]
    ports: ["127.0.0.1:7411:7411", "127.0.0.1:7412:7412"]
    secrets: [identities, tls.crt, tls.key]
    volumes:
      - ./gpugraphd.yaml:/etc/gpugraph/gpugraphd.yaml:ro
      - archive:/var/lib/gpugraph
    read_only: true
    tmpfs: [/tmp]
    stop_grace_period: 35s  # It drains for up to 25 s.
    # Without this, it has the cpu device alone.
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]

  # It has no login, so only Grafana can reach it.
  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    secrets: [reader.token, tls.crt]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    secrets: [grafana.password]
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana.password
    volumes:
      - ./grafana-datasource.yaml:/etc/grafana/provisioning/datasources/gpugraph.yaml:ro
      - ./grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/gpugraph.yaml:ro
      - ../grafana:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana

secrets:
  grafana.password: {file: secrets/grafana.password}
  identities: {file: secrets/identities}
  reader.token: {file: secrets/reader.token}
  tls.crt: {file: secrets/tls.crt}
  tls.key: {file: secrets/tls.key}

volumes:
  archive:
  grafana:
  prometheus:
