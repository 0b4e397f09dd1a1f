#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=dnsmasq port=5353 config=/srv/etc/dnsmasq.conf
command=(dnsmasq --keep-in-foreground --log-facility=- "--conf-file=$config")
overwrite $config port=5353 pid-file= no-resolv

own_faults() {
  edited low-port PermissionDenied 's/5353/54/'
  fault interface-missing InvalidConfig append $config interface=eth7 bind-interfaces
  fault folder-missing FileNotFound append $config conf-dir=/srv/etc/more
  fault foreign-address InvalidConfig append $config listen-address=192.0.2.1 bind-interfaces
}
