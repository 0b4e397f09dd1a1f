rules:
  - kind: corrupt
    any: ["wt_try_salvage", "wt_panic", "unable to read the storage engine metadata file"]
    source: the strings of MongoDB 8.3
    match: ['{"s":"F","msg":"Unable to read the storage engine metadata file"}']
    no_match: ['{"s":"I","msg":"Storage engine to use detected by data files"}']

  - kind: locked
    any: ["dbpathinuse"]
    source: the strings of MongoDB 8.3
    match:
      - '{"s":"E","msg":"DBException in initAndListen, terminating","attr":{"error":"DBPathInUse"}}'
    no_match:
      - '{"s":"E","msg":"DBException in initAndListen, terminating","attr":{"error":"NonExistentPath"}}'

  - kind: data-version
    any: ["featurecompatibilityversion", "too recent to start"]
    source: the strings of MongoDB 8.3
    match:
      - '{"s":"F","msg":"Wrong mongod version","attr":{"error":"Found an invalid featureCompatibilityVersion document"}}'
    no_match: ['{"s":"I","msg":"Setting featureCompatibilityVersion"}']

markers:
  Summary: ["unable to acquire security key"]

jvm_packages: ["com.mongodb."]
