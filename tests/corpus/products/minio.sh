#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=minio/minio port=9000 stores=yes slack=4 settle=2
command=(env MINIO_UPDATE=off MINIO_ROOT_USER=shop MINIO_ROOT_PASSWORD=long-enough minio server /srv/data --address :9000)

own_faults() {
  edited password-too-short InvalidConfig 's/long-enough/short/'
  edited drives-changed 'BadState|InvalidConfig' 's|^/srv/data$|/srv/data\n/srv/run/b\n/srv/run/c\n/srv/run/d|'
  fault data-newer BadState sed -i 's/"version":"1"/"version":"9"/' /srv/data/.minio.sys/format.json
  edited peers-unresolvable DnsFailure 's|^/srv/data$|http://minio-{0...3}.minio/srv/data|'
}
