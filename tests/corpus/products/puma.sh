#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=ruby port=9292 config=/srv/etc/puma.rb slack=3
command=(puma -C "$config")
overwrite $config 'rackup "/srv/etc/config.ru"' 'bind "ssl://127.0.0.1:9292?cert=/srv/tls/tls.crt&key=/srv/tls/tls.key"'
overwrite /srv/etc/config.ru 'run ->(_) { [200, {}, []] }'

in_app() { fault "$1" "$2" append /srv/etc/config.ru "$3"; }

own_faults() {
  in_app gem-missing MissingLibrary 'require "sidekiq"'
  in_app variable-missing InvalidConfig 'ENV.fetch("DATABASE_URL")'
  in_app api-absent ConnectionFailed 'require "net/http"; Net::HTTP.get(URI("http://db:81/"))'
  in_app api-unresolvable DnsFailure 'require "net/http"; Net::HTTP.get(URI("http://api.shop/"))'
  fault application-missing 'FileNotFound|InvalidConfig' rm /srv/etc/config.ru
}
