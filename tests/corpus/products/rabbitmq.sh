#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=rabbitmq port=5672 stores=yes config=/srv/etc/rabbitmq.conf slack=10 settle=3 unfit=data-locked
command=(env "RABBITMQ_CONFIG_FILE=$config" RABBITMQ_MNESIA_BASE=/srv/data RABBITMQ_LOGS=- RABBITMQ_LOG_BASE=/srv/run
  RABBITMQ_ENABLED_PLUGINS_FILE=/srv/etc/plugins 'RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=+S 1 +sbwt none'
  /usr/lib/rabbitmq/bin/rabbitmq-server)
overwrite $config 'listeners.tcp.default = 5672'
overwrite /srv/etc/plugins '[].'

open_cookie() { overwrite /srv/run/.erlang.cookie SHOP; }

own_faults() {
  fault cookie-open-to-all PermissionDenied open_cookie
  fault unknown-setting InvalidConfig append $config 'cache.flavour = mint'
  edited name-unresolvable DnsFailure 's/^RABBITMQ_LOGS=-$/&\nRABBITMQ_NODENAME=rabbit@queue-0/'
}
