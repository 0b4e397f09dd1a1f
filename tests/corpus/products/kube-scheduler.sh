#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=registry.k8s.io/kube-scheduler port=10259 config=/srv/etc/scheduler.yaml
command=(kube-scheduler "--config=$config" --secure-port=10259 --tls-cert-file=/srv/tls/tls.crt
  --tls-private-key-file=/srv/tls/tls.key)
overwrite $config 'apiVersion: kubescheduler.config.k8s.io/v1' 'kind: KubeSchedulerConfiguration' \
  'clientConnection: {kubeconfig: /srv/etc/kubeconfig}'
overwrite /srv/etc/kubeconfig 'current-context: a' 'contexts: [{name: a, context: {cluster: a}}]' \
  'clusters: [{name: a, cluster: {server: "http://db:6443"}}]'

own_faults() {
  edited config-too-old InvalidConfig 's|io/v1$|io/v1beta2|'
  fault unknown-plugin InvalidConfig append $config 'profiles: [{plugins: {score: {enabled: [{name: Floppy}]}}}]'
  fault kubeconfig-missing FileNotFound rm /srv/etc/kubeconfig
  flagged api-absent ConnectionFailed --authentication-kubeconfig=/srv/etc/kubeconfig --authentication-tolerate-lookup-failure=false
}
