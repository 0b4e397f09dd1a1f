rules:
  - kind: bad-setting
    any: ["plugin/loop: ", "no nameservers found"]
    source: the strings of CoreDNS 1.8
    match: ['[FATAL] plugin/loop: Loop (127.0.0.1:55953 -> :53) detected for zone "."']
    no_match: ["[ERROR] plugin/errors: 2 shop. A: read udp 10.0.0.7:53: i/o timeout"]

markers:
  Signalled: ["going into lameduck mode"]
