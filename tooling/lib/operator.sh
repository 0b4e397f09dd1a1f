#!/usr/bin/env bash
# Installs the operator from deploy/. The caller defines `kube`: kubectl, aimed at its cluster.
# shellcheck disable=SC2154 # Variables come from common.sh.

operator_pods=app.kubernetes.io/name=crashlens

deploy_operator() {
  local existing
  existing=$(kube -n crashlens get deployment crashlens --ignore-not-found -o name)
  kube apply -f "$repo/deploy/"
  # The image keeps its tag when it is loaded again, so applying alone would change nothing.
  [[ -z $existing ]] || kube -n crashlens rollout restart deployment/crashlens
  if ! kube -n crashlens rollout status deployment/crashlens --timeout "${CRASHLENS_TIMEOUT:-180}s"; then
    kube -n crashlens get pods,events >&2 || true
    show_operator_log
    die "the operator did not become ready"
  fi
}

# operator_log LINES: of every replica. -1 stands for all lines.
operator_log() { kube -n crashlens logs -l $operator_pods --prefix --tail "$1" --request-timeout 10s; }

show_operator_log() {
  say "The end of the operator's log"
  operator_log 40 >&2 || true
}
