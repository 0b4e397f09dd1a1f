#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=prom/alertmanager port=9093 stores=yes config=/srv/etc/alertmanager.yaml
command=(prometheus-alertmanager "--config.file=$config" --storage.path=/srv/data --web.listen-address=:9093
  --cluster.advertise-address=127.0.0.1:9094)
overwrite $config 'route: {receiver: team}' 'receivers: [{name: team}]'

own_faults() {
  edited receiver-undefined InvalidConfig 's/receiver: team/receiver: night/'
  edited no-address InvalidConfig '/advertise-address/d'
  fault silences-corrupt BadState overwrite /srv/data/silences garbagegarbage
  flagged peers-unresolvable DnsFailure --cluster.peer=alerts-1.alerts:9094
}
