#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=opensearch port=9200 stores=yes config=/srv/etc/opensearch.yml slack=20 settle=5
command=(env OPENSEARCH_JAVA_HOME=/opt/opensearch/lib/jvm OPENSEARCH_PATH_CONF=/srv/etc OPENSEARCH_TMPDIR=/srv/run
  opensearch -Epath.data=/srv/data -Epath.logs=/srv/run -Ehttp.port=9200)
overwrite $config 'discovery.type: single-node'
overwrite /srv/etc/jvm.options -Xms256m -Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData \
  -Djava.io.tmpdir=/srv/run -javaagent:agent/opensearch-agent.jar
overwrite /srv/etc/log4j2.properties status=error appender.console.{type=Console,name=console,layout.type=PatternLayout} \
  'appender.console.layout.pattern=[%d{ISO8601}][%-5p][%-25c{1.}] [%node_name]%marker %m%n' \
  rootLogger.level=info rootLogger.appenderRef.console.ref=console
chown -R 1000:1000 /srv/etc
mkdir -p /opt/opensearch/libexec/opensearch/{plugins,extensions}

own_faults() {
  fault unknown-setting InvalidConfig append $config 'cache.flavour: mint'
  fault heap-too-small OutOfMemory sed -i s/256m/24m/ /srv/etc/jvm.options
  fault host-unresolvable DnsFailure append $config 'network.host: search-0.search'
}
