#!/usr/bin/env bash
# Starts the cluster's daemons, inside its namespaces.
# shellcheck disable=SC2154 # Variables come from common.sh and config.sh.

# supervise NAME COMMAND...: records the daemon's process id, and that it exited.
# It is started again only when `cluster restart` asks, so that a crash stays visible.
supervise() {
  local name=$1 record=$state/daemons/$1
  shift
  while :; do
    # A background job ignores SIGINT and SIGQUIT, and containers would inherit that.
    env --default-signal "$@" &>>"$state/logs/$name.log" &
    echo $! >"$record.pid"
    rm -f "$record.restart"
    wait $! || true
    [[ -e $record.restart ]] || break
  done
  touch "$record.exited"
}

start_api() {
  local etcd=http://127.0.0.1:2379 pki=$state/pki
  supervise etcd etcd --data-dir "$state/etcd" --unsafe-no-fsync --quota-backend-bytes 8000000000 \
    --listen-client-urls $etcd --advertise-client-urls $etcd --listen-peer-urls http://127.0.0.1:2380 &
  # Tests and benchmarks are short of CPU rather than of memory.
  GOGC=400 GOMEMLIMIT=12GiB supervise apiserver kube-apiserver --etcd-servers $etcd \
    --secure-port 443 --advertise-address "$node_ip" --service-cluster-ip-range "$service_network" \
    --tls-cert-file "$pki/apiserver.crt" --tls-private-key-file "$pki/apiserver.key" \
    --token-auth-file "$pki/tokens.csv" --authorization-mode RBAC \
    --service-account-issuer https://kubernetes.default.svc \
    --service-account-key-file "$pki/ca.key" --service-account-signing-key-file "$pki/ca.key" \
    --kubelet-preferred-address-types InternalIP --allow-privileged \
    --audit-policy-file "$state/config/audit.yaml" --audit-log-path "$state/logs/audit.jsonl" \
    --audit-log-maxsize 10000 "$@" &
}

start_node() {
  local pki=$state/pki
  supervise containerd containerd --config "$state/config/containerd.toml" &
  await "the API server" kubectl get --raw /readyz
  # The long grace period keeps Node objects without a kubelet Ready.
  supervise controller-manager kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false \
    --service-account-private-key-file "$pki/ca.key" --root-ca-file "$pki/ca.crt" \
    --flex-volume-plugin-dir /var/lib/kubelet/volume-plugins \
    --node-monitor-grace-period 24h --node-startup-grace-period 24h &
  supervise scheduler kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false &
  supervise kubelet kubelet --kubeconfig "$KUBECONFIG" --config "$state/config/kubelet.yaml" \
    --node-ip "$node_ip" &
  start_proxy
}

start_proxy() {
  local libraries gates=
  libraries=$(find "$tools/nftables/root" -name 'lib*.so.*' -printf '%h\n' | sort -u | paste -sd:)
  ((kubernetes_minor > 30)) || gates=NFTablesProxyMode=true
  # Masquerading brings replies back through the node, so the host needs no br_netfilter.
  # The zeros leave the host's settings alone.
  supervise proxy env PATH="$tools/nftables/bin:$PATH" LD_LIBRARY_PATH="$libraries" \
    kube-proxy --kubeconfig "$KUBECONFIG" --proxy-mode nftables --feature-gates "$gates" \
    --cluster-cidr "$pod_network" --masquerade-all --oom-score-adj 0 --conntrack-max-per-core 0 \
    --conntrack-tcp-timeout-established 0 --conntrack-tcp-timeout-close-wait 0 &
}
