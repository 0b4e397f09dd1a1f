#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=registry.k8s.io/kube-apiserver port=6443 slack=22 settle=4
command=(kube-apiserver --secure-port=6443 --etcd-servers=http://db:2379 --advertise-address=192.0.2.1
  --service-account-issuer=https://app --service-account-key-file=/srv/tls/other.crt
  --service-account-signing-key-file=/srv/tls/other.key --service-cluster-ip-range=10.96.0.0/16
  --tls-cert-file=/srv/tls/tls.crt --tls-private-key-file=/srv/tls/tls.key)

prepare() {
  install -d -o 1000 -g 1000 /srv/db
  beside 2379 etcd --data-dir /srv/db
}

own_faults() {
  edited etcd-absent ConnectionFailed 's/db:2379/db:2479/'
  edited etcd-unresolvable DnsFailure 's/db:2379/etcd.shop:2379/'
  flagged unknown-gate InvalidConfig --feature-gates=Floppy=true
  flagged unknown-admission-plugin InvalidConfig --enable-admission-plugins=PodSecurityPolicy
  flagged audit-policy-missing FileNotFound --audit-policy-file=/srv/etc/audit.yaml --audit-log-path=-
}
