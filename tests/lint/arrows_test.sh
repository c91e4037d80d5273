#!/usr/bin/env bash
# The lint of includes lets the arrows through, and nothing else.
set -euo pipefail
lint=$(realpath "$(dirname "$0")/arrows.sh")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# passes FILE HEADER
passes() { mkdir -p "$(dirname "$1")" && echo "#include $2" >"$1" && "$lint" "$1"; }
refused() { if passes "$@"; then echo "FAILED: $1 may include $2" && exit 1; fi; }

passes server/http/a.cc '"core/remote/fleet.h"'
passes core/plan/lower/a.cc '"core/plan/symbols.h"'
passes tests/a.cc '"server/log/log.h"'
refused server/http/a.cc '"client/cpp/fleet.h"'
refused client/cli/a.cc '"server/log/log.h"'
refused client/cpp/internal/a.cc '"core/plan/planner.h"'
refused core/model/a.cc '"core/plan/planner.h"'
refused core/new/a.cc '"server/log/log.h"'
refused core/base/a.cc '<grpcpp/grpcpp.h>'
