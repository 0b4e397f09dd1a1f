rules:
  - kind: kernel-limit
    any: ["max size virtual memory * too low", "max file size * too low", "memory is not locked"]
    source: elastic/elasticsearch, server/src/main/java/org/elasticsearch/bootstrap/BootstrapChecks.java
    match:
      - "ERROR: [1]: max file size [1024] for user [elasticsearch] is too low, increase to [unlimited]"
    no_match: ["ERROR: the file size [1024] is too low to split"]

  - kind: bad-setting
    any: ["initial heap size * not equal to maximum heap size"]
    source: elastic/elasticsearch, server/src/main/java/org/elasticsearch/bootstrap/BootstrapChecks.java
    match: ["ERROR: [1]: initial heap size [536870912] not equal to maximum heap size [1073741824]"]
    no_match: ["INFO heap size [1gb], compressed ordinary object pointers [true]"]

  - kind: occupied-directory
    any: ["role but has shard data", "roles but has index metadata"]
    source: elastic/elasticsearch and opensearch-project/OpenSearch, NodeEnvironment.java
    match:
      - "java.lang.IllegalStateException: node does not have the data role but has shard data: [/data/0]"
    no_match: ["ERROR node does not have the ingest role"]

  - kind: locked
    any: ["underlying file changed by an external force"]
    source: apache/lucene, NativeFSLockFactory.java
    match:
      - "AlreadyClosedException: Underlying file changed by an external force at 07:00, (lock=node.lock)"
    no_match: ["AlreadyClosedException: this IndexWriter is closed"]

markers:
  Summary: ["bootstrap checks failed"]
