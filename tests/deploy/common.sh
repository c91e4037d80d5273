# shellcheck shell=bash disable=SC2034  # the tests use these variables
# Sourced by each test, which then runs in a scratch directory outside the checkout.
set -euo pipefail
build=$(realpath "$1")
repository=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=$(mktemp -d)
cd "$scratch"
unset "${!GPUGRAPH_@}"
export GPUGRAPH_TOKEN_DIR=$scratch/tokens

clean_up() {
  local job
  for job in $(jobs -p); do kill -KILL "$job" 2>/dev/null || true; done
  wait 2>/dev/null
  rm -rf "$scratch"
}
trap clean_up EXIT

fail() { echo "FAILED: $*" >&2 && exit 1; }

needs() {
  local tool
  for tool; do command -v "$tool" >/dev/null || { echo "It needs $tool." && exit 77; }; done
}

# expect TEXT COMMAND...: the command succeeds, and prints the text.
expect() {
  local output
  output=$("${@:2}") || fail "${*:2} printed: $output"
  [[ $output == *"$1"* ]] || fail "no '$1' from ${*:2}, which printed: $output"
}

# eventually COMMAND...: waits for it to succeed.
eventually() {
  for _ in {1..1200}; do
    "$@" &>/dev/null && return
    sleep 0.2
  done
  "$@"
}

free_port() {
  python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# start_daemon GPUGRAPHD FLAG...: sets `server` to its last listener.
start_daemon() {
  "$@" >listeners &
  eventually grep -q '^listening on' listeners
  server=$(sed -n 's/^listening on //p' listeners | tail -1)
}

# runs_main_job GPUGRAPH FLAG...: it builds and launches a graph, and reads the result.
runs_main_job() {
  expect 'out = [1, 3, 5, 7]' "$@" run "$repository/examples/graphs/axpy.yaml" --print out
}
