#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=prom/prometheus port=9090 stores=yes config=/srv/etc/prometheus.yaml
command=(/opt/prometheus/bin/prometheus "--config.file=$config" --storage.tsdb.path=/srv/data --web.listen-address=:9090)
overwrite $config 'global: {scrape_interval: 1s}' 'rule_files: [rules.yaml]' \
  'scrape_configs: [{job_name: self, static_configs: [{targets: ["localhost:9090"]}]}]'
overwrite /srv/etc/rules.yaml 'groups: [{name: a, rules: [{record: b, expr: up}]}]'

own_faults() {
  fault rule-syntax InvalidConfig sed -i 's/expr: up/expr: "sum(up"/' /srv/etc/rules.yaml
  edited timeout-too-long InvalidConfig 's/1s}/1s, scrape_timeout: 9s}/'
  fault wal-gap BadState touch /srv/data/wal/00000007
}
