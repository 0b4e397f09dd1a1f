#!/usr/bin/env bash
# The cluster's addresses, credentials and configuration files.
# shellcheck disable=SC2034,SC2154 # Variables are shared with the scripts that source this.

node_name=crashlens-node
pause_image=crashlens.local/pause:1

# These addresses exist only in the cluster's own network namespace.
node_ip=10.200.0.1 # Also the pods' gateway.
pod_network=10.200.0.0/16
service_network=10.96.0.0/16
api_service_ip=10.96.0.1 # The API server listens here itself, so it needs no kube-proxy.
dns_service_ip=10.96.0.10

kubernetes_minor=$(cut -d. -f2 <<<"$CRASHLENS_KUBERNETES")

# Points kubectl, and any other client, at this cluster and away from the user's own files.
use_cluster() {
  export KUBECONFIG=$state/kubeconfig KUBECACHEDIR=$state/kubectl-cache KUBERC=off
  unset {http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY KUBERNETES_SERVICE_{HOST,PORT}
}

write_config() {
  mkdir "$state"/{config,config/cni,daemons,logs,manifests,pki}
  write_credentials
  write_audit_policy
  write_containerd_config
  write_kubelet_config
}

# new_certificate NAME OPTION...
new_certificate() {
  local name=$1 output
  shift
  output=$(openssl req -x509 -newkey rsa:2048 -nodes -days 365 -subj "/CN=$name" \
    -keyout "$state/pki/$name.key" -out "$state/pki/$name.crt" "$@" 2>&1) || die "openssl: $output"
}

write_credentials() {
  local token
  new_certificate ca
  # Not the CA's own certificate: rustls refuses that from a server.
  new_certificate apiserver -CA "$state/pki/ca.crt" -CAkey "$state/pki/ca.key" \
    -addext basicConstraints=CA:FALSE \
    -addext "subjectAltName=IP:127.0.0.1,IP:$node_ip,IP:$api_service_ip,DNS:kubernetes.default.svc"
  token=$(openssl rand -hex 16)
  echo "$token,admin,admin,system:masters" >"$state/pki/tokens.csv"
  cat >"$state/kubeconfig" <<END
apiVersion: v1
kind: Config
current-context: crashlens
clusters:
  - name: crashlens
    cluster:
      server: https://127.0.0.1:443
      certificate-authority: "$state/pki/ca.crt"
users:
  - name: admin
    user:
      token: "$token"
contexts:
  - name: crashlens
    context:
      cluster: crashlens
      user: admin
END
}

write_audit_policy() {
  cat >"$state/config/audit.yaml" <<END
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: Metadata
    userGroups: ["system:serviceaccounts"]
  - level: None
END
}

write_containerd_config() {
  cat >"$state/config/containerd.toml" <<END
version = 2
# These would write to /opt or load kernel modules.
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs"]

[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "$pause_image"
  disable_apparmor = true       # Profiles are loaded for the whole host.
  restrict_oom_score_adj = true # Works without CAP_SYS_RESOURCE.

[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = "$tools/runtime/root/usr/lib/cni"
  conf_dir = "$state/config/cni"
END
  cat >"$state/config/cni/pods.conflist" <<END
{
  "cniVersion": "0.4.0",
  "name": "pods",
  "plugins": [{
    "type": "bridge",
    "bridge": "cni0",
    "isGateway": true,
    "hairpinMode": true,
    "ipam": {"type": "host-local", "subnet": "$pod_network", "routes": [{"dst": "0.0.0.0/0"}]}
  }]
}
END
}

write_kubelet_config() {
  cat >"$state/config/kubelet.yaml" <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
staticPodPath: "$state/manifests"
maxPods: 250

# Nothing outside the cluster's network namespace can reach the kubelet.
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}

# Take the host as it is, and leave it so.
cgroupDriver: cgroupfs
failCgroupV1: false
failSwapOn: false
oomScoreAdj: 0
makeIPTablesUtilChains: false
volumePluginDir: /var/lib/kubelet/volume-plugins
evictionHard: {memory.available: 100Mi}
imageGCHighThresholdPercent: 100 # A collected image could not be pulled again.

resolvConf: ""
clusterDNS: [$dns_service_ip]
clusterDomain: cluster.local

# Evict and notice static pods as quickly as the kubelet allows.
syncFrequency: 2s
fileCheckFrequency: 2s
volumeStatsAggPeriod: 2s
END
  # An older kubelet can't be hurried, and refuses to start if asked.
  ((kubernetes_minor < 32)) || cat >>"$state/config/kubelet.yaml" <<END
featureGates: {KubeletCrashLoopBackOffMax: true}
crashLoopBackOff: {maxContainerRestartPeriod: 1s}
END
}
