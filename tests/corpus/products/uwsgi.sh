#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=python port=8000 config=/srv/etc/uwsgi.ini
command=(uwsgi-core --ini "$config")
overwrite $config '[uwsgi]' 'plugin = /usr/lib/uwsgi/plugins/python311_plugin.so' 'http-socket = :8000' 'master = true' \
  'strict = true' 'need-app = true' 'die-on-term = true' 'wsgi-file = /srv/etc/shop.py'
overwrite /srv/etc/shop.py 'import os, socket' 'def application(_, reply): reply("200 OK", []); return []'

in_app() { fault "$1" "$2" append /srv/etc/shop.py "$3"; }

own_faults() {
  in_app module-missing MissingLibrary 'import flask_cart'
  in_app variable-missing InvalidConfig 'os.environ["DATABASE_URL"]'
  in_app api-absent ConnectionFailed 'socket.create_connection(("db", 81))'
  in_app api-unresolvable DnsFailure 'socket.create_connection(("api.shop", 81))'
  fault application-missing FileNotFound rm /srv/etc/shop.py
  edited low-port PermissionDenied 's/8000/80/'
}
