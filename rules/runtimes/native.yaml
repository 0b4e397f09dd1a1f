rules:
  - kind: heap-corruption
    any:
      ["double free or corruption", "double free detected", "munmap_chunk(): invalid pointer",
       "corrupted double-linked list", "corrupted size vs. prev_size", "stack smashing detected",
       "buffer overflow detected", "corrupted top size", "corrupted unsorted chunks"]
    source: the strings of glibc 2.36 and libstdc++ 12
    match: ["double free or corruption (out)"]
    no_match: ["ERROR corrupted double entry in the ledger"]

  - kind: no-shared-library
    any: ["error while loading shared libraries", "cannot open shared object file"]
    source: the strings of glibc 2.36 and libstdc++ 12
    match:
      - "shop: error while loading shared libraries: libpq.so.5: cannot open shared object file"
    no_match: ["libcuda.so.1: cannot open shared object file"]

  - kind: no-such-host
    any:
      ["name or service not known", "temporary failure in name resolution",
       "no address associated with hostname", "non-recoverable failure in name resolution",
       "host name lookup failure"]
    source: the strings of glibc 2.36 and libstdc++ 12
    match: ["FATAL db: Name or service not known"]
    no_match: ["FATAL eighty: Servname not supported for ai_socktype"]

  - kind: cpu-features
    any: ["cpu isa level is lower"]
    source: the strings of glibc 2.36 and libstdc++ 12
    match: ["/lib64/libc.so.6: CPU ISA level is lower than required"]
    no_match: ["ERROR the stock level is lower than required"]

markers:
  Harmless:
    ["cannot change locale", "cannot set terminal process group", "inappropriate ioctl for device",
     "no job control in this shell", "no value for $term", "^+ ", "^++ ",
     "^sudo: unable to resolve host"]
  Tolerated: ["^debconf:"]

crash_reports:
  - opening: "terminate called "
    runtime: native
    message_lines: 1
  - opening: terminating due to uncaught exception
    runtime: native
  - opening: terminating with uncaught exception
    runtime: native
  - opening: ": Assertion `"
    runtime: native
  - opening: "*** stack smashing detected"
    runtime: native
  - opening: "*** buffer overflow detected"
    runtime: native
  - opening: "*** Error in `"
    runtime: native
  - opening: "ERROR: AddressSanitizer"
    runtime: native
  - opening: This program has encountered a fatal error
    runtime: native
    message_lines: 4
