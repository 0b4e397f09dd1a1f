rules:
  - kind: data-version
    any: ["nextcloud because upgrading from", "upgrade one major version at a time"]
    source: nextcloud/docker, docker-entrypoint.sh
    match: ["Can't start Nextcloud because upgrading from 27.1.0.7 to 30.0.0.14 is not supported."]
    no_match: ["Upgrading nextcloud from 29.0.0.19 ..."]

  - kind: permission-denied
    rank: Weak
    any: ["cannot write into * directory"]
    source: nextcloud/server, lib/base.php
    match: ['Cannot write into "config" directory!']
    no_match: ["Cannot write into the cache"]
