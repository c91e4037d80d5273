#!/usr/bin/env bash
# Refuses an #include that goes against the layout. docs/architecture.md draws it.
# usage: arrows.sh FILE...    Paths start at the repository's root.
set -euo pipefail

# A folder, and all that it may include besides itself and the API. The longest match counts.
awk '
function allow(folder, others) { allowed[folder "/"] = folder " " others }
BEGIN {
  allow("core", "")
  allow("core/base", "")
  allow("core/model", "core/base")
  allow("core/selection", "core/base")
  allow("core/remote", "core/base core/selection")
  allow("core/findings", "core/base core/model")
  allow("core/native", "core/base core/model")
  allow("core/plan", "core/base core/model")
  allow("core/snapshot", "core/base core/model")
  allow("core/analysis", "core/base core/model core/findings")
  allow("core/formats", "core/base core/model core/findings core/analysis")
  allow("core/programs", "core/base core/model core/findings core/analysis core/formats")
  allow("core/recording", "core/base core/model core/findings core/analysis core/native")
  allow("core/capsule", "core/base core/model core/findings core/formats core/plan")
  allow("core/device", "core/base core/model core/findings core/native core/plan core/snapshot core/capsule")
  allow("server", "core")
  allow("server/records", "core server/channel")
  allow("server/load", "core server/records")
  allow("server/net", "core server/access server/log")
  allow("server/devices", "core server/channel server/records")
  allow("server/contexts", "core server/channel server/records server/devices")
  allow("server/programs", "core server/access server/contexts server/load server/records server/store")
  allow("client", "core")
  allow("client/cpp", "core/base core/remote")
  allow("client/recorder", "core client/cpp")
  allow("examples", "core/base client/cpp")
}
FNR == 1 {
  folder = ""
  for (candidate in allowed) {
    if (index(FILENAME, candidate) == 1 && length(candidate) > length(folder)) folder = candidate
  }
}
folder != "" && /^#include "(core|server|client|examples|tests)\// {
  count = split(allowed[folder], others, " ")
  for (i = 1; i <= count; ++i) if (index($2, "\"" others[i] "/") == 1) next
  print FILENAME ":" FNR ": " folder " may not include " $2
  failed = 1
}
FILENAME ~ /^core\// && folder != "core/remote/" && /^#include .*grpc/ {
  print FILENAME ":" FNR ": in core, only core/remote may use gRPC"
  failed = 1
}
END { exit failed }
' "$@"
