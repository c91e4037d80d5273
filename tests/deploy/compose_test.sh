#!/usr/bin/env bash
# Checks the Compose file, and runs its daemon and its Prometheus on loopback, with no containers.
# shellcheck source=tests/deploy/common.sh
source "$(dirname "$0")/common.sh"
needs curl docker-compose openssl prometheus python3

cp -r "$repository/deploy" .
rm -rf deploy/container/{secrets,.env}
cd deploy/container
./make-secrets.sh
docker-compose config >resolved.yaml
while read -r mounted; do
  [[ -e $mounted ]] || fail "there is no $mounted to mount"
done < <(sed -En 's/^ *(source|file): (\/.*)/\2/p' resolved.yaml)

http=$(free_port) web=127.0.0.1:$(free_port)
sed -i "s|/run/secrets|$PWD/secrets|; s|/var/lib/gpugraph|$scratch/state|; s/0.0.0.0/127.0.0.1/
  s/:7411/:0/; s/:7412/:$http/; s/\"gpugraphd:/\"localhost:/; s/15s/1s/" gpugraphd.yaml prometheus.yml
start_daemon "$build/bin/gpugraphd" --config gpugraphd.yaml
runs_main_job "$build/bin/gpugraph" --server "$server" --tls-ca secrets/tls.crt \
  --token-file secrets/writer.token

cp ../prometheus/alerts.yml .
prometheus --config.file prometheus.yml --storage.tsdb.path data --web.listen-address "$web" \
  --log.level warn &
scraped() { [[ $(curl -s --noproxy '*' "http://$web/api/v1/targets") == *'"health":"up"'* ]]; }
eventually scraped || fail "Prometheus cannot scrape the daemon"
