#!/usr/bin/env bash
# Installs the chart in an API server of its own, which has no node. Then it runs a daemon on
# loopback with the settings and secrets that a pod would get.
# shellcheck source=tests/deploy/common.sh
source "$(dirname "$0")/common.sh"
needs curl etcd helm kube-apiserver kubectl openssl python3
chart=$repository/deploy/helm/gpugraph
unset "${!HELM_@}"
export HOME=$scratch KUBECONFIG=$scratch/kubeconfig NO_PROXY=127.0.0.1

start_cluster() {
  local store peer port token
  store=http://127.0.0.1:$(free_port) peer=http://127.0.0.1:$(free_port) port=$(free_port)
  token=$(openssl rand -hex 16)
  etcd --unsafe-no-fsync --listen-client-urls "$store" --advertise-client-urls "$store" \
    --listen-peer-urls "$peer" &>etcd.log &
  echo "$token,admin,1,system:masters" >users.csv
  openssl ecparam -name prime256v1 -genkey -noout -out accounts.key
  kube-apiserver --etcd-servers "$store" --bind-address 127.0.0.1 --secure-port "$port" \
    --advertise-address 127.0.0.1 --endpoint-reconciler-type none --cert-dir certificates \
    --token-auth-file users.csv --service-cluster-ip-range 10.0.0.0/24 --service-account-issuer test \
    --service-account-key-file accounts.key --service-account-signing-key-file accounts.key \
    &>apiserver.log &
  kubectl config set-cluster test --server "https://127.0.0.1:$port" --insecure-skip-tls-verify
  kubectl config set-credentials admin --token "$token"
  kubectl config set-context test --cluster test --user admin --namespace gpus
  kubectl config use-context test
  eventually kubectl get --raw /readyz || fail "$(tail apiserver.log)"
  kubectl create namespace gpus
  kubectl label namespace gpus pod-security.kubernetes.io/warn=restricted
  kubectl create -f "$repository/tests/deploy/service_monitor_definition.yaml"
  eventually kubectl get servicemonitors
}

dry_run() {
  helm lint --strict "$chart" "$@"
  helm template other "$chart" "$@" |
    kubectl create --dry-run=server --validate=strict --warnings-as-errors -f -
}

# fetch KIND/NAME KEY
fetch() { kubectl get "$1" -o "jsonpath={.data.${2//./\\.}}"; }
secrets() { fetch secret/gpugraph-tls tls.key && fetch secret/gpugraph-identities identities; }

start_cluster >/dev/null
dry_run
dry_run --set serviceMonitor.enabled=true,tls.existingSecret=mine,identities.existingSecret=ours \
  --set runtimeClassName=,stateVolume.persistentVolumeClaim.claimName=archive,podAnnotations.a=b
# What values.yaml says of the two ways to keep an archive, as the API server judges them.
dry_run --set stateClaim=archives
expect 'subPathExpr' helm template other "$chart" --set stateClaim=archives
refusal=$(dry_run --set stateVolume.hostPath.path=/archive 2>&1) && fail "a hostPath was let in"
[[ $refusal == *'restricted volume types'* ]] || fail "$refusal"
refusal=$(helm template "$chart" --set stateClaim=a,stateVolume.hostPath.path=/b 2>&1) || true
[[ $refusal == *'only one of'* ]] || fail "$refusal"

http=$(free_port)
helm install gpugraph "$chart" >/dev/null
before=$(secrets)
helm upgrade gpugraph "$chart" --set "settings.listen=127.0.0.1:0,settings.http=127.0.0.1:$http" >/dev/null
[[ $(secrets) == "$before" ]] || fail "an upgrade replaced the secrets"

umask 077
for file in tls/{ca.crt,tls.crt,tls.key} identities/{identities,reader.token,writer.token}; do
  base64 -d <<<"$(fetch "secret/gpugraph-${file%/*}" "${file#*/}")" >"$(basename "$file")"
done
fetch configmap/gpugraph gpugraphd.yaml | sed -E "s#/(etc|var/lib)/gpugraph#$scratch#" >settings.yaml
start_daemon "$build/bin/gpugraphd" --config settings.yaml
runs_main_job "$build/bin/gpugraph" --server "$server" --token-file writer.token --tls-ca ca.crt \
  --tls-server-name gpugraph.gpus.svc
probes=$(kubectl get daemonset/gpugraph -o 'jsonpath={..httpGet.path}')
for path in ${probes:?}; do
  eventually curl --fail --noproxy '*' --insecure "https://127.0.0.1:$http$path"
done

# The example's pod is admitted, and its command records into that daemon.
example=$repository/deploy/kubernetes/recorded-server.yaml
kubectl create --validate=strict --warnings-as-errors -f "$example"
read -ra record <<<"$(kubectl get deployment/server -o 'jsonpath={..containers[0].command[*]}' |
  sed "s#^/gpugraph/#$build/#; s#/gpugraph-secrets/##g")"
[[ ${record[2]} == --server=$(kubectl get service/gpugraph-local -o 'jsonpath={.metadata.name}').* ]] ||
  fail "no service for ${record[2]}"
if [[ ! -f $build/lib/gpugraph/libgpugraph-recorder.so ]]; then
  echo "This build has no recorder, so the pod's command was not run."
  exit 77
fi
record[2]=--server=$server
"${record[@]}" true
expect ' ended ' "$build/bin/gpugraph" list --programs "${record[@]:2:4}"
