rules:
  - kind: kernel-limit
    any: ["max size virtual memory * too low", "max file size * too low", "memory is not locked"]
    source: the strings of OpenSearch 3.5, BootstrapChecks
    match:
      - "ERROR: [1]: max file size [1024] for user [elasticsearch] is too low, increase to [unlimited]"
    no_match: ["ERROR: the file size [1024] is too low to split"]

  - kind: bad-setting
    any: ["initial heap size * not equal to maximum heap size"]
    source: the strings of OpenSearch 3.5, BootstrapChecks
    match: ["ERROR: [1]: initial heap size [536870912] not equal to maximum heap size [1073741824]"]
    no_match: ["INFO heap size [1gb], compressed ordinary object pointers [true]"]

  - kind: occupied-directory
    any:
      ["role but has shard data", "roles but has index metadata",
       "role but has data within node warm cache"]
    source: the strings of OpenSearch 3.5, NodeEnvironment
    match:
      - "java.lang.IllegalStateException: node does not have the data role but has shard data: [/data/0]"
    no_match: ["ERROR node does not have the ingest role"]

  - kind: locked
    any: ["underlying file changed by an external force"]
    source: apache/lucene, NativeFSLockFactory.java
    match:
      - "AlreadyClosedException: Underlying file changed by an external force at 07:00, (lock=node.lock)"
    no_match: ["AlreadyClosedException: this IndexWriter is closed"]

  - kind: config-step
    any: ["default discovery settings are unsuitable"]
    source: the strings of OpenSearch 3.5
    match:
      - "ERROR: [1]: the default discovery settings are unsuitable for production use"
    no_match: ["INFO using the default discovery settings"]

  - kind: membership
    any: ["unexpected node id in metadata"]
    source: the strings of OpenSearch 3.5
    match:
      - "java.lang.IllegalStateException: unexpected node ID in metadata, found [a] but expected [b]"
    no_match: ["java.lang.IllegalStateException: unexpected node role"]

  - kind: old-kernel
    any: ["system call filters failed to install"]
    source: the strings of OpenSearch 3.5
    match:
      - "ERROR: [1]: system call filters failed to install; check the logs and fix your configuration"
    no_match: ["WARN system call filters installed"]

  - kind: library-version
    any: ["was built for opensearch version", "lucene version mismatch"]
    source: the strings of OpenSearch 3.5
    match:
      - "java.lang.IllegalArgumentException: Plugin [icu] was built for OpenSearch version 2.1.0 but version 2.2.0 is running"
    no_match: ["INFO Plugin [icu] was loaded for OpenSearch version 2.1.0"]

markers:
  Summary: ["bootstrap checks failed"]
  Recovered: ["from red to green"]
  Aftermath: ["did not exit normally"]

jvm_packages: ["org.elasticsearch.", "org.opensearch."]
