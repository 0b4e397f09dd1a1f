rules:
  - kind: membership
    any: ["invalid cluster.id", "stored node id", "duplicate directory id"]
    source: apache/kafka, MetaPropertiesEnsemble.java
    match:
      - "java.lang.RuntimeException: Stored node id 1 doesn't match previous node id 2 in /data/meta.properties."
    no_match: ["INFO stored the node id 1"]

  - kind: corrupt
    any: ["no readable meta.properties", "all log dirs * have failed", "no `meta.properties` found"]
    source: apache/kafka, MetaPropertiesEnsemble.java and LogManager.scala
    match:
      - "java.lang.RuntimeException: No `meta.properties` found in /data (have you run `kafka-storage.sh` to format the directory?)"
    no_match: ["INFO Rewriting /data/meta.properties"]

  - kind: locked
    any: ["failed to acquire lock on file"]
    source: apache/kafka, LogManager.scala
    match:
      - "org.apache.kafka.common.KafkaException: Failed to acquire lock on file .lock in /data."
    no_match: ["INFO acquired the lock on file .lock"]

  - kind: file-step
    any: ["none of the specified log dirs"]
    source: apache/kafka, LogManager.scala
    match:
      - "ERROR Shutdown broker because none of the specified log dirs from /data can be created or validated"
    no_match: ["INFO Loading logs from log dirs /data"]

  - kind: join
    any: ["register with the * quorum"]
    source: apache/kafka, BrokerLifecycleManager.scala
    match: ["ERROR Shutting down because we were unable to register with the controller quorum."]
    no_match: ["INFO Successfully registered broker 1"]

  - kind: config-step
    any: ["duplicate log directory found"]
    source: apache/kafka, LogManager.scala
    match: ["org.apache.kafka.common.KafkaException: Duplicate log directory found: /data, /data"]
    no_match: ["INFO Log directory /data not found, creating it."]

  - kind: bad-setting
    any: ["no security protocol defined for listener", "invalidreplicationfactorexception"]
    source: apache/kafka, EndPoint.scala and Errors.java
    match:
      - "java.lang.IllegalArgumentException: No security protocol defined for listener OUTSIDE"
      - "ERROR InvalidReplicationFactorException: 3 is more than the brokers"
    no_match: ["INFO Awaiting connections on listener OUTSIDE"]

  - kind: no-module
    any: ["failed to find any class that implements"]
    source: apache/kafka, Plugins.java
    match:
      - "ERROR Failed to find any class that implements Connector and which name matches shop.Sink"
    no_match: ["INFO Added plugin 'shop.Sink'"]

  - kind: occupied-directory
    any: ["is not in the form of topic-partition"]
    source: apache/kafka, LocalLog.scala
    match:
      - "org.apache.kafka.common.KafkaException: Found directory /data/backup, 'backup' is not in the form of topic-partition or topic-partition.uniqueId-delete"
    no_match: ["org.apache.kafka.common.KafkaException: 'backup' is not in the form of host:port"]

  - kind: connect-step
    any:
      ["timed out while checking for or creating topic", "timed out while describing topics",
       "timed out while waiting to get end offsets"]
    source: apache/kafka, TopicAdmin.java
    match: ["ERROR Timed out while checking for or creating topic(s) 'offsets'."]
    no_match: ["ERROR Interrupted while attempting to create/find topic(s) 'offsets'"]

jvm_packages: ["kafka."]

markers:
  Fatal: ["encountered fatal fault"]
