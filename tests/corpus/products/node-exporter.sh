#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=prom/node-exporter port=9100 config=/srv/etc/web.yaml
command=(prometheus-node-exporter --collector.disable-defaults --web.listen-address=:9100 "--web.config.file=$config")
overwrite $config 'tls_server_config: {cert_file: /srv/tls/tls.crt, key_file: /srv/tls/tls.key}'

own_faults() {
  flagged proc-missing FileNotFound --collector.cpu --path.procfs=/host/proc
  flagged bad-pattern InvalidConfig --collector.filesystem '--collector.filesystem.mount-points-exclude=^/(dev'
  edited low-port PermissionDenied 's/9100/80/'
}
