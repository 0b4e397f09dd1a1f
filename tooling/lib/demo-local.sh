#!/usr/bin/env bash
# The demo's cluster, as made by tooling/cluster.
# shellcheck disable=SC2034,SC2154 # Variables are shared with tooling/demo.

kube_command="tooling/cluster exec kubectl"

kube() { "$repo/tooling/cluster" exec kubectl "$@"; }

cluster_exists() { [[ -e $state ]]; }

prepare() {
  [[ $(uname) == Linux ]] || die "the local cluster needs Linux: use 'make demo CLUSTER=kind'"
  ((EUID == 0)) || need sudo "the cluster needs root; run this as root, or use 'make demo CLUSTER=kind'"
  need_cargo
  "$repo/tooling/install" demo
  say "Building the operator"
  operator=$(cargo_executable bin:crashlens build --bin crashlens)
}

start_cluster() {
  "$repo/tooling/cluster" up
  "$repo/tooling/load-images" --demo "$operator"
}

remove_cluster() { "$repo/tooling/cluster" down; }
