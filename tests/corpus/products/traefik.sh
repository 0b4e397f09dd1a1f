#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=traefik port=8080 config=/srv/etc/traefik.yaml slack=3 unfit=config-missing
command=(traefik "--configFile=$config")
overwrite $config 'global: {checkNewVersion: false}' 'log: {level: INFO}' 'accessLog: {}' \
  'entryPoints: {web: {address: ":8080"}}'

own_faults() {
  edited low-port PermissionDenied 's/8080/80/'
  fault unknown-setting InvalidConfig append $config 'providers: {floppy: {size: 3}}'
  fault api-absent ConnectionFailed append $config 'providers: {kubernetesIngress: {endpoint: "http://db:6443"}}'
}
