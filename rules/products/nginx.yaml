rules:
  - kind: config-syntax
    any:
      ["unknown directive", "directive is not allowed here", "directive is duplicate",
       "invalid number of arguments in", "is not terminated by",
       "unexpected end of file, expecting"]
    source: the strings of nginx 1.22
    match: ['nginx: [emerg] unknown directive "cache_flavour" in /etc/nginx/nginx.conf:7']
    no_match: ['nginx: [emerg] host not found in upstream "shop" in /etc/nginx/nginx.conf:9']

  - kind: nginx-config
    any:
      ["[emerg] * in /*:", "[emerg] * in configuration", "[emerg] unknown",
       "could not build *_hash"]
    source: the strings of nginx 1.22
    match: ['nginx: [emerg] duplicate upstream "shop" in /etc/nginx/sites/shop:1']
    no_match: ['nginx: [emerg] host not found in upstream "shop" in /etc/nginx/nginx.conf:9']

markers:
  Harmless:
    [", client: *, server:", "client prematurely closed", "^20-envsubst-on-templates.sh:",
     "^10-listen-on-ipv6-by-default.sh:"]
  Recovered: ["start worker processes"]
  Signalled: ["signal 3 (sigquit)", "signal 15 (sigterm)"]
  Summary: ["configuration file * test failed"]
