rules:
  - kind: port-in-use
    any: ["could not bind to distribution port"]
    source: rabbitmq/rabbitmq-server, rabbit_prelaunch_errors.erl
    match:
      - "ERROR: could not bind to distribution port 25672 on host queue-0."
    no_match: ["ERROR: Invalid Erlang distribution TCP port: 70000"]

  - kind: join
    rank: Weak
    any: ["timeout contacting cluster nodes", "timeout_waiting_for_leader"]
    source: rabbitmq/rabbitmq-server, rabbit_prelaunch_errors.erl and rabbit_khepri.erl
    match:
      - "BOOT FAILED\nTimeout contacting cluster nodes: ['rabbit@queue-1']."
      - "BOOT FAILED\nError during startup: {error,timeout_waiting_for_leader}"
    no_match: ["BOOT FAILED\nTimeout contacting the directory server"]

  - kind: wrong-key
    any: ["error while decrypting key"]
    source: rabbitmq/rabbitmq-server, rabbit_prelaunch_errors.erl
    match:
      - "Error while decrypting key 'default_pass'. Please check encrypted value, passphrase, and encryption configuration"
    no_match: ["Error while reading key 'default_pass'"]

  - kind: unreadable-state
    any: ["feature_flags_file_read_error"]
    source: rabbitmq/rabbitmq-server, rabbit_feature_flags.erl
    match:
      - 'FATAL throw:{feature_flags_file_read_error,"/data/rabbit-feature_flags",{1,erl_scan,{illegal,atom}}}'
    no_match: ['FATAL throw:{feature_flags_file_read_error,"/data/rabbit-feature_flags",eacces}']

  - kind: config-step
    rank: Weak
    any: ["invalid_definitions_file", "failed_to_import_definitions"]
    source: rabbitmq/rabbitmq-server, rabbit_definitions.erl and rabbit_definitions_import_local_filesystem.erl
    match:
      - "BOOT FAILED\nError during startup: {error,{invalid_definitions_file,\"/etc/rabbitmq/shop.json\"}}"
    no_match: ["BOOT FAILED\nError during startup: {error,{failed_to_import_definitions,eacces}}"]
