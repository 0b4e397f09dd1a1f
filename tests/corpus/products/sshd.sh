#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=openssh-server port=2222 config=/srv/etc/sshd_config
command=(/usr/sbin/sshd -D -e -f "$config")
overwrite $config 'Port 2222' 'HostKey /srv/etc/host' 'PidFile none'

prepare() {
  ssh-keygen -q -t ed25519 -N '' -f /srv/etc/host
  chown 1000 /srv/etc/host
}

own_faults() {
  fault key-missing 'FileNotFound|InvalidConfig' rm /srv/etc/host
  fault key-open-to-all PermissionDenied chmod 644 /srv/etc/host
  edited low-port PermissionDenied 's/2222/22/'
  fault unknown-cipher InvalidConfig append $config 'Ciphers rot13'
}
