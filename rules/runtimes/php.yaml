rules:
  - kind: heap
    any: ["allowed memory size of"]
    source: the strings of PHP 8.2
    match: ["PHP Fatal error:  Allowed memory size of 134217728 bytes exhausted"]
    no_match: ["ERROR allowed upload size of 2 MB exceeded"]

  - kind: "null"
    any: ["call to a member function * on null", "attempt to read property * on null"]
    source: the strings of PHP 8.2
    match: ["PHP Fatal error:  Uncaught Error: Call to a member function add() on null"]
    no_match: ["PHP Fatal error:  Uncaught Error: Call to a member function add() on string"]

markers:
  Harmless: ["notfoundhttpexception", "user deprecated:"]
