#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=coredns/coredns port=5353 config=/srv/etc/Corefile unfit=port-is-a-word
command=(coredns -conf "$config")
overwrite $config '.:5353 {' errors log 'tls /srv/tls/tls.crt /srv/tls/tls.key' 'forward . 127.0.0.53' '}'

own_faults() {
  edited forwarding-loop InvalidConfig 's/^forward.*/loop\nforward . 127.0.0.1:5353/'
  edited unknown-plugin InvalidConfig 's/^errors/proxy/'
  edited outside-a-cluster InvalidConfig 's/^errors/kubernetes cluster.local/'
  edited low-port PermissionDenied 's/5353/53/'
}
