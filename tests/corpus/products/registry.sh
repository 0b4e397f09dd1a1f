#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=registry port=5000 config=/srv/etc/registry.yaml
command=(docker-registry serve "$config")
overwrite $config 'version: 0.1' 'storage: {filesystem: {rootdirectory: /srv/data}}' \
  'http: {addr: ":5000", tls: {certificate: /srv/tls/tls.crt, key: /srv/tls/tls.key}}'

own_faults() {
  edited unknown-driver InvalidConfig 's/filesystem/floppy/'
  edited storage-unset InvalidConfig '/^storage/d'
  fault upstream-absent ConnectionFailed append $config 'proxy: {remoteurl: "http://db:81"}'
  fault upstream-unresolvable DnsFailure append $config 'proxy: {remoteurl: "http://mirror.shop"}'
  fault passwords-denied PermissionDenied append $config 'auth: {htpasswd: {realm: shop, path: /srv/etc/passwords}}'
}
