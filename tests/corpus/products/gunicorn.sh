#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=python port=8000 config=/srv/etc/gunicorn.py slack=3 settle=2
command=(gunicorn -c "$config" --pythonpath /srv/etc shop:application)
overwrite $config 'bind = "127.0.0.1:8000"' 'accesslog = "-"' 'worker_tmp_dir = "/srv/run"'
overwrite /srv/etc/shop.py 'import django.conf, django.core.wsgi, django.db' \
  'django.conf.settings.configure(SECRET_KEY="a", ROOT_URLCONF="shop", DATABASES={"default": dict(' \
  '  ENGINE="django.db.backends.postgresql", HOST="db", PORT=5433, NAME="postgres", USER="shop", PASSWORD="right")})' \
  'urlpatterns = []' 'application = django.core.wsgi.get_wsgi_application()' \
  'django.db.connection.cursor().execute("select 1")'

prepare() { postgres_beside; }
in_app() { fault "$1" "$2" sed -i "$3" /srv/etc/shop.py; }

own_faults() {
  in_app database-absent ConnectionFailed 's/5433/5434/'
  in_app database-unresolvable DnsFailure 's/"db"/"pg.shop"/'
  in_app database-refuses-login AuthFailed 's/right/wrong/'
  in_app table-missing BadState 's/select 1/select * from orders/'
  in_app driver-missing MissingLibrary 's/backends.postgresql/backends.oracle/'
  in_app bug UnhandledError 's/^urlpatterns.*/urlpatterns = [][1]/'
  edited application-missing 'InvalidConfig|MissingLibrary' 's/shop:application/shop:app/'
}
