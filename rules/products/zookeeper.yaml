rules:
  - kind: dropped
    any: ["keepererrorcode = session expired"]
    source: apache/zookeeper, KeeperException.java
    match: ["ERROR SessionExpiredException: KeeperErrorCode = Session expired for /brokers"]
    no_match: ["ERROR the session expired for user 7"]
