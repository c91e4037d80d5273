#!/usr/bin/env bash
# Runs the grpcurl session of docs/api.md against a real daemon: grpcurl.sh GPUGRAPHD API.MD
set -euo pipefail
command -v grpcurl >/dev/null || { echo "It needs grpcurl." && exit 77; }
coproc daemon { exec "$1" --listen 127.0.0.1:0 --exit-with-parent --quiet; }
read -r _ _ SERVER <&"${daemon[0]}"
export SERVER
# shellcheck disable=SC2016  # the backticks are Markdown's
output=$(sed -n '/^```sh$/,/^```$/{/```/!p}' "$2" | bash -e)
output+=$(grpcurl -plaintext "$SERVER" grpc.health.v1.Health/Check)
for expected in '"data": "AAIEBg=="' '"origin": "ORIGIN_BUILT"' '"name": "double"' '"SERVING"'; do
  grep -qF "$expected" <<<"$output" || { echo "No $expected in: $output" && exit 1; }
done
