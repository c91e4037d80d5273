#!/usr/bin/env bash
# A project that fetches gpugraph needs none of the server's libraries. Building it takes minutes,
# so this stops at the plan.
# shellcheck source=tests/deploy/common.sh
source "$(dirname "$0")/common.sh"

absent=()
for package in CLI11 GTest SQLite3 nlohmann_json rapidcheck yaml-cpp; do
  absent+=("-DCMAKE_DISABLE_FIND_PACKAGE_$package=ON")
done
cmake -S "$repository/examples/axpy" -B . -G Ninja --no-warn-unused-cli "${absent[@]}" \
  -DGPUGRAPH_REPOSITORY=unused -DFETCHCONTENT_SOURCE_DIR_GPUGRAPH="$repository"
ninja -t commands all >plan
grep -q libgpugraph_client.a plan || fail "it does not build the client"
! grep -E 'gpugraph-build/(server|client/cli|core/(device|model|plan)|tests)/' plan ||
  fail "it builds too much"
