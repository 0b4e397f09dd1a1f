#!/usr/bin/env bash
# A stand-in for a container: its files, its user, and a runtime that logs its two pipes.
# shellcheck disable=SC2154 # capture sets the variables.

as_app=(setpriv --reuid=1000 --regid=1000 --clear-groups env -i HOME=/srv/run LANG=C.UTF-8 TZ=UTC USER=app)

enter_sandbox() {
  local folder lower
  ip link set lo up
  hostname app
  mount -t tmpfs tmpfs /srv
  mkdir -p /srv/{etc,data,run,tls,.saved,.upper/{usr,etc},.work/{usr,etc}}
  for folder in usr etc; do
    lower=$tools/corpus/debian/$folder:/$folder
    mount -t overlay overlay -o "lowerdir=$lower,upperdir=/srv/.upper/$folder,workdir=/srv/.work/$folder" "/$folder"
  done
  cp -a "$tools/corpus/debian/lib/." /usr/lib/
  ldconfig
  mount --bind "$tools/corpus/opt" /opt
  mkdir -p /opt/kubernetes
  mount --bind "$tools/kubernetes-$CRASHLENS_KUBERNETES/env" /opt/kubernetes
  for folder in /run /var/log /dev/shm; do
    mount -t tmpfs tmpfs "$folder"
  done
  mount -t tmpfs -o size=1g tmpfs /srv/data
  echo 'app:x:1000:1000::/srv/run:/bin/sh' >>/etc/passwd
  echo 'app:x:1000:' >>/etc/group
  echo '127.0.0.1 localhost app db' >/etc/hosts
  echo 'nameserver 127.0.0.53' >/etc/resolv.conf
  PATH=/usr/sbin:/usr/bin:/usr/lib/postgresql/15/bin:$(printf '%s:' /opt/*/bin)/bin
  as_app+=("PATH=$PATH")
  chown 1000:1000 /srv/{data,run}
  cd /srv/run || exit
  ulimit -c 0
  serve_no_names
  certificate tls
  certificate other
}

# As a cluster's DNS answers for a Service that doesn't exist.
serve_no_names() {
  printf 'server:\n %s\n %s\n %s\n %s\n %s\n %s\n' 'interface: 127.0.0.53' 'username: ""' 'chroot: ""' \
    'pidfile: ""' 'local-zone: "." static' 'use-syslog: no' >/srv/.dns.conf
  unbound -d -c /srv/.dns.conf &>/dev/null &
  await DNS listens 53
}

certificate() {
  openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj "/CN=$1" -addext subjectAltName=DNS:localhost,IP:127.0.0.1 \
    -keyout "/srv/tls/$1.key" -out "/srv/tls/$1.crt" 2>/dev/null
  cat "/srv/tls/$1".{crt,key} >"/srv/tls/$1.pem"
  chown 1000:1000 "/srv/tls/$1".*
}

listens() { [[ -n $(ss -Hltn "sport = :$1") ]]; }

# Stamps each line as `kubectl logs --timestamps` does.
stamp() {
  local line now
  while IFS= read -r line || [[ -n $line ]]; do
    now=$EPOCHREALTIME
    TZ=UTC printf '%(%FT%T)T.%s000Z %s\n' "${now%.*}" "${now#*.}" "$line"
  done
}

# start FAULT: runs $command in a process group of its own, and sets $pid.
start() {
  local stream
  rm -f /srv/.pipe-{out,err}
  readers=()
  for stream in out err; do
    mkfifo -m 666 "/srv/.pipe-$stream"
    stamp <"/srv/.pipe-$stream" >>"$logs/$1.log" &
    readers+=($!)
  done
  setsid "${as_app[@]}" "${command[@]}" </dev/null >/srv/.pipe-out 2>/srv/.pipe-err &
  pid=$!
}

is_alive() { kill -0 "$pid" 2>/dev/null; }

# await_exit SECONDS
await_exit() {
  local deadline=$((SECONDS + $1))
  while is_alive && ((SECONDS < deadline)); do sleep 0.1; done
}

# finish FAULT REASONS: labels the log. A program that outlived its fault did not die of it.
finish() {
  local code=0 reasons=$2
  if is_alive; then
    reasons=Unknown
  fi
  kill -KILL -- "-$pid" 2>/dev/null || true
  { wait "$pid" || code=$?; } 2>/dev/null
  end_strays
  wait "${readers[@]}"
  # Some programs log one error in a tight loop.
  tail -n 1000 "$logs/$1.log" >/srv/.tail && cat /srv/.tail >"$logs/$1.log"
  printf '%s\t%s\t%s\t%s\n' "$1" "$image" "$code" "$reasons" >>"$logs/labels.tsv"
}

# Ends the children that left the process group and still hold a pipe.
end_strays() {
  local link stray
  for link in /proc/[0-9]*/fd/[12]; do
    stray=${link#/proc/}
    if [[ $link -ef /srv/.pipe-out || $link -ef /srv/.pipe-err ]]; then
      kill -KILL "${stray%%/*}" 2>/dev/null || true
    fi
  done
}

# beside PORT COMMAND...: starts a dependency, which runs until the product's last fault.
beside() {
  local port=$1
  shift
  "${as_app[@]}" "$@" &>/dev/null &
  await "$1" listens "$port"
}

# PostgreSQL at db:5433, with the user shop, whose password is "right".
postgres_beside() {
  install -d -o 1000 -g 1000 /srv/db
  echo right >/srv/.password
  "${as_app[@]}" initdb -D /srv/db -N -U shop -A scram-sha-256 --pwfile /srv/.password >/dev/null
  beside 5433 postgres -D /srv/db -p 5433 -k '' -c dynamic_shared_memory_type=mmap
}

# Redis at db:6380, whose password is "right".
redis_beside() { beside 6380 redis-server --port 6380 --requirepass right --save ''; }
