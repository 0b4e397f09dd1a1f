#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=clickhouse/clickhouse-server port=9000 stores=yes config=/srv/etc/config.xml
command=(clickhouse-server "--config-file=$config")
overwrite $config '<yandex><logger><console>1</console><level>information</level></logger>' \
  '<tcp_port>9000</tcp_port><listen_host>127.0.0.1</listen_host><path>/srv/data/</path>' \
  '<mark_cache_size>1000000</mark_cache_size><profiles><default/></profiles><quotas><default/></quotas>' \
  '<users><default><password/><profile>default</profile><quota>default</quota></default></users></yandex>'

own_faults() {
  fault table-corrupt BadState overwrite /srv/data/metadata/default/orders.sql 'ATTACH TAB'
  edited host-unresolvable DnsFailure 's/127.0.0.1/store-0.store/'
  edited profile-missing InvalidConfig 's|<profiles>.*</profiles>||'
}
