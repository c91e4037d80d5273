#!/usr/bin/env bash
# Installs client/python outside the checkout, and tests that: wheel_test.sh PYTHON BIN_DIR [PYTEST...]
set -euo pipefail
python=$1 programs=$2
shift 2
repository=$(realpath "$(dirname "$0")/../../..")
"$python" -c 'import google.protobuf, grpc, numpy, pytest, setuptools' ||
  { echo "It needs $python with grpcio, protobuf, numpy, pytest and setuptools." && exit 77; }

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
(cd "$repository" && cp -r --parents LICENSE proto client/python "$scratch")
cd "$scratch"
rm -rf client/python/build  # setuptools would take the copies there for newer
"$python" -m pip install --quiet --no-index --no-deps --no-build-isolation --no-cache-dir \
  --root-user-action ignore --target site ./client/python
PATH=$programs:$PATH PYTHONPATH=$scratch/site PYTHONDONTWRITEBYTECODE=1 \
  "$python" -m pytest -q -p no:cacheprovider "$repository/client/python/tests" "$@"
