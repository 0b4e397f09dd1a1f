rules:
  - kind: no-module
    any: ["load_failed"]
    source: the strings of Erlang/OTP 25
    match: ['{"init terminating in do_boot",{load_failed,[lists,kernel]}}']
    no_match: ['{"init terminating in do_boot",{upload_failed,[cart]}}']

  - kind: logic-error
    any: ["function_clause", "case_clause", "badarith"]
    source: the strings of Erlang/OTP 25
    match: ["FATAL exit: {function_clause,[{cart,add,[]}]}"]
    no_match: ["FATAL exit: {badmatch,{error,enoent}}"]

markers:
  Rethrown: ["{badmatch,{error,"]
  Aftermath: ["crash dump is being written"]
