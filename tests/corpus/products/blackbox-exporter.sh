#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=prom/blackbox-exporter port=9115 config=/srv/etc/blackbox.yaml
command=(prometheus-blackbox-exporter --web.listen-address=:9115 "--config.file=$config")
overwrite $config 'modules: {web: {prober: http, timeout: 5s}}'

own_faults() {
  edited bad-duration InvalidConfig 's/5s/soon/'
  edited unknown-setting InvalidConfig 's/timeout/patience/'
  edited foreign-address InvalidConfig 's/=:9115/=192.0.2.1:9115/'
}
