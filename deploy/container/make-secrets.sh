#!/usr/bin/env bash
# Makes what compose.yaml needs beside it: a certificate, tokens and Grafana's password.
set -euo pipefail
cd "$(dirname "$0")"
[[ ! -e secrets ]] || { echo "$PWD/secrets exists. Remove it to make new ones." >&2 && exit 1; }

# Each container has a user of its own, and reads its files by joining your group. The folder keeps
# the rest of that group out.
mkdir -m 0700 secrets
umask 027
for name in reader.token writer.token grafana.password; do openssl rand -hex 32 >secrets/$name; done
printf 'reader read token:%s\nwriter write token:%s\n' \
  "$(<secrets/reader.token)" "$(<secrets/writer.token)" >secrets/identities
openssl ecparam -name prime256v1 -genkey -noout -out secrets/tls.key
openssl req -x509 -days 3650 -key secrets/tls.key -out secrets/tls.crt -subj /CN=gpugraphd \
  -addext subjectAltName=DNS:gpugraphd,DNS:localhost,IP:127.0.0.1
chmod 0640 secrets/*
echo "SECRETS_GROUP=$(stat -c %g secrets/tls.key)" >>.env
