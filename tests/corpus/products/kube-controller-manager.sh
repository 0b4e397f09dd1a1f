#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=registry.k8s.io/kube-controller-manager port=10257 config=/srv/etc/kubeconfig
command=(kube-controller-manager "--kubeconfig=$config" --secure-port=10257 --tls-cert-file=/srv/tls/tls.crt
  --tls-private-key-file=/srv/tls/tls.key)
overwrite $config 'current-context: a' 'contexts: [{name: a, context: {cluster: a}}]' \
  'clusters: [{name: a, cluster: {server: "http://db:6443"}}]'
slack=14

own_faults() {
  flagged unknown-controller InvalidConfig --controllers=floppy
  flagged cloud-provider-removed InvalidConfig --cloud-provider=aws
  flagged api-absent ConnectionFailed --leader-elect=false
  edited context-missing InvalidConfig 's/current-context: a/current-context: b/'
}
