#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=zookeeper port=2181 stores=yes config=/srv/etc/zoo.cfg slack=6 settle=2
command=(java -XX:TieredStopAtLevel=1 -XX:-UsePerfData -cp /usr/share/java/zookeeper.jar:/usr/share/java/slf4j-simple.jar
  org.apache.zookeeper.server.quorum.QuorumPeerMain "$config")
overwrite $config clientPort=2181 dataDir=/srv/data admin.enableServer=false tickTime=2000 initLimit=5 syncLimit=2

ensemble() {
  append $config server.1=app:2888:3888 server.2=zk-1.zk:2888:3888 server.3=zk-2.zk:2888:3888
  [[ -z ${1:-} ]] || overwrite /srv/data/myid "$1"
}

own_faults() {
  fault id-missing 'FileNotFound|InvalidConfig' ensemble
  fault id-not-listed InvalidConfig ensemble 7
  fault peers-unresolvable DnsFailure ensemble 1
}
