#!/usr/bin/env bash
# The .deb files, unpacked outside the checkout.
# shellcheck source=tests/deploy/common.sh
source "$(dirname "$0")/common.sh"
needs cpack dpkg-deb dpkg-shlibdeps file

cpack --config "$build/CPackConfig.cmake" -B . -D CPACK_DEBIAN_COMPRESSION_TYPE=none
expect libgrpc dpkg-deb --field gpugraph_*.deb Depends
expect gpugraphConfig.cmake dpkg-deb --contents libgpugraph-dev_*.deb
dpkg-deb --raw-extract gpugraph_*.deb root
runs_main_job root/usr/bin/gpugraph
[[ -f root$(cat root/DEBIAN/conffiles) ]] || fail "its settings are missing"

version=$(dpkg-deb --field gpugraph_*.deb Version)
expect "version = \"$version\"" cat "$repository/client/python/pyproject.toml"
expect "appVersion: $version" cat "$repository/deploy/helm/gpugraph/Chart.yaml"
