rules:
  - kind: data-race
    any:
      ["concurrent map writes", "concurrent map read and map write",
       "concurrent map iteration and map write"]
    source: Go 1.26's source
    match: ["fatal error: concurrent map writes"]
    no_match: ["ERROR limiting concurrent map tasks failed"]

  - kind: "null"
    any:
      ["nil pointer dereference", "assignment to entry in nil map", "called using nil * pointer",
       "nil pointer evaluating"]
    source: Go 1.26's source
    match: ["panic: assignment to entry in nil map"]
    no_match: ["ERROR no entry in the map"]

  - kind: stack-overflow
    any: ["goroutine stack exceeds"]
    source: Go 1.26's source
    match: ["runtime: goroutine stack exceeds 1000000000-byte limit"]
    no_match: ["ERROR cannot print the goroutine stack"]

  - kind: deadlock
    any: ["all goroutines are asleep"]
    source: Go 1.26's source
    match: ["fatal error: all goroutines are asleep - deadlock!"]
    no_match: ["ERROR not all goroutines are done"]

  - kind: logic-error
    any:
      ["slice bounds out of range", "interface conversion:", "integer divide by zero",
       "close of closed channel", "send on closed channel", "close of nil channel",
       "negative waitgroup counter", "unlock of unlocked", "flag redefined"]
    source: Go 1.26's source
    match: ["panic: close of closed channel"]
    no_match: ["ERROR the server has closed channel 3"]

  - kind: bad-flag
    any:
      ["flag provided but not defined", "flag needs an argument", "bad flag syntax",
       "invalid boolean value * for"]
    source: Go 1.26's source
    match: ["flag provided but not defined: -listen"]
    no_match: ["ERROR no flag provided, but that is fine"]

  - kind: bad-setting
    any:
      ["missing unit in duration", "unsupported protocol scheme", "missing port in address",
       "too many colons in address", "missing protocol scheme",
       "first path segment in url cannot contain colon", "error parsing regexp"]
    source: Go 1.26's source
    match: ["FATAL listen tcp: address 8080: missing port in address"]
    no_match: ["ERROR the port in address 10.0.0.7:80 is closed"]

  - kind: threads
    any: ["failed to create new os thread"]
    source: Go 1.26's source
    match: ["runtime: failed to create new OS thread (have 2 already; errno=11)"]
    no_match: ["ERROR failed to create new order"]

  - kind: tls
    any:
      ["tls: private key", "http response to https client", "failed to find any pem data",
       "asn1: structure error", "asn1: syntax error"]
    source: Go 1.26's source
    match: ["FATAL tls: failed to find any PEM data in certificate input"]
    no_match: ["FATAL net/http: TLS handshake timeout"]

  - kind: no-such-host
    any: ["server misbehaving"]
    source: Go 1.26's source
    match: ["FATAL lookup db: server misbehaving"]
    no_match: ["ERROR a client is misbehaving"]

markers:
  Harmless:
    ["http: panic serving", "tls handshake error from", "superfluous response.writeheader",
     "error reading preface from client", "^[gin] "]
  Tolerated: ["[recovery]"]
  Failure: ["envconfig.process"]
  Signalled: ["sigquit: quit"]
