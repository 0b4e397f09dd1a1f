#!/usr/bin/env bash
# The ways to break a product. Its file in products/ sets:
#
#   image      the name that it is best known by
#   port       where it listens once it is up
#   command    what starts it
#   config     its configuration file, if it has one
#   prepare()  fills /srv/data, if it can't start on an empty folder
#   stores     any value, if it keeps data in /srv/data
#   unfit      a fault that would break it in another way than its label says
#   settle, slack  more seconds to wait after it listens, and for it to die
#   own_faults()  calls `fault`, `edited` and `flagged` for what only this product can suffer
# shellcheck disable=SC2154 # The product and the sandbox set the variables.

prepare() { :; }
own_faults() { :; }

save() {
  rm -rf /srv/.saved/*
  cp -a /srv/{etc,data,tls} /srv/.saved
  saved_command=("${command[@]}")
}

restore() {
  mount -o remount,rw,size=1g /srv/data
  await "empty folders" find /srv/{etc,data,tls,run} /dev/shm -mindepth 1 -delete
  cp -a /srv/.saved/{etc,data,tls} /srv
  command=("${saved_command[@]}")
}

await_port() {
  local deadline=$((SECONDS + 180))
  until listens "$port"; do
    if ! is_alive || ((SECONDS > deadline)); then
      die "$image did not start: see $logs"
    fi
    sleep 0.1
  done
  sleep "${settle:-1}"
}

# fault NAME REASONS COMMAND...: runs the command, and then the product. Any of the reasons is right.
fault() {
  [[ $1 != "${unfit:-}" ]] || return 0
  restore
  "${@:3}"
  start "$1"
  await_exit "$patience"
  finish "$1" "$2"
}

# edited NAME REASONS SED_SCRIPT: changes the configuration and the command line.
edited() { fault "$1" "$2" edit "$3"; }

# flagged NAME REASONS FLAG...
flagged() { fault "$1" "$2" add_flags "${@:3}"; }

# signalled NAME REASONS SIGNAL [COMMAND...]: runs the command once the product is up, then signals it.
signalled() {
  restore
  start "$1"
  await_port
  "${@:4}"
  kill "-$3" "$pid"
  await_exit 60
  finish "$1" "$2"
}

edit() {
  [[ -z ${config:-} ]] || sed -i "$1" "$config"
  mapfile -t command < <(printf '%s\n' "${command[@]}" | sed "$1")
}

add_flags() { command+=("$@"); }
limit_files() { command=(prlimit --nofile=8 "${command[@]}"); }
append() { printf '%s\n' "${@:2}" >>"$1"; }
overwrite() { printf '%s\n' "${@:2}" | tee "$1" >/dev/null; }
give_to_root() { chown -R 0:0 "$1" && chmod -R go-rwx "$1"; }
fill_disk() { mount -o "remount,size=$(($(df --output=used /srv/data | tail -1) + 4))k" /srv/data && head -c 4096 /dev/zero >/srv/data/.full; }
spoil_certificate() { sed -i '2,6s/[a-m]/x/g; 8d' /srv/tls/tls.{crt,pem}; }
swap_key() { cp /srv/tls/{other,tls}.key && cat /srv/tls/tls.{crt,key} >/srv/tls/tls.pem; }

corrupt() {
  local file
  find /srv/data -type f -size +0 ! -name '*.conf' ! -name '*.cnf' "$@" -print0 | while IFS= read -rd '' file; do
    printf 'garbage%.0s' {1..1200} | dd of="$file" conv=notrunc status=none
  done
}

# What port scanners and mistaken clients send.
pester() {
  local round
  for round in {1..60}; do
    printf 'GET /missing/%s HTTP/1.1\r\nHost: app\r\n\r\n\x16\x03\x01junk\r\n' "$round" 2>/dev/null >"/dev/tcp/127.0.0.1/$port" || true
  done
  sleep 1
}

take_port() {
  python3 -m http.server "$port" &>/dev/null &
  rival=$!
  await "the port" listens "$port"
}

# Another pod with the same volume.
share_volume() {
  unshare --net --mount --ipc --pid --fork --kill-child sh -c \
    'ip link set lo up && mount -t tmpfs tmpfs /srv/run && cd /srv/run && "$@"; exit' - "${as_app[@]}" "${command[@]}" &>/dev/null &
  rival=$!
  await "the other instance" rival_listens
  sleep "${settle:-1}"
}

rival_listens() { [[ -n $(nsenter --net="/proc/$rival/ns/net" ss -Hltn "sport = :$port") ]]; }

end_rival() {
  kill -KILL "$rival" 2>/dev/null || true
  wait "$rival" 2>/dev/null || true
  sleep 0.5
}

uses_tls() { grep -qs /srv/tls/ "${config:-/dev/null}" - <<<"${command[*]}"; }

break_it() {
  local began
  prepare
  save
  began=$SECONDS
  signalled stopped Unknown TERM
  patience=$((2 * (SECONDS - began) + ${slack:-2}))
  save
  signalled killed-after-noise Unknown KILL pester

  flagged unknown-flag InvalidConfig --cache-flavour=mint
  edited port-is-a-word InvalidConfig "s/$port/eighty/"
  if [[ -n ${config:-} ]]; then
    fault config-syntax InvalidConfig append "$config" 'cache flavour: {{ mint' '"'
    fault config-missing 'FileNotFound|InvalidConfig' rm "$config"
    fault config-denied PermissionDenied give_to_root "$config"
  fi
  if uses_tls; then
    fault certificate-missing 'FileNotFound|TlsFailure' rm /srv/tls/tls.{crt,pem}
    fault certificate-spoilt TlsFailure spoil_certificate
    fault key-mismatch TlsFailure swap_key
  fi
  fault port-taken PortInUse take_port
  end_rival
  fault few-files SystemLimit limit_files
  if [[ -n ${stores:-} ]]; then
    fault data-denied PermissionDenied give_to_root /srv/data
    fault data-read-only PermissionDenied mount -o remount,ro /srv/data
    fault data-full DiskFull fill_disk
    fault data-corrupt BadState corrupt
    fault data-locked BadState share_volume
    end_rival
  fi
  own_faults
}
